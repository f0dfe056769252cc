package fleet

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/nodecmd"
)

// The bounds on what one turn of a node may have a Gateway keep. Each event
// costs eventCost beside its texts.
const (
	maxTurnCost = 128 << 20
	eventCost   = 256
	maxRequests = 64
)

// Turn is a turn that belongs to one of our own nodes. It holds no state, so
// one that is made after a restart is as good as the first. Only package driver
// may start, answer, steer or interrupt one.
type Turn struct {
	nodes  *Nodes
	nodeID string
	name   nodecmd.TurnCall
}

// Turn names the turn of a send's key. homeID is empty if no home is pinned.
func (s *Nodes) Turn(nodeID, thread, homeID, key string) Turn {
	return Turn{s, nodeID, nodecmd.TurnCall{ThreadID: thread, SourceHomeID: homeID, Key: key}}
}

func (t Turn) do(ctx context.Context, verb nodecmd.Verb) (nodecmd.TurnReply, error) {
	ctx, cancel := context.WithTimeout(ctx, ReadTimeout)
	defer cancel()
	t.name.Verb = verb
	return Stream(ctx, t.nodes, t.nodeID, nodecmd.Turn, t.name, nil, nil)
}

// Start returns nil once the node's Codex has the turn. After
// [api.ErrUncertain], Events tells; after any other error it did not run.
func (t Turn) Start(ctx context.Context, verb nodecmd.Verb, in api.Input) error {
	t.name.Input = api.Input{Text: in.Text, Images: in.Images}
	_, err := t.do(ctx, verb)
	return err
}

// Answer returns once the node has taken the answer. Repeating it is safe.
func (t Turn) Answer(ctx context.Context, requestID string, answer api.Answer) error {
	t.name.RequestID, t.name.Answer = requestID, answer
	_, err := t.do(ctx, nodecmd.Answer)
	return err
}

// Steer is [api.ErrIneligible] if it comes too late.
func (t Turn) Steer(ctx context.Context, in api.Input) error {
	t.name.Input = api.Input{Text: in.Text, Images: in.Images, IdempotencyKey: in.IdempotencyKey}
	_, err := t.do(ctx, nodecmd.Steer)
	return err
}

// Interrupt returns once the node has told its Codex.
func (t Turn) Interrupt(ctx context.Context) error {
	_, err := t.do(ctx, nodecmd.Interrupt)
	return err
}

// Release returns once the node's Codex has let go of a thread.
func (s *Nodes) Release(ctx context.Context, nodeID, thread, homeID string) error {
	_, err := s.Turn(nodeID, thread, homeID, "").do(ctx, nodecmd.Release)
	return err
}

// ErrAbsent ends the events of a turn that never ran, and now never will.
var ErrAbsent = errors.New("the node never had the turn")

// Events gives the turn's events from its start to its end, each once. It waits
// out a lost link, with a notice each way. Any error but [ErrAbsent] leaves the
// turn's end unknown.
func (t Turn) Events(ctx context.Context) iter.Seq2[nodecmd.TurnEvent, error] {
	return func(yield func(nodecmd.TurnEvent, error) bool) {
		var (
			seen   relay.Seen
			bounds turnBounds
			away   bool
		)
		notice := func(text string) bool {
			away = !away
			return yield(nodecmd.TurnEvent{Event: api.Event{Type: api.EventNotice, Text: text}}, nil)
		}
		take := func(event nodecmd.TurnEvent) error {
			if away && !notice("The node is back.") {
				return errReaderLeft
			}
			var fresh bool
			event.TurnID = ""
			if event.Event, fresh = seen.Fresh(event.Event); !fresh {
				return nil
			}
			if err := bounds.admit(event.Event); err != nil {
				return errBadReply(err)
			}
			if !yield(event, nil) || event.Type == api.EventDone {
				return errReaderLeft
			}
			return nil
		}
		call := t.name
		for call.Verb = nodecmd.Attach; ; seen.Restart() {
			reply, err := Stream(ctx, t.nodes, t.nodeID, nodecmd.Turn, call, nil, take)
			if Lost(err) && ctx.Err() == nil {
				if !away && !notice("The node is out of reach. If it has the turn, that goes on, and its requests wait.") {
					return
				}
				if err = t.nodes.AwaitReturn(ctx, t.nodeID, nodecmd.Turn.Name); err == nil {
					continue
				}
			}
			if err == nil && reply.Absent && bounds.cost == 0 {
				err = ErrAbsent
			} else if err == nil {
				err = api.ErrUncertain.Errorf("the node was restarted, and its thread does not show how the turn ended")
			}
			if !errors.Is(err, errReaderLeft) {
				yield(nodecmd.TurnEvent{}, err)
			}
			return
		}
	}
}

// turnBounds holds a node's events to what a turn can have.
type turnBounds struct {
	cost    int
	waiting []string
}

func (b *turnBounds) admit(event api.Event) error {
	b.cost += eventCost + relay.Size(event)
	switch event.Type {
	case api.EventItem:
		if event.Entry == nil {
			return errors.New("an item has no entry")
		}
	case api.EventRequest:
		// Under a repeated id, an answer to the request that was read could settle the other.
		if event.Request == nil || slices.Contains(b.waiting, event.Request.ID) {
			return errors.New("a request has no id of its own")
		}
		b.waiting = append(b.waiting, event.Request.ID)
	case api.EventResolved:
		b.waiting = slices.DeleteFunc(b.waiting, func(id string) bool { return id == event.RequestID })
	case api.EventDone:
		if !slices.Contains([]api.Status{api.Completed, api.Interrupted, api.Failed}, event.Status) {
			return errors.New("that is not how a turn ends")
		}
	}
	if b.cost > maxTurnCost || len(b.waiting) > maxRequests {
		return fmt.Errorf("%w: the node floods its turn", nodecmd.ErrTooLarge)
	}
	return nil
}
