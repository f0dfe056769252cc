package main

import (
	"errors"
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
