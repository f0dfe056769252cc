package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// maxEntryText bounds a tool's output in an event. The transcript has all of it.
const maxEntryText = 64 << 10

// localTurn is a turn on a thread that this process has loaded.
type localTurn struct {
	o      *operation
	thread *loadedThread
	// salt comes before each request's id, since Codex counts from zero on each connection.
	salt string
	// begun means that Codex has announced the turn, and missed that events of
	// another came first.
	begun, missed bool
	// over is Codex's report of the turn's end.
	over *appserver.Turn
	// blocked is the reason of a hook that refused the message.
	blocked *string
	// open has the tool calls that have begun and not ended.
	open map[string]api.Entry
	// unapproved has those among them that Codex has asked about and that nobody allowed.
	unapproved map[string]bool
	calls      toolCalls
}

func (o *operation) onThread(id string) *localTurn {
	t := &localTurn{o: o, thread: o.take(id), salt: records.RandomID()[:4] + "-", open: map[string]api.Entry{}, unapproved: map[string]bool{}}
	o.s.Loaded.inUse(t.thread)
	o.run.venue = t
	return t
}

func (o *operation) startTurn(e model.Effect) model.Result {
	params := appserver.TurnParams{ThreadID: e.Thread, Text: o.Input.Text, Images: turns.DataURLs(o.Input.Images), ClientID: e.Send, Policy: o.plan.policy}
	if o.Req.Verb == model.Send && (!o.Chat.Locked || o.Chat.Mode != "") {
		params.Model, params.Effort = o.Chat.Model, o.Chat.Effort
	}
	thread := o.onThread(e.Thread).thread
	if thread.mode.Name == appserver.ModePlan {
		// A Chat has no way to switch, and could never have its plan carried out.
		params.Mode = appserver.Mode{Name: appserver.ModeDefault, Settings: thread.mode.Settings}
	}
	if o.Req.Verb == model.Send {
		thread.policy, thread.chat, thread.sender = e.Policy, o.Req.Key, o.s
	}
	turn, err := o.Lease.StartTurn(o.s.Life.Alive, o.fence(e), params)
	if err == nil {
		o.run.native = turn.ID
		o.begin()
		o.tellOfModel()
	}
	return o.wrote(e, err)
}

// tellOfModel says so when Codex has chosen another model than the user last saw.
func (o *operation) tellOfModel() {
	was, now := o.ranOn, o.Chat.RunsOn
	switch {
	case o.Req.Verb != model.Send || o.Chat.Model != "":
	case was == (model.Selection{}) && o.Chat.Origin.Model != "" && o.Chat.Origin.Model != now.Model:
		o.run.Notice(fmt.Sprintf("This Chat runs on the model %s, which Codex chose. Its source ran on %s.", now.Model, o.Chat.Origin.Model))
	case was != (model.Selection{}) && was != now:
		o.run.Notice(fmt.Sprintf("This Chat now runs on the model %s of %s. Its last turn ran on %s of %s.", now.Model, now.Provider, was.Model, was.Provider))
	}
}

func (o *operation) compact(e model.Effect) model.Result {
	o.onThread(e.Thread).thread.drain()
	err := o.Lease.CompactThread(o.s.Life.Alive, o.fence(e), e.Thread)
	if err == nil {
		o.begin()
	}
	return o.wrote(e, err)
}

func (o *operation) attendTo(thread string) {
	o.onThread(thread)
	o.begin()
	o.run.Notice("Codex began this turn by itself, for a goal or a queued message.")
}

func (t *localTurn) announced() bool { return t.begun }

func (t *localTurn) await(ctx context.Context) (model.Result, bool) {
	if t.over != nil {
		return t.ending(), true
	}
	for begun := t.begun; ctx.Err() == nil && t.over == nil && t.begun == begun; {
		event, err := t.thread.next(ctx)
		switch {
		case err != nil && ctx.Err() != nil:
		case err != nil:
			return failure(explain.Native(err, t.thread.place.Thread)), true
		case event.Method == appserver.EventThreadClosed && event.ThreadID == t.thread.place.Thread && t.begun:
			return failure(api.ErrUnavailable.Errorf("Codex closed the thread in mid-turn")), true
		default:
			if reported := t.hear(event); reported != nil {
				return model.Result{News: model.Reported, Send: reported.Send, Content: reported}, true
			}
		}
	}
	return model.Result{}, false
}

// hear passes one event on. It returns a user message that has a client id.
func (t *localTurn) hear(event appserver.Event) (reported *store.Message) {
	run, descendant := t.o.run, event.ThreadID
	if descendant == t.thread.place.Thread {
		if descendant = ""; run.native == "" && event.Method == appserver.EventTurnStarted {
			run.native = event.TurnID // no reply has named it
		}
		if event.TurnID != "" && event.TurnID != run.native {
			t.missed = t.missed || event.Method == appserver.EventTurnStarted || event.Method == appserver.EventTurnCompleted
			return nil // another's turn: even its requests get no reply
		}
	}
	switch {
	case event.Request != nil:
		t.takeRequest(event.Request, descendant)
	case event.Method == appserver.EventRequestResolved:
		run.Withdraw(t.salt + event.ResolvedID)
	case event.Item != nil:
		return t.hearItem(event, descendant)
	case descendant != "":
		t.tell(event, descendant) // its deltas and its end are not the Chat's
	case event.Method == appserver.EventDelta, event.Method == appserver.EventPlanDelta:
		run.Emit(api.Event{Type: api.EventDelta, ItemID: event.ItemID, Text: event.Delta})
	case event.Method == appserver.EventTurnStarted:
		if t.begun = true; t.thread.shared {
			t.thread.turn = run.native
		}
	case event.Method == appserver.EventTurnCompleted:
		if t.thread.turn == run.native {
			t.thread.turn = ""
		}
		t.begun, t.over = true, cmp.Or(event.Turn, &appserver.Turn{})
		run.DeclineDescendants()
		t.calls.abandon(run.Live, event.ThreadID)
	default:
		t.tell(event, "")
	}
	return nil
}

// tell passes on an event that only informs.
func (t *localTurn) tell(event appserver.Event, descendant string) {
	if event.Method == appserver.EventHookCompleted && descendant == "" {
		if hook, _ := event.Hook(); hook.Blocked() && hook.Event == appserver.HookUserPrompt {
			t.blocked = new(cmp.Or(hook.Reason(), "it gave no reason"))
		}
	}
	told, ok := turns.Translate(event)
	switch {
	case !ok || t.thread.warned.Again(event):
	case told.Type == api.EventNotice:
		t.o.run.Emit(api.Event{Type: api.EventNotice, ThreadID: descendant, Text: t.o.scrub(told.Text)})
	case descendant == "":
		t.o.run.Emit(told)
	}
}

func (t *localTurn) hearItem(event appserver.Event, descendant string) (reported *store.Message) {
	run, finished := t.o.run, event.Method == appserver.EventItemCompleted
	step := turns.StepOf(*event.Item)
	switch {
	case step.IsMessage() && (descendant != "" || !finished), step.Type == appserver.ItemReasoning && !finished:
		return nil
	case step.IsMessage():
		run.Record(step)
	case finished:
		delete(t.open, step.ID)
		step.ShortenOutput(maxEntryText)
	default:
		t.open[step.ID] = step.Entry
	}
	// Its sender knows the message that began the turn.
	if step.Send != run.ID {
		run.Emit(api.Event{Type: api.EventItem, ThreadID: descendant, ItemID: step.ID, Entry: &step.Entry})
	}
	if step.Send == "" {
		return nil
	}
	return &store.Message{Send: step.Send, Turn: run.native, Item: step.ID}
}

// ending puts the turn together from its events, since the last one holds only
// some of its items.
func (t *localTurn) ending() model.Result {
	status, failure := endOf(*t.over)
	if t.blocked != nil && status == api.Completed {
		if slices.ContainsFunc(t.o.run.Progress().Steps, turns.Step.IsMessage) {
			t.o.run.Notice("A hook blocked a message: " + t.o.scrub(*t.blocked))
		} else {
			status, failure = api.Failed, "a hook blocked the message: "+*t.blocked
		}
	}
	result := t.o.end(status, failure)
	result.Missed, result.Commands = t.missed, status == api.Interrupted && len(t.commands()) > 0
	return result
}

// endOf is how a native turn that is over has ended.
func endOf(turn appserver.Turn) (status api.Status, failure string) {
	if status = api.Status(turn.Status); status != api.Completed && status != api.Interrupted {
		status, failure = api.Failed, "Codex gave no cause"
	}
	if turn.Error != nil {
		failure = turn.Error.Reason()
	}
	return status, failure
}

func (t *localTurn) interrupt(e model.Effect) model.Result {
	if t.over != nil {
		return model.Result{}
	}
	err := t.thread.conn.InterruptTurn(t.o.s.Life.Alive, nil, e.Thread, t.o.run.native)
	if errors.Is(err, appserver.ErrNoActiveTurn) {
		err = nil
	}
	return t.o.wrote(e, err)
}

func (t *localTurn) steer(e model.Effect, in api.Input) model.Result {
	o := t.o
	// A turn outlasts its connection's retirement, and can be steered until it ends.
	err := t.thread.conn.SteerTurn(o.s.Life.Alive, o.revoked, e.Thread, o.run.native, in.Text, in.IdempotencyKey, turns.DataURLs(in.Images)...)
	return o.wrote(e, err)
}

func (t *localTurn) takeRequest(native *appserver.Request, descendant string) {
	run := t.o.run
	if native.Kind == appserver.RequestToolCall {
		t.callTool(native)
		return
	}
	request, known := turns.RequestOf(native)
	if !known {
		run.Notice("Codex asked for something that codexsup does not know, and it was declined.")
		run.Reply(native.Decline)
		return
	}
	request.ID, request.ThreadID, request.Diff = t.salt+native.ID, descendant, t.open[native.ItemID].Diff
	t.unapproved[native.ItemID] = true
	run.Offer(request, func(ctx context.Context, answer api.Answer) error {
		t.unapproved[native.ItemID] = answer.Decision == api.Decline || answer.Decision == api.Cancel
		return reply(ctx, native, answer)
	})
}
