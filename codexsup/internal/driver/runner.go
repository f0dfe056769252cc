package driver

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

func (o *operation) endingOf(turn appserver.Turn, messages []mirror.Message) *turns.Ending {
	end := &turns.Ending{Result: api.Result{Status: api.Status(turn.Status)}}
	if end.Status != api.Completed && end.Status != api.Interrupted {
		end.Status, end.Failure = api.Failed, "Codex gave no cause"
	}
	if turn.Error != nil {
		end.Failure = o.scrub(turn.Error.Message)
	}
	for _, m := range messages {
		if m.Role == mirror.Assistant {
			end.Text = m.Text
		}
	}
	return end
}

func (o *operation) startTurn(e model.Effect) model.Result {
	params := appserver.TurnParams{ThreadID: e.Thread, Text: o.text, ClientID: e.Send, Policy: o.plan.policy}
	if o.Req.Verb == model.Send && !o.Chat.Locked {
		params.Model = o.Chat.Model
	}
	o.running, o.arrived = e.Thread, nil
	o.s.Loaded.inUse(o.place(e.Thread))
	o.s.Loaded.get(o.place(e.Thread)).policy = e.Policy
	turn, err := o.Lease.StartTurn(o.s.Life.Alive, o.fence(e), params)
	if err == nil {
		o.native = turn.ID
		o.begin()
	}
	return o.wrote(e, err)
}

func (o *operation) compact(e model.Effect) model.Result {
	o.running = e.Thread
	o.s.Loaded.get(o.place(e.Thread)).drain(o.s.Life.Alive)
	err := o.Lease.CompactThread(o.s.Life.Alive, o.fence(e), e.Thread)
	if err == nil {
		o.begin()
	}
	return o.wrote(e, err)
}

// progress is what a runner has seen of its turn so far.
type progress struct {
	// said is the turn's finished messages.
	said []appserver.Item
	// diffs has the changes that an approval may ask about, by item.
	diffs map[string]string
}

// serve passes the thread's events to the turn's readers, until Codex has
// reported the user's message or, for AwaitTurn, until the turn ends.
func (o *operation) serve(e model.Effect) model.Result {
	thread := o.s.Loaded.get(o.place(o.running))
	for _, request := range thread.unheard {
		o.takeRequest(request, request.ThreadID)
	}
	thread.unheard = nil
	for o.ended == nil {
		event, err := thread.events.Next(o.s.Life.Alive)
		if err != nil {
			return failure(explain.Native(err, o.running))
		}
		if err := o.hear(thread, event); err != nil {
			return failure(err)
		}
		if e.Kind == model.AwaitAcceptance && o.acceptedItem != "" {
			return model.Result{Found: true}
		}
	}
	return model.Result{Marker: o.native}
}

func (o *operation) hear(thread *loadedThread, event appserver.Event) error {
	descendant := ""
	if event.ThreadID != o.running {
		descendant = event.ThreadID
		thread.noteDescendant(event)
	} else {
		if o.native == "" && event.Method == appserver.EventTurnStarted {
			o.native = event.TurnID // a compaction's reply names no turn
		}
		if event.TurnID != "" && event.TurnID != o.native {
			return nil // another client's turn: even its requests get no reply
		}
	}
	switch {
	case event.Request != nil:
		o.takeRequest(event.Request, descendant)
	case event.Method == appserver.EventRequestResolved:
		o.turn.Withdraw(event.ResolvedID)
	case event.Item != nil:
		o.hearItem(event, descendant)
	case descendant != "":
		// Its deltas and its end are not the Chat's.
	case event.Method == appserver.EventDelta:
		o.turn.Emit(api.Event{Type: api.EventDelta, ItemID: event.ItemID, Text: event.Delta})
	case event.Method == appserver.EventError && event.WillRetry:
		o.turn.Emit(api.Event{Type: api.EventNotice, Text: "Codex is retrying: " + o.scrub(event.Message)})
	case event.Method == appserver.EventTurnStarted:
		thread.turn = o.native
		o.takeControl()
	case event.Method == appserver.EventTurnCompleted:
		thread.turn = ""
		o.turn.DeclineDescendants()
		o.hearEnd(event.Turn)
	case event.Method == appserver.EventThreadClosed && thread.turn != "":
		return api.ErrUnavailable.Errorf("Codex closed the thread in mid-turn")
	}
	return nil
}

// maxEntryText bounds a tool's output in an event. The transcript has all of it.
const maxEntryText = 64 << 10

func (o *operation) hearItem(event appserver.Event, descendant string) {
	item, finished := *event.Item, event.Method == appserver.EventItemCompleted
	message := item.Type == appserver.ItemUserMessage || item.Type == appserver.ItemAgentMessage
	if message && (descendant != "" || !finished) || item.Type == appserver.ItemReasoning && !finished {
		return
	}
	entry := api.Describe(item)
	if message {
		o.progress.said = append(o.progress.said, item)
	} else {
		entry.Text = textx.Clip(entry.Text, maxEntryText, "\n…")
	}
	if item.Type == appserver.ItemUserMessage {
		if detail, err := item.Detail(); err == nil && detail.ClientID == o.Req.Send {
			o.acceptedItem = item.ID
			return // its sender knows it
		}
	}
	if entry.Diff != "" && !finished {
		if o.progress.diffs == nil {
			o.progress.diffs = map[string]string{}
		}
		o.progress.diffs[item.ID] = entry.Diff
	}
	o.turn.Emit(api.Event{Type: api.EventItem, ThreadID: descendant, ItemID: item.ID, Entry: &entry})
}

// hearEnd puts the turn together from its events, since the last one holds
// only some of its items.
func (o *operation) hearEnd(reported *appserver.Turn) {
	turn := appserver.Turn{ID: o.native, Status: string(api.Failed), Items: slices.Clip(o.progress.said)}
	if reported != nil {
		turn.Status, turn.Error = reported.Status, reported.Error
	}
	o.arrived = o.scrubbed(mirror.Visible(turn))
	o.ended = o.endingOf(turn, o.arrived)
}

// takeControl lets the turn be interrupted and steered, which Codex refuses
// until it has announced the turn.
func (o *operation) takeControl() {
	conn, thread, turn, life := o.Lease.Conn, o.running, o.native, o.s.Life.Alive
	var asked atomic.Bool
	o.turn.Control(turns.Controls{
		Interrupt: func() error {
			if asked.Swap(true) {
				return nil // Codex 0.154.0 never answers a second interrupt
			}
			err := conn.InterruptTurn(life, nil, thread, turn)
			if err == nil || errors.Is(err, appserver.ErrNoActiveTurn) {
				return nil
			}
			asked.Store(false)
			return explain.Native(err, thread)
		},
		Steer: func(fence appserver.Fence, text string) error {
			return conn.SteerTurn(life, fence, thread, turn, text, "")
		},
	})
}

func (o *operation) takeRequest(native *appserver.Request, descendant string) {
	if native.Kind == appserver.RequestToolCall {
		o.callTool(native)
		return
	}
	kind, known := turns.RequestKinds[native.Kind]
	if !known {
		o.turn.Emit(api.Event{Type: api.EventNotice, Text: "Codex asked for something that codexsup does not know, and it was declined."})
		_ = native.Decline(o.s.Life.Alive) // a broken connection ends the turn anyway
		return
	}
	request := api.Request{
		ID: native.ID, Kind: kind, ThreadID: descendant, Reason: native.Reason, Command: native.Command, Cwd: native.Cwd,
		Diff: o.progress.diffs[native.ItemID], Permissions: native.Permissions, Questions: native.Questions,
		Server: native.Server, Schema: native.Schema,
	}
	if kind == api.RequestElicitation {
		request.Reason = strings.TrimSpace(native.Message + " " + native.URL)
	}
	o.turn.Offer(request, func(ctx context.Context, answer api.Answer) error {
		if err := turns.Reply(ctx, native, answer); err != nil {
			return explain.Native(err, native.ThreadID)
		}
		return nil
	})
}
