package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

const promptText = "> "

// typist reads the messages that are typed while a turn runs, and hands the
// keyboard over for each of the turn's questions. With no typed it does nothing.
type typist struct {
	keys  *console.Keyboard
	typed func(context.Context, console.Entered)
	// ended gives the reason when the person is done typing for good.
	ended chan error

	cancel         context.CancelFunc
	wanted, paused chan struct{}
}

func (t *typist) start(ctx context.Context) {
	if t.typed == nil {
		return
	}
	reading, cancel := context.WithCancel(ctx)
	t.cancel, t.ended, t.wanted, t.paused = cancel, make(chan error, 1), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(t.paused)
		for {
			line, err := t.keys.Interject(reading, promptText, t.wanted)
			if err == nil && isLeaving(line.Text) {
				err = io.EOF
			}
			switch {
			case errors.Is(err, io.EOF), errors.Is(err, console.ErrGone):
				t.ended <- err
				return
			case err != nil:
				return
			case strings.TrimSpace(line.Text) != "":
				t.typed(ctx, line) // a line that was entered is sent, even if the reading stops
			}
		}
	}()
}

// yield waits until no line is half typed, or ctx ends. It returns what ended would give.
func (t *typist) yield(ctx context.Context) error {
	if t.typed == nil {
		return nil
	}
	close(t.wanted)
	select {
	case <-t.paused:
	case <-ctx.Done():
	}
	t.stop()
	select {
	case why := <-t.ended:
		return why
	default:
		return nil
	}
}

func (t *typist) stop() {
	if t.typed != nil {
		t.cancel()
		<-t.paused
	}
}

func isLeaving(line string) bool { return line == "/exit" || line == "/quit" }
