package differential

import (
	"cmp"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// The kinds of turn. Each is also the text of its message, except that the last three repeat an earlier one.
const (
	first   = "a first turn"
	warm    = "a warm turn"
	cold    = "a cold turn"
	forked  = "a fork's turn"
	aside   = "a side question"
	relayed = "a relayed turn"
	inFull  = "a turn in full"
	inPlace = "a turn in place"
)

var kinds = []string{first, warm, cold, forked, aside, relayed, inFull, inPlace}

// bareTurns runs each kind of turn in Codex alone. It also leaves two twins of its thread, as that was before the cold turn.
func (w *world) bareTurns() (turns map[string]sent, twins [2]string) {
	ctx, conn := w.Context(), w.dial()
	chosen := appserver.Overrides{Sandbox: w.ran.Sandbox}
	if w.ran.Approval != "" {
		chosen.Approval = expect.Must(jsonx.Marshal(w.ran.Approval))(w)
	}
	fork := func(p appserver.ForkParams) string { return expect.Must(conn.ForkThread(ctx, nil, p))(w).Thread.ID }

	turns = map[string]sent{}
	id := expect.Must(conn.StartThread(ctx, nil, appserver.StartParams{Overrides: chosen}))(w).Thread.ID
	turns[first], _ = w.bareTurn(conn, id, first)
	turns[warm], _ = w.bareTurn(conn, id, warm)
	for i := range twins {
		twins[i] = fork(appserver.ForkParams{ThreadID: id, Overrides: chosen})
	}
	expect.OK(w, conn.Close())

	conn = w.dial()
	defer conn.Close()
	expect.Must(conn.ResumeThread(ctx, nil, appserver.ResumeParams{ThreadID: id, Overrides: chosen}))(w)
	var coldTurn string
	turns[cold], coldTurn = w.bareTurn(conn, id, cold)
	turns[forked], _ = w.bareTurn(conn, fork(appserver.ForkParams{ThreadID: id, BeforeTurnID: coldTurn, Overrides: chosen}), forked)
	looking := appserver.Overrides{Sandbox: appserver.SandboxReadOnly, Approval: jsonx.Raw(`"never"`)}
	turns[aside], _ = w.bareTurn(conn, fork(appserver.ForkParams{ThreadID: id, Ephemeral: true, Overrides: looking}), aside)
	turns[relayed], turns[inPlace], turns[inFull] = turns[cold], turns[cold], turns[forked]
	return turns, twins
}

func (w *world) bareTurn(conn *appserver.Conn, thread, text string) (sent, string) {
	ctx, events := w.Context(), conn.Subscribe(thread)
	defer events.Close()
	expect.Must(conn.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: thread, Text: text}))(w)
	for {
		switch event := expect.Must(events.Next(ctx))(w); {
		case event.Request != nil:
			w.asked.Add(1)
			expect.OK(w, event.Request.Accept(ctx, false))
		case event.Method == appserver.EventTurnCompleted:
			if event.Turn.Error != nil {
				w.Fatalf("%s fails in Codex itself: %s", text, event.Turn.Error.Message)
			}
			return w.lastSent(), event.TurnID
		}
	}
}

// source adds the thread that a Chat continues.
func (w *world) source() codexsup.Ref {
	source := w.ran
	source.Cwd, source.Turns = cmp.Or(source.Cwd, w.cwd), []codextest.Turn{{User: sourceQuestion, Assistant: sourceAnswer, Reasoning: "REASONING", ToolOutput: "OUTPUT"}}
	return codexsup.Ref{ThreadID: w.home.Add(source).ID}
}

func (w *world) open(stateDir string) *codexsup.Supervisor {
	sup := expect.Must(codexsup.Open(w.Context(), codexsup.Options{
		StateDir: stateDir, CodexHome: w.dir,
		Settings:  codexsup.Settings{AppServer: codexsup.AppServer{Command: w.home.Codex}},
		AppServer: func(o *appserver.Options) { o.Env = append(o.Env, w.env()...) },
	}))(w)
	w.Cleanup(func() { expect.OK(w, sup.Close()) })
	return sup
}

func say(text string) codexsup.Input { return codexsup.Input{Text: text, Interactive: true} }

// finish approves all that a turn of ours asks, and waits for its end.
func (w *world) finish(turn codexsup.Turn, err error) sent {
	w.Helper()
	expect.OK(w, err)
	for event, err := range turn.Events(w.Context()) {
		expect.OK(w, err)
		switch event.Type {
		case codexsup.EventRequest:
			w.asked.Add(1)
			expect.OK(w, turn.Answer(w.Context(), event.Request.ID, codexsup.Answer{Decision: codexsup.Accept}))
		case codexsup.EventDone:
			if event.Status != codexsup.Completed {
				w.Fatalf("the turn ended as %s: %v", event.Status, event.Error)
			}
		}
	}
	return w.lastSent()
}

// chatTurns runs each kind of turn in a Chat, and carries on the twins in the other three ways.
func (w *world) chatTurns(source codexsup.Ref, twins [2]string) map[string]sent {
	ctx, stateDir, turns := w.Context(), w.TempDir(), map[string]sent{}
	sup := w.open(stateDir)
	var options codexsup.ContinueOptions
	if w.ran.Cwd != "" {
		options.Cwd = w.cwd
	}
	key := expect.Must(sup.ContinueWith(ctx, source, options))(w).Key
	turns[first] = w.finish(sup.Send(ctx, key, say(first)))
	turns[warm] = w.finish(sup.Send(ctx, key, say(warm)))
	expect.OK(w, sup.Close())

	sup = w.open(stateDir)
	turns[cold] = w.finish(sup.Send(ctx, key, say(cold)))
	messages := expect.Must(sup.History(ctx, key, ""))(w).Messages
	cut := messages[slices.IndexFunc(messages, func(m codexsup.Message) bool { return m.Text == cold })].ID
	turns[forked] = w.finish(sup.Send(ctx, expect.Must(sup.Fork(ctx, key, cut))(w).Key, say(forked)))
	turns[aside] = w.finish(sup.Ask(ctx, key, say(aside)))
	turns[relayed] = w.finish(sup.Relay(ctx, codexsup.Ref{ThreadID: twins[0]}, say(cold)))
	whole := func(mode codexsup.Mode) string {
		return expect.Must(sup.ContinueWith(ctx, codexsup.Ref{ThreadID: twins[1]}, codexsup.ContinueOptions{Mode: mode}))(w).Key
	}
	turns[inFull] = w.finish(sup.Send(ctx, whole(codexsup.ContinueFull), say(forked)))
	turns[inPlace] = w.finish(sup.Send(ctx, whole(codexsup.ContinueInPlace), say(cold)))
	return turns
}
