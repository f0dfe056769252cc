package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
)

func TestMessageIsTheSameHoweverItWasSaved(t *testing.T) {
	const want = "  indented\n\nsecond é"
	crlf := strings.ReplaceAll(want, "\n", "\r\n")
	for _, saved := range []string{want, want + "\n", " \n" + want + "\n  \n", "\uFEFF" + want, crlf + "\r\n", "\uFEFF\r\n" + crlf + "\r\n\r\n"} {
		if got, err := readMessage(strings.NewReader(saved)); got != want || err != nil {
			t.Errorf("%q was read as %q, %v", saved, got, err)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestMessageIsBounded(t *testing.T) {
	longest := strings.Repeat("𝄞", codexsup.MaxInput)
	if got, err := readMessage(strings.NewReader("\uFEFF" + longest + "\r\n")); got != longest || err != nil {
		t.Errorf("the longest message was read as %d bytes, %v", len(got), err)
	}
	if _, err := readMessage(endless{}); !errors.Is(err, codexsup.ErrTooLarge) {
		t.Errorf("endless input gave %v", err)
	}
}

func TestMessageInAnotherEncodingIsRefused(t *testing.T) {
	for _, saved := range []string{"caf\xe9", "\xff\xfeh\x00i\x00", "h\x00i\x00"} {
		if _, err := readMessage(strings.NewReader(saved)); !errors.Is(err, codexsup.ErrInvalidArgument) {
			t.Errorf("%q gave %v", saved, err)
		}
	}
}
