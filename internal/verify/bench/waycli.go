package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// run carries out one command, and decodes its JSON unless result is nil.
func (at site) run(ctx context.Context, result any, args ...string) ([]byte, error) {
	return at.runOn(ctx, nil, result, args...)
}

// runOn is run with that standard input.
func (at site) runOn(ctx context.Context, input io.Reader, result any, args ...string) ([]byte, error) {
	cmd := at.command(ctx, append(args, "--json")...)
	cmd.Stdin = input
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("codexsup %s: %w: %s", args[0], err, out)
	}
	if result != nil {
		err = jsonx.Unmarshal(out, result)
	}
	return out, err
}

func (at site) sessions(ctx context.Context, q query) (page, error) {
	args := []string{"sessions"}
	if q.search != "" {
		args = append(args, "--search", q.search)
	}
	if q.whole {
		args = append(args, "--all")
	}
	out, err := at.run(ctx, nil, args...)
	if err != nil {
		return page{}, err
	}
	return pageIn(out)
}

func (at site) text(ctx context.Context, args ...string) (string, error) {
	out, err := at.run(ctx, nil, args...)
	return string(out), err
}

func (at site) search(ctx context.Context, words string) (string, error) {
	return at.text(ctx, append([]string{"search"}, strings.Fields(words)...)...)
}

func openCLIWithServe(ctx context.Context, at site, w *way) error {
	if _, err := w.serve(ctx, at); err != nil {
		return err
	}
	return openCLI(ctx, at, w)
}

func openCLI(_ context.Context, at site, w *way) error {
	w.list = at.sessions
	w.watch = func(ctx context.Context) (func() (string, error), error) {
		cmd := at.command(ctx, "sessions", "--watch", "--json")
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
		output, err := cmd.StdoutPipe()
		if err != nil {
			return nil, err
		}
		if err := cmd.Start(); err != nil {
			return nil, err
		}
		w.atClose(func() error { _ = cmd.Wait(); return nil }) // ctx has ended it
		lines := bufio.NewReader(output)
		next := func() (string, error) { return lines.ReadString('\n') }
		_, err = next()
		return next, err
	}
	w.transcript = func(ctx context.Context, thread, _ string) (string, error) {
		return at.text(ctx, "transcript", thread)
	}
	chatFrom := func(ctx context.Context, args ...string) (string, error) {
		var chat codexsup.Chat
		_, err := at.run(ctx, &chat, args...)
		return chat.Key, err
	}
	w.adopt = func(ctx context.Context, thread string) (string, error) { return chatFrom(ctx, "continue", thread) }
	w.fork = func(ctx context.Context, key, before string) (string, error) {
		return chatFrom(ctx, "fork", key, "--before", before)
	}
	w.send, w.ask = at.turn("chat"), at.turn("ask")
	w.lastMessage = func(ctx context.Context, key string) (string, error) {
		var history codexsup.History
		_, err := at.run(ctx, &history, "history", key)
		return lastForkable(history), err
	}
	w.archive = func(ctx context.Context, thread string) error {
		_, err := at.run(ctx, nil, "archive", thread, "--confirm-no-other-runner")
		return err
	}
	w.version = func(ctx context.Context) (string, error) {
		var printed struct {
			Version string `json:"version"`
		}
		_, err := at.run(ctx, &printed, "version")
		return printed.Version, err
	}

	w.search = at.search
	w.status = func(ctx context.Context, _ string) (string, error) { return at.text(ctx, "status") }
	w.usage = func(ctx context.Context) (int64, error) {
		var report codexsup.UsageReport
		_, err := at.run(ctx, &report, "usage")
		return inputTokens(report), err
	}
	w.adoptFull = func(ctx context.Context, thread string) (string, error) {
		return chatFrom(ctx, "continue", thread, "--full")
	}
	w.closeChat = func(ctx context.Context, key string) (string, error) { return at.text(ctx, "close", key) }
	w.export = func(ctx context.Context, thread string) ([]byte, error) {
		return at.command(ctx, "export", thread, "--out", "-").Output()
	}
	threadFrom := func(ctx context.Context, input io.Reader, args ...string) (string, error) {
		var made codexsup.Imported
		_, err := at.runOn(ctx, input, &made, args...)
		return made.ThreadID, err
	}
	w.importFile = func(ctx context.Context, file []byte, cwd string) (string, error) {
		return threadFrom(ctx, bytes.NewReader(file), "import", "-", "--cwd", cwd)
	}
	w.rescue = func(ctx context.Context, thread string) (string, error) {
		return threadFrom(ctx, nil, "rescue", thread)
	}
	w.rename = func(ctx context.Context, thread, name string) error {
		return errorOf(at.text(ctx, "rename", thread, name))
	}
	return nil
}

func (at site) turn(verb string) func(ctx context.Context, key, text string) (string, error) {
	return func(ctx context.Context, key, text string) (string, error) {
		out, err := at.run(ctx, nil, verb, key, text)
		if err != nil {
			return "", err
		}
		out = bytes.TrimSpace(out)
		var done codexsup.Event
		err = jsonx.Unmarshal(out[bytes.LastIndexByte(out, '\n')+1:], &done)
		return done.Text, err
	}
}
