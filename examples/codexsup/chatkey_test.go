package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
)

func TestShortKeysNameOneChatOrNone(t *testing.T) {
	const first, second = "agent:main:fork:abcdefgh23456722", "agent:main:fork:abcdezzz23456722"
	var chats []codexsup.Chat
	for _, key := range []string{first, second, "agent:main:plan-b", "agent:main:notes", "agent:ops:notes", "agent:main:abcdez"} {
		chats = append(chats, codexsup.Chat{Key: key})
	}
	for _, c := range []struct {
		given, want string
		err         error
	}{
		{given: shortKey(first), want: first},
		{given: "agent:main:fork:abcdez", want: second},
		{given: "abcdez", want: "agent:main:abcdez"},
		{given: "plan-b", want: "agent:main:plan-b"},
		{given: "agent:ops:notes", want: "agent:ops:notes"},
		{given: "abcde", err: codexsup.ErrInvalidArgument},
		{given: "notes", err: codexsup.ErrInvalidArgument},
		{given: "plan", err: codexsup.ErrNotFound},
		{given: "agent:main:fork", err: codexsup.ErrNotFound},
		{given: "", err: codexsup.ErrNotFound},
	} {
		if got, err := expandKey(c.given, chats); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q gave %q, %v; want %q, %v", c.given, got, err, c.want, c.err)
		}
	}
}

func TestAThreadGivenAsAChatLeadsOn(t *testing.T) {
	const source, other = "01958795-fa60-7371-83b0-b09c2152e1c6", "01958795-fa60-7371-83b0-b09c0000aaaa"
	const bound = "01958795-fa60-7371-83b0-b09c0000bbbb"
	chats := []codexsup.Chat{
		{Key: "agent:main:child", SourceThreadID: source, ParentKey: "agent:main:old", CreatedAt: 3},
		{Key: "agent:main:fresh", SourceThreadID: source, CreatedAt: 2},
		{Key: "agent:main:old", SourceThreadID: source, ThreadID: bound, CreatedAt: 1},
	}
	for given, want := range map[string]string{source: "agent:main:fresh", "2152E1C6": "agent:main:fresh", bound: "agent:main:old"} {
		if got, err := expandKey(given, chats); got != want {
			t.Errorf("%s gave %q, %v; want %s", given, got, err, want)
		}
	}
	if _, err := expandKey(other, chats); !errors.Is(err, codexsup.ErrNotFound) || !strings.Contains(err.Error(), "`codexsup continue "+other+"`") {
		t.Errorf("a thread with no Chat gave %v", err)
	}
}
