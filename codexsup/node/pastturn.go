package node

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// keptNotes is how many turns a node remembers across a restart, and how many
// of a thread's turns it searches for one.
const keptNotes = 256

// begun is stored before a turn starts, so that a node which was restarted can
// tell a message that it never had from one that it may have run.
type begun struct {
	Input string
	Cause codexsup.Cause
}

var begunTurns = store.Notes[begun]{Kind: "node-turn"}

// errRanBefore is no failure: a repeated start finds its turn in the past.
var errRanBefore = errors.New("the turn was begun before")

func (t turnName) id() string { return records.Digest(t.thread + " " + t.key) }

func digest(c nodecmd.TurnCall) string {
	data, _ := jsonx.Marshal(&c.Input) // it came as JSON
	return records.Digest(string(c.Verb) + string(data))
}

func errKeyReused() error {
	return codexsup.ErrInvalidArgument.Errorf("this idempotency key was used for another message to the thread; give a new one")
}

// noted starts a turn unless one of its name was begun before.
func (n *node) noted(ctx context.Context, t *owned, start func() (codexsup.Turn, error)) (codexsup.Turn, error) {
	var earlier begun
	var found bool
	err := n.parts.Store.Update(ctx, func(tx store.Tx) (err error) {
		if earlier, found, err = begunTurns.Get(tx, "", t.name.id()); err != nil || found {
			return err
		}
		all, err := begunTurns.List(tx, "")
		for _, old := range all[:max(0, len(all)-keptNotes)] {
			err = cmp.Or(err, begunTurns.Remove(tx, "", old.ID))
		}
		return cmp.Or(err, begunTurns.Put(tx, "", t.name.id(), begun{Input: t.input}))
	})
	switch {
	case err != nil:
		return nil, explain.Store(err)
	case found && earlier.Input != t.input:
		return nil, errKeyReused()
	case found:
		return nil, errRanBefore
	}
	turn, err := start()
	if err != nil && !errors.Is(err, codexsup.ErrUncertain) {
		// If the note stays, a repeat is uncertain, which is safe.
		_ = n.parts.Store.Update(context.WithoutCancel(ctx), func(tx store.Tx) error { return begunTurns.Remove(tx, "", t.name.id()) })
	}
	return turn, err
}

func (n *node) noteCause(ctx context.Context, t *owned, cause codexsup.Cause) {
	// Without it, a restarted node says that the turn was lost.
	_ = n.parts.Store.Update(ctx, func(tx store.Tx) error { return begunTurns.Put(tx, "", t.name.id(), begun{t.input, cause}) })
}

// pastTurn serves a turn that is not in memory, and so is not running.
func (n *node) pastTurn(ctx context.Context, name turnName, c nodecmd.TurnCall, push func(nodecmd.TurnEvent) error) (reply nodecmd.TurnReply, err error) {
	switch c.Verb {
	case nodecmd.Interrupt:
		return reply, nil
	case nodecmd.Answer:
		return reply, codexsup.ErrNotFound.Errorf("the turn has ended, and waits for no answer")
	case nodecmd.Steer:
		return reply, errTurnOver()
	case nodecmd.Attach:
	default:
		return reply, errVerb(c.Verb)
	}
	if err := n.checkHome(c.SourceHomeID); err != nil {
		return reply, err
	}
	var note begun
	var noted bool
	if err := n.parts.Store.Read(ctx, func(r store.Reader) (err error) {
		note, noted, err = begunTurns.Get(r, "", name.id())
		return err
	}); err != nil {
		return reply, err
	}
	events, err := n.recall(ctx, name, note.Cause)
	reply.Absent = events == nil && !noted
	for i := 0; i < len(events) && err == nil; i++ {
		err = push(events[i])
	}
	return reply, err
}

// recall gives a turn's events as its thread has them, or nil if it has no such turn.
func (n *node) recall(ctx context.Context, name turnName, cause codexsup.Cause) ([]nodecmd.TurnEvent, error) {
	ref, err := exactly(name.thread)
	if err != nil {
		return nil, err
	}
	home, _, err := n.parts.Targets.ReadListed(ctx, ref)
	if err != nil {
		return nil, err
	}
	lease, err := home.Read(ctx)
	if err != nil {
		return nil, err
	}
	defer lease.Release()
	ours := func(item appserver.Item) bool {
		return item.Type == appserver.ItemUserMessage && turns.StepOf(item).Send == name.key
	}
	left := keptNotes
	for turn, err := range homes.TurnsBack(ctx, lease.Conn, name.thread, 1) {
		switch left--; {
		case err != nil:
			return nil, explain.Native(err, name.thread)
		case slices.ContainsFunc(turn.Items, ours):
			return eventsOf(turn, name.key, home.Dir, cause), nil
		case left == 0:
			return nil, nil
		}
	}
	return nil, nil
}

func eventsOf(turn appserver.Turn, key, home string, cause codexsup.Cause) []nodecmd.TurnEvent {
	events := []nodecmd.TurnEvent{{Event: codexsup.Event{Type: codexsup.EventStarted}}}
	for _, step := range turns.StepsOf(turn) {
		if step.Text = relay.Shorten(step.Text); step.Send != key {
			events = append(events, nodecmd.TurnEvent{Event: codexsup.Event{Type: codexsup.EventItem, ItemID: step.ID, Entry: &step.Entry}, Send: step.Send, Phase: step.Phase})
		}
	}
	end := codexsup.Event{Type: codexsup.EventDone, Status: codexsup.Status(turn.Status)}
	switch {
	case turn.Unfinished(), end.Status == codexsup.Interrupted:
		end.Status, end.Cause = codexsup.Interrupted, cmp.Or(cause, codexsup.CauseLost)
	case turn.Error != nil:
		end.Error = codexsup.ErrTurnFailed.Errorf("%s%s", explain.TurnFailed, explain.Scrub(turn.Error.Reason(), home))
	}
	return append(events, nodecmd.TurnEvent{Event: end})
}
