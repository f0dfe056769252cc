package console

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// Keyboard reads what a person types, for one prompt at a time.
type Keyboard struct {
	screen *Stream
	input  *os.File
	// scripted is what is typed at every prompt, where there is no input.
	scripted string

	listen sync.Once
	// typed has each read of the input, which is empty for Ctrl-D. It is closed
	// when the terminal has gone.
	typed chan string
}

// burst is the longest pause between the lines of one paste.
const burst = 30 * time.Millisecond

// ErrLineCut means that a line filled the terminal's buffer, which drops the rest.
var ErrLineCut = errors.New("the line is longer than the terminal takes")

// Script gives the console a keyboard that types answer at every prompt.
func (c *Console) Script(answer string) { c.Keyboard = &Keyboard{screen: c.Err, scripted: answer} }

// Read returns the next line, or all the lines of a paste. Ctrl-D is [io.EOF].
func (k *Keyboard) Read(ctx context.Context, prompt string) (string, error) {
	k.screen.Paint(Bold, "%s", prompt)
	if k.input == nil {
		k.screen.Printf("%s\n", k.scripted)
		return k.scripted, nil
	}
	text, err := k.next(ctx)
	if err != nil {
		k.screen.EndLine()
		return "", err
	}
	// The terminal echoed the newline.
	k.screen.console.mu.Lock()
	k.screen.midLine = false
	k.screen.console.mu.Unlock()
	text += k.rest()
	for line := range strings.Lines(text) {
		if runtime.GOOS == "linux" && len(line) >= linuxLine {
			return "", ErrLineCut
		}
	}
	return strings.TrimRight(text, "\r\n"), nil
}

// linuxLine is where Linux cuts a line without a word. Other systems refuse the keys.
const linuxLine = 4096

// Discard drops what was typed ahead, which must not answer a question that
// the person has not seen.
func (k *Keyboard) Discard() {
	if k.input != nil {
		k.rest()
	}
}

// ReadSecret reads a line without showing it.
func (k *Keyboard) ReadSecret(ctx context.Context, prompt string) (string, error) {
	if k.input == nil {
		return k.Read(ctx, prompt)
	}
	before, err := term.MakeRaw(int(k.input.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(k.input.Fd()), before) }() // it fails only if the terminal has gone
	return term.NewTerminal(&rawTerminal{Writer: k.screen.file, ctx: ctx, keys: k}, "").ReadPassword(Line(prompt) + " ")
}

type rawTerminal struct {
	io.Writer
	ctx    context.Context
	keys   *Keyboard
	unread string
}

func (t *rawTerminal) Read(p []byte) (n int, err error) {
	if t.unread == "" {
		t.unread, err = t.keys.next(t.ctx)
	}
	n = copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, err
}

func (k *Keyboard) next(ctx context.Context) (string, error) {
	select {
	case text := <-k.reads():
		if text == "" {
			return "", io.EOF
		}
		return text, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (k *Keyboard) rest() string {
	var all strings.Builder
	for {
		ctx, cancel := context.WithTimeout(context.Background(), burst)
		text, err := k.next(ctx)
		cancel()
		if err != nil {
			return all.String()
		}
		all.WriteString(text)
	}
}

// reads starts reading at the first prompt and no sooner, so that a command
// with nothing to ask can run in the background.
func (k *Keyboard) reads() <-chan string {
	k.listen.Do(func() {
		k.typed = make(chan string)
		go func() {
			defer close(k.typed)
			buffer := make([]byte, 64<<10)
			for {
				n, err := k.input.Read(buffer)
				if err != nil && err != io.EOF {
					return
				}
				k.typed <- string(buffer[:n])
			}
		}()
	})
	return k.typed
}
