package main

import (
	"context"
	"errors"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// bare makes the native calls that a feature needs, with no store, gate or
// index around them. A Chat's key is its source's id.
type bare struct {
	options appserver.Options
	// conn is nil when each call is to start a Codex of its own.
	conn  *appserver.Conn
	chats map[string]*bareChat
}

type bareChat struct {
	mirror           []appserver.Injected
	thread, lastTurn string
}

var instructions = []appserver.Injected{{Role: "developer", Text: "Carry on."}}

func openBare(oneShot bool) opener {
	return func(ctx context.Context, at site, w *way) (err error) {
		b := &bare{options: at.home.Options(), chats: map[string]*bareChat{}}
		b.options.Config = []string{"thread_unload_delay_secs=0"}
		if !oneShot {
			if b.conn, err = appserver.Dial(ctx, b.options); err != nil {
				return err
			}
			w.atClose(b.conn.Close)
		}
		w.list = func(ctx context.Context, q query) (p page, err error) {
			listed, err := b.conn.ListThreads(ctx, appserver.ListParams{Cursor: q.cursor, Limit: q.limit(), StateDBOnly: !q.scan})
			for _, thread := range listed.Threads {
				p.ids = append(p.ids, thread.ID)
			}
			p.next = listed.NextCursor
			return p, err
		}
		w.transcript, w.adopt, w.send, w.ask, w.fork, w.archive = b.transcript, b.adopt, b.send, b.ask, b.fork, b.archive
		w.forkThread = b.forkThread
		w.lastMessage = func(_ context.Context, key string) (string, error) { return b.chats[key].lastTurn, nil }
		return nil
	}
}

func withCodex[T any](ctx context.Context, b *bare, call func(*appserver.Conn) (T, error)) (result T, err error) {
	if b.conn != nil {
		return call(b.conn)
	}
	conn, err := appserver.Dial(ctx, b.options)
	if err != nil {
		return result, err
	}
	result, err = call(conn)
	return result, errors.Join(err, conn.Close())
}

func readTurns(ctx context.Context, conn *appserver.Conn, params appserver.TurnsParams) ([]appserver.Turn, error) {
	if _, err := conn.ReadThread(ctx, params.ThreadID); err != nil {
		return nil, err
	}
	page, err := conn.ListTurns(ctx, params)
	return page.Turns, err
}

func (b *bare) transcript(ctx context.Context, thread, _ string) (string, error) {
	return withCodex(ctx, b, func(conn *appserver.Conn) (string, error) {
		turns, err := readTurns(ctx, conn, appserver.TurnsParams{ThreadID: thread, Limit: 20})
		return newestTurn(turns), err
	})
}

func (b *bare) adopt(ctx context.Context, thread string) (string, error) {
	return withCodex(ctx, b, func(conn *appserver.Conn) (string, error) {
		turns, err := readTurns(ctx, conn, appserver.TurnsParams{ThreadID: thread, Limit: 100})
		chat := new(bareChat)
		for _, turn := range slices.Backward(turns) {
			for i, item := range turn.Items {
				chat.mirror = append(chat.mirror, appserver.Injected{Role: []string{"user", "assistant"}[min(i, 1)], Text: codexsup.Describe(item).Text})
			}
		}
		b.chats[thread] = chat
		return thread, expect(err, len(turns) > 0, "the thread has no turns")
	})
}

func (b *bare) send(ctx context.Context, key, text string) (string, error) {
	chat := b.chats[key]
	return withCodex(ctx, b, func(conn *appserver.Conn) (reply string, err error) {
		switch {
		case chat.thread == "":
			err = chat.start(ctx, conn, key)
		case b.conn == nil:
			if _, err = conn.ResumeThread(ctx, nil, appserver.ResumeParams{ThreadID: chat.thread}); err == nil {
				err = conn.InjectItems(ctx, nil, chat.thread, instructions)
			}
		}
		if err != nil {
			return "", err
		}
		turn, err := codextest.RunLoaded(ctx, conn, chat.thread, text)
		chat.lastTurn = turn.ID
		return newestTurn([]appserver.Turn{turn}), err
	})
}

// start asks a probe for the source's model, as only that tells it.
func (c *bareChat) start(ctx context.Context, conn *appserver.Conn, source string) error {
	probe, err := conn.ForkThread(ctx, nil, appserver.ForkParams{ThreadID: source, Ephemeral: true})
	if err != nil {
		return err
	}
	if _, err := conn.Unsubscribe(ctx, nil, probe.Thread.ID); err != nil {
		return err
	}
	started, err := conn.StartThread(ctx, nil, appserver.StartParams{Overrides: appserver.Overrides{Model: probe.Model, ModelProvider: probe.ModelProvider}})
	if err != nil {
		return err
	}
	c.thread = started.Thread.ID
	return conn.InjectItems(ctx, nil, c.thread, c.mirror)
}

// onFork does the work on a fork that has had its instructions, and lets go of it.
func (b *bare) onFork(ctx context.Context, params appserver.ForkParams, work func(conn *appserver.Conn, fork string) (string, error)) (string, error) {
	return withCodex(ctx, b, func(conn *appserver.Conn) (string, error) {
		forked, err := conn.ForkThread(ctx, nil, params)
		if err != nil {
			return "", err
		}
		if err := conn.InjectItems(ctx, nil, forked.Thread.ID, instructions); err != nil {
			return "", err
		}
		result, err := work(conn, forked.Thread.ID)
		_, errLeave := conn.Unsubscribe(ctx, nil, forked.Thread.ID)
		return result, errors.Join(err, errLeave)
	})
}

func (b *bare) ask(ctx context.Context, key, text string) (string, error) {
	return b.onFork(ctx, appserver.ForkParams{ThreadID: b.chats[key].thread, Ephemeral: true}, func(conn *appserver.Conn, fork string) (string, error) {
		turn, err := codextest.RunLoaded(ctx, conn, fork, text)
		return newestTurn([]appserver.Turn{turn}), err
	})
}

func (b *bare) fork(ctx context.Context, key, before string) (string, error) {
	return b.onFork(ctx, appserver.ForkParams{ThreadID: b.chats[key].thread, BeforeTurnID: before}, func(conn *appserver.Conn, fork string) (string, error) {
		_, err := readTurns(ctx, conn, appserver.TurnsParams{ThreadID: fork, Limit: 1, ItemsView: "summary"})
		return fork, err
	})
}

func (b *bare) forkThread(ctx context.Context, thread string) (string, error) {
	return withCodex(ctx, b, func(conn *appserver.Conn) (string, error) {
		forked, err := conn.ForkThread(ctx, nil, appserver.ForkParams{ThreadID: thread})
		if err != nil {
			return "", err
		}
		_, err = conn.Unsubscribe(ctx, nil, forked.Thread.ID)
		return forked.Thread.ID, err
	})
}

func (b *bare) archive(ctx context.Context, thread string) error {
	_, err := withCodex(ctx, b, func(conn *appserver.Conn) (appserver.Thread, error) {
		_, errList := conn.Descendants(ctx, thread)
		read, errRead := conn.ReadThread(ctx, thread)
		return read, errors.Join(errList, errRead, conn.ArchiveThread(ctx, nil, thread))
	})
	return err
}
