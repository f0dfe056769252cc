package main

import (
	"context"
	"errors"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupLive, 40, "attach", "Watch a running turn to its end, and answer it.", &attachCommand{})
	register(groupLive, 50, "stop", "Stop a running turn.", &stopCommand{})
}

// runningTurn is the turn that a target has under way.
type runningTurn struct {
	service codexsup.Service
	// turn is nil if nothing runs.
	turn codexsup.Turn
	// chat is nil for a thread of Codex's daemon, and for an idle thread with no Chat.
	chat *codexsup.Chat
}

// running finds the turn. A Chat's thread may be running in Codex itself, and a
// thread that is idle leads to the Chat that carries on from it.
func (t *oneTarget) running(ctx context.Context, a *app) (runningTurn, error) {
	t.runningOnly = true
	service, found, err := t.either(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return runningTurn{}, err
	}
	r := runningTurn{service: service, chat: found.Chat}
	if found.Chat != nil {
		return runningInChat(ctx, service, found)
	}
	if r.turn, err = service.Join(ctx, found.Ref, ""); err == nil {
		return r, nil
	}
	r.turn = nil
	if found.Branch != nil && (found.Branch.Busy || errors.Is(err, codexsup.ErrNotFound)) {
		r.chat, a.subjectChat = found.Branch, found.Branch.Key
		turn, err := service.Attach(ctx, r.chat.Key, "")
		if errors.Is(err, codexsup.ErrNotFound) {
			return r, nil
		}
		r.turn = turn
		return r, err
	}
	if errors.Is(err, codexsup.ErrNotFound) {
		// A mistyped id must not read as a thread that is idle.
		_, err = service.Transcript(ctx, found.Ref, codexsup.Page{Limit: 1})
		if !errors.Is(err, codexsup.ErrNotFound) && !errors.Is(err, codexsup.ErrInvalidArgument) {
			err = nil
		}
	}
	return r, err
}

func runningInChat(ctx context.Context, service codexsup.Service, found conversation) (runningTurn, error) {
	turn, err := service.Attach(ctx, found.Chat.Key, "")
	if !errors.Is(err, codexsup.ErrNotFound) {
		return runningTurn{service, turn, found.Chat}, err
	}
	idle := runningTurn{service: service, chat: found.Chat}
	if found.Chat.ThreadID == "" {
		return idle, nil
	}
	if turn, err = service.Join(ctx, found.Ref, ""); err == nil {
		return runningTurn{service: service, turn: turn}, nil
	}
	// The holder may be the Chat's own Codex, whose rollout lags behind a turn's end.
	if errors.Is(err, codexsup.ErrHeldElsewhere) {
		if chat, _ := service.Chat(ctx, found.Chat.Key); chat.HeldBy != nil {
			return idle, err
		}
	}
	// A caller who may not look into Codex's daemon still learns that the Chat is idle.
	return idle, nil
}

func openRequest(ctx context.Context, turn codexsup.Turn, id string) (codexsup.Request, error) {
	var requests []codexsup.Request
	if turn != nil {
		var err error
		if requests, err = turn.Requests(ctx); err != nil {
			return codexsup.Request{}, err
		}
	}
	if i := slices.IndexFunc(requests, func(r codexsup.Request) bool { return r.ID == id }); i >= 0 {
		return requests[i], nil
	}
	return codexsup.Request{}, codexsup.ErrNotFound.Errorf("no request %.200q is waiting, so nothing was answered; it may have been settled elsewhere", id).Then(stepRequests, "")
}

type attachCommand struct {
	Target oneTarget `embed:""`
}

func (c *attachCommand) Run(ctx context.Context, a *app) error {
	r, err := c.Target.running(ctx, a)
	switch {
	case err != nil:
		return err
	case r.turn == nil && r.chat != nil:
		return codexsup.ErrNotFound.Errorf("no turn is running; the Chat's history shows how the last one ended").Then(codexsup.StepHistory, r.chat.Key)
	case r.turn == nil:
		return codexsup.ErrNotFound.Errorf("no turn is running; `%s` shows how the last one ended", a.onSubject("transcript"))
	}
	t := &attendance{a: a, turn: r.turn, guest: true, outlivesUs: true}
	if a.Keyboard != nil && a.brief() {
		a.hint("Ctrl-C stops the turn, and Ctrl-D leaves it running.")
		t.typed = func(context.Context, console.Entered) {
			a.warn("That was not sent: this turn takes messages in the Codex that began it.")
		}
	}
	if t.typed != nil && r.chat != nil {
		t.typed = (&prompt{a: a, service: r.service, key: r.chat.Key}).interject
	}
	if err := t.run(ctx); !errors.Is(err, errLeft) {
		return err
	}
	return nil
}

type stopCommand struct {
	Target oneTarget `embed:""`
}

type stopResult struct {
	OK bool `json:"ok"`
	// Idle means that there was nothing to stop.
	Idle bool `json:"idle,omitzero"`
	// Pending means that the stop waits for the turn's node to come back.
	Pending bool `json:"pending,omitzero"`
}

func (c *stopCommand) Run(ctx context.Context, a *app) error {
	r, err := c.Target.running(ctx, a)
	stopped := r.turn != nil
	switch {
	case err != nil:
	case r.chat != nil: // between two turns of a goal, too
		stopped, err = r.service.Stop(ctx, r.chat.Key)
	case r.turn != nil:
		err = r.turn.Interrupt(ctx)
	}
	if err != nil {
		return err
	}
	result, text := stopResult{OK: true, Idle: !stopped}, "Stopped."
	if !stopped {
		text = "No turn was running."
	} else if r.chat != nil && onNode(*r.chat) {
		if now, _ := r.service.Chat(ctx, r.chat.Key); now.Busy && now.Cause != "" {
			result.Pending, text = true, "Its node is out of reach. The turn will be stopped once the node is back."
		}
	}
	return a.print(result, func() { a.Out.Printf("%s\n", text) })
}
