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
	chats := []codexsup.Chat{
		{Key: "agent:main:child", SourceThreadID: source, ParentKey: "agent:main:branch"},
		{Key: "agent:main:branch", SourceThreadID: source},
	}
	for given, want := range map[string]string{
		source: "its Chat is branch", "2152E1C6": "its Chat is branch",
		other: "`codexsup continue " + other + "`", "0000aaaa": "`codexsup continue 0000aaaa`",
	} {
		if _, err := expandKey(given, chats); !errors.Is(err, codexsup.ErrNotFound) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s in it", given, err, want)
		}
	}
}
