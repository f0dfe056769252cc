package node

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() { handleStream(nodecmd.Turn, (*node).ownedTurn) }

// owned is a turn that outlasts the call that started it.
type owned struct {
	name turnName
	// input is the digest of what was asked.
	input string
	// started is closed once turn or err is set, and ended once the thread is free again.
	started, ended chan struct{}
	turn           codexsup.Turn
	err            error
	stop           context.CancelFunc
	// givenUp means that the node stopped it, and no caller.
	givenUp atomic.Bool
}

func (t *owned) over() bool {
	select {
	case <-t.ended:
		return true
	default:
		return false
	}
}

func await(ctx context.Context, closed <-chan struct{}) error {
	select {
	case <-closed:
		return nil
	case <-ctx.Done():
		return codexsup.ErrUncertain.Errorf("the call ended first")
	}
}

func (n *node) ownedTurn(ctx context.Context, c nodecmd.TurnCall, s stream[nodecmd.None, nodecmd.TurnEvent]) (reply nodecmd.TurnReply, err error) {
	name := turnName{strings.ToLower(c.ThreadID), c.Key}
	switch c.Verb {
	case nodecmd.Send, nodecmd.Ask, nodecmd.Compact:
		return reply, n.start(ctx, name, c)
	case nodecmd.Release:
		return reply, n.release(ctx, c)
	}
	t := n.turnsOwned.find(ctx, name, nil)
	if t != nil {
		if err := await(ctx, t.started); err != nil {
			return reply, err
		}
	}
	if t == nil || t.err != nil {
		return n.pastTurn(ctx, name, c, s.push)
	}
	switch c.Verb {
	case nodecmd.Attach:
		return reply, t.tell(ctx, s.push)
	case nodecmd.Answer:
		return reply, t.turn.Answer(ctx, c.RequestID, c.Answer)
	case nodecmd.Interrupt:
		return reply, t.turn.Interrupt(ctx)
	case nodecmd.Steer:
		if t.over() {
			return reply, errTurnOver()
		}
		c.Input.Steer = true
		_, err := n.sup.Relay(ctx, codexsup.Ref{ThreadID: name.thread}, c.Input)
		return reply, err
	}
	return reply, errVerb(c.Verb)
}

func errVerb(verb nodecmd.Verb) error {
	return codexsup.ErrInvalidArgument.Errorf("this node cannot %.40q a turn; update it", verb)
}

func errTurnOver() error { return codexsup.ErrIneligible.Errorf("the turn has ended") }

func (n *node) start(ctx context.Context, name turnName, c nodecmd.TurnCall) error {
	// The limit frees a thread whose Gateway never comes back to answer.
	life, stop := context.WithTimeout(context.WithoutCancel(ctx), longestCall)
	fresh := &owned{name: name, input: digest(c), started: make(chan struct{}), ended: make(chan struct{}), stop: stop}
	t := n.turnsOwned.find(ctx, name, fresh)
	if t == fresh {
		n.turnsOwned.work.Go(func() { n.run(life, t, c) })
	} else {
		stop()
	}
	switch {
	case t == nil:
		return ctx.Err()
	case t.input != fresh.input:
		return errKeyReused()
	}
	if err := await(ctx, t.started); err != nil || t.err == errRanBefore {
		return err
	}
	return t.err
}

// run sees a turn through. Ending ctx interrupts it.
func (n *node) run(ctx context.Context, t *owned, c nodecmd.TurnCall) {
	defer close(t.ended)
	defer t.stop()
	release := func() {}
	if t.err = n.checkHome(c.SourceHomeID); t.err == nil {
		t.turn, release, t.err = n.launch(ctx, t, c)
	}
	if t.err != nil {
		n.turnsOwned.forget(t)
		close(t.started)
		return
	}
	close(t.started)
	defer release()
	n.opts.Logger.Info("the Gateway runs a turn", "thread", t.name.thread, "verb", c.Verb)
	lasting := context.WithoutCancel(ctx)
	defer context.AfterFunc(ctx, func() {
		t.givenUp.Store(true)
		if err := t.turn.Interrupt(lasting); err != nil {
			n.opts.Logger.Warn("a turn was not stopped", "thread", t.name.thread, "error", err)
		}
	})()
	if result, _ := t.turn.Wait(lasting); result.Status == codexsup.Interrupted && c.Verb == nodecmd.Send {
		n.noteCause(lasting, t, t.cause(result.Cause))
	}
}

func (t *owned) cause(reported codexsup.Cause) codexsup.Cause {
	if t.givenUp.Load() {
		return codexsup.CauseShutdown
	}
	return reported
}

// launch gives the thread back by itself if it fails.
func (n *node) launch(ctx context.Context, t *owned, c nodecmd.TurnCall) (turn codexsup.Turn, release func(), err error) {
	in := codexsup.Input{Text: c.Input.Text, Images: c.Input.Images, IdempotencyKey: c.Key, Interactive: true}
	if c.Verb == nodecmd.Ask {
		// A side question runs beside the thread's own turn.
		turn, err = n.operate(ctx, t.name.thread, model.Ask, in)
		return turn, func() {}, err
	}
	ref, release, err := n.claim(ctx, t.name.thread)
	if err != nil {
		return nil, nil, err
	}
	if c.Verb == nodecmd.Compact {
		turn, err = n.operate(ctx, t.name.thread, model.Compact, in)
	} else {
		turn, err = n.noted(ctx, t, func() (codexsup.Turn, error) { return n.sup.Relay(ctx, ref, in) })
	}
	if err != nil {
		release()
	}
	return turn, release, err
}

// operate starts a side question or a compaction on a thread of the catalog.
func (n *node) operate(ctx context.Context, thread string, verb model.Verb, in codexsup.Input) (codexsup.Turn, error) {
	ref, err := n.listed(ctx, thread)
	if err == nil && verb == model.Ask {
		err = turns.CheckInput(n.sup.Caller(), &in)
	}
	if err != nil {
		return nil, err
	}
	target, err := n.parts.Targets.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	o := n.parts.Driver.OnThread(ctx, verb, target)
	if verb == model.Compact {
		o.Req.Verb, o.Req.Compacts = model.Relay, true
	}
	return o.Launch(in)
}

func (t *owned) describe(event codexsup.Event) nodecmd.TurnEvent {
	if event.Entry == nil || event.ThreadID != "" || !(turns.Step{Entry: *event.Entry}).IsMessage() {
		return nodecmd.TurnEvent{Event: event}
	}
	step := turns.StepIn(t.turn, event.Entry.ID)
	return nodecmd.TurnEvent{Event: event, Send: step.Send, Phase: step.Phase}
}

// tell holds the last event back until the thread can take the next turn.
func (t *owned) tell(ctx context.Context, push func(nodecmd.TurnEvent) error) error {
	return pushEvents(t.turn.Events(ctx), func(event codexsup.Event) error {
		if event.Type == codexsup.EventDone {
			if err := await(ctx, t.ended); err != nil {
				return err
			}
			if event.Status == codexsup.Interrupted {
				event.Cause = t.cause(event.Cause)
			}
		}
		return push(t.describe(event))
	})
}

func (n *node) release(ctx context.Context, c nodecmd.TurnCall) error {
	if err := n.checkHome(c.SourceHomeID); err != nil {
		return err
	}
	ref, release, err := n.claim(ctx, c.ThreadID)
	if err != nil {
		return err
	}
	defer release()
	home, _, err := n.parts.Targets.ReadListed(ctx, ref)
	if err != nil {
		return err
	}
	// Each turn has let go already, and Codex drops its lock a moment after that.
	const patience, pause = 5 * time.Second, 20 * time.Millisecond
	for deadline := time.Now().Add(patience); holder.Of(home.Dir, ref.ThreadID).Held; {
		if time.Now().After(deadline) || syncx.Sleep(ctx, pause) != nil {
			return explain.Refusal(model.HeldElsewhere, ref.ThreadID)
		}
	}
	return nil
}
