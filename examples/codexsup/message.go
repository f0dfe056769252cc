package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/codexsup"
)

// maxMessageBytes holds the longest message that Codex takes, with a BOM and a final CRLF.
const maxMessageBytes = utf8.UTFMax*codexsup.MaxInput + len("\uFEFF\r\n")

var blankEnds = regexp.MustCompile(`\A([ \t]*\n)+|(\n[ \t]*)+\z`)

// messageText returns the argument, or standard input for "-".
func messageText(ctx context.Context, arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	var (
		text string
		err  error
	)
	// A read of standard input cannot be cancelled, so a signal leaves it behind.
	read := make(chan struct{})
	go func() {
		defer close(read)
		text, err = readMessage(os.Stdin)
	}()
	select {
	case <-read:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// readMessage gives the same text however an editor saved it.
func readMessage(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(maxMessageBytes)+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the message from standard input: %w", err)
	case len(data) > maxMessageBytes:
		return "", codexsup.ErrTooLarge.Errorf("standard input has over %d characters, which is Codex's limit; put the text in a file and name that", codexsup.MaxInput)
	case !utf8.Valid(data) || slices.Contains(data, 0):
		return "", usage("standard input is not UTF-8 text, so nothing was sent; save it as UTF-8")
	}
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n")
	return blankEnds.ReplaceAllString(text, ""), nil
}

// readImages leaves it to the SDK to say what is a picture.
func readImages(paths []string) ([]codexsup.Image, error) {
	if len(paths) > codexsup.MaxImages {
		return nil, codexsup.ErrTooLarge.Errorf("a message takes at most %d images", codexsup.MaxImages)
	}
	var images []codexsup.Image
	room := int64(codexsup.MaxImageBytes)
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, usage("--image: %v", err)
		}
		data, err := io.ReadAll(io.LimitReader(file, room+1))
		_ = file.Close()
		if err != nil {
			return nil, usage("--image: %v", err)
		}
		if room -= int64(len(data)); room < 0 {
			return nil, codexsup.ErrTooLarge.Errorf("with %s the images are over %d MiB, so nothing was sent; make them smaller", path, codexsup.MaxImageBytes>>20)
		}
		images = append(images, codexsup.Image{Data: data})
	}
	return images, nil
}
