package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// run carries out one command, and decodes its JSON unless result is nil.
func (at site) run(ctx context.Context, result any, args ...string) ([]byte, error) {
	out, err := at.command(ctx, append(args, "--json")...).Output()
	if err != nil {
		return nil, fmt.Errorf("codexsup %s: %w: %s", args[0], err, out)
	}
	if result != nil {
		err = jsonx.Unmarshal(out, result)
	}
	return out, err
}

// listing is what `sessions` prints, and a catalog in OpenClaw's reply.
type listing struct {
	Hosts []struct {
		Sessions []struct {
			ThreadID string `json:"threadId"`
		} `json:"sessions"`
		NextCursor string              `json:"nextCursor"`
		Error      *codexsup.HostError `json:"error"`
	} `json:"hosts"`
}

func (l listing) page() (page, error) {
	if len(l.Hosts) == 0 {
		return page{}, errNoHost
	}
	host := l.Hosts[0]
	p := page{ids: make([]string, len(host.Sessions)), next: host.NextCursor}
	for i, session := range host.Sessions {
		p.ids[i] = session.ThreadID
	}
	return p, codexsup.Host{Error: host.Error}.Err()
}

func (at site) sessions(ctx context.Context, q query) (page, error) {
	args := []string{"sessions"}
	if q.search != "" {
		args = append(args, "--search", q.search)
	}
	if q.whole {
		args = append(args, "--all")
	}
	var listed listing
	if _, err := at.run(ctx, &listed, args...); err != nil {
		return page{}, err
	}
	return listed.page()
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
		out, err := at.run(ctx, nil, "transcript", thread)
		return string(out), err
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
