package main

import (
	"context"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// terminalThread is a thread that waits for approval in Codex's daemon. The
// demo's own connection stands for the terminal that began it.
type terminalThread struct {
	id     string
	events *appserver.Subscription
}

// leaveWaiting starts the home's daemon, and in it a turn that stops at an approval.
func (a *app) leaveWaiting(ctx context.Context, home *codextest.Home) (t terminalThread, err error) {
	daemon, err := home.StartDaemon()
	if err != nil {
		return t, err
	}
	a.atExit(func() error { daemon.Kill(); return nil })
	conn, err := appserver.Dial(ctx, daemon.Options)
	if err != nil {
		return t, err
	}
	a.atExit(conn.Close)
	t.id, t.events, err = codextest.BeginTurn(ctx, conn, "Prepare the release", "Note the fix in the changelog.")
	if err != nil {
		return t, err
	}
	return t, t.await(ctx, func(e appserver.Event) bool { return e.Request != nil })
}

func (t terminalThread) await(ctx context.Context, wanted func(appserver.Event) bool) error {
	for {
		if event, err := t.events.Next(ctx); err != nil || wanted(event) {
			return err
		}
	}
}

// tourWaiting answers the thread as a person would from another window.
func tourWaiting(ctx context.Context, t terminalThread, step func(caption string, want int, args ...string)) error {
	thread := codexsup.ShortID(t.id)
	step("Elsewhere, a thread in Codex's daemon, where its terminals run, has stopped at an approval.", statusDone, "status")
	step("See what it asks.", statusDone, "requests", thread)
	sup, err := codexsup.Open(ctx, codexsup.Options{})
	if err != nil {
		return err
	}
	defer sup.Close()
	turn, err := sup.Join(ctx, codexsup.Ref{ThreadID: t.id}, "")
	if err != nil {
		return err
	}
	requests, err := turn.Requests(ctx)
	if err != nil {
		return err
	}
	for _, request := range requests {
		step("Answer it from here. In a terminal, the prompt would close.", statusDone, "answer", thread, request.ID, "accept")
	}
	// If the answer has failed, the turn would wait for ever.
	if requests, err = turn.Requests(ctx); err != nil || len(requests) > 0 {
		return err
	}
	if err := t.await(ctx, func(e appserver.Event) bool { return e.Method == appserver.EventTurnCompleted }); err != nil {
		return err
	}
	step("Its turn went on to the end.", statusDone, "status")
	return nil
}
