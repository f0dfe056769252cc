package codexsup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

// ending is how a turn ended.
type ending struct {
	Result
	failure string
}

// turnFailed comes before the cause in the message of an [ErrTurnFailed].
const turnFailed = "the turn failed: "

func (e ending) event() Event {
	event := Event{Type: EventDone, Status: e.Status, Text: e.Text}
	if e.Status == Failed {
		event.Error = ErrTurnFailed.Errorf("%s%s", turnFailed, e.failure)
	}
	return event
}

func (o *operation) endingOf(turn appserver.Turn, messages []mirror.Message) *ending {
	end := &ending{Result: Result{Status: Status(turn.Status)}}
	if end.Status != Completed && end.Status != Interrupted {
		end.Status, end.failure = Failed, "Codex gave no cause"
	}
	if turn.Error != nil {
		end.failure = o.scrub(turn.Error.Message)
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
	if o.req.Verb == model.Send && !o.chat.Locked {
		params.Model = o.chat.Model
	}
	o.running, o.arrived = e.Thread, nil
	o.s.loaded.inUse(o.place(e.Thread))
	o.s.loaded.get(o.place(e.Thread)).policy = e.Policy
	turn, err := o.lease.StartTurn(o.s.life, o.fence(e), params)
	if err == nil {
		o.native = turn.ID
		o.begin()
	}
	return o.wrote(e, err)
}

func (o *operation) compact(e model.Effect) model.Result {
	o.running = e.Thread
	o.s.loaded.get(o.place(e.Thread)).drain(o.s.life)
	err := o.lease.CompactThread(o.s.life, o.fence(e), e.Thread)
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
	thread := o.s.loaded.get(o.place(o.running))
	for _, request := range thread.unheard {
		o.takeRequest(request, request.ThreadID)
	}
	thread.unheard = nil
	for o.ended == nil {
		event, err := thread.events.Next(o.s.life)
		if err != nil {
			return failure(nativeError(err, o.running))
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
		o.turn.withdraw(event.ResolvedID)
	case event.Item != nil:
		o.hearItem(event, descendant)
	case descendant != "":
		// Its deltas and its end are not the Chat's.
	case event.Method == appserver.EventDelta:
		o.turn.emit(Event{Type: EventDelta, ItemID: event.ItemID, Text: event.Delta})
	case event.Method == appserver.EventError && event.WillRetry:
		o.turn.emit(Event{Type: EventNotice, Text: "Codex is retrying: " + o.scrub(event.Message)})
	case event.Method == appserver.EventTurnStarted:
		thread.turn = o.native
		o.takeControl()
	case event.Method == appserver.EventTurnCompleted:
		thread.turn = ""
		o.turn.declineDescendants()
		o.hearEnd(event.Turn)
	case event.Method == appserver.EventThreadClosed && thread.turn != "":
		return ErrUnavailable.Errorf("Codex closed the thread in mid-turn")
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
	entry := Describe(item)
	if message {
		o.progress.said = append(o.progress.said, item)
	} else {
		entry.Text = textx.Clip(entry.Text, maxEntryText, "\n…")
	}
	if item.Type == appserver.ItemUserMessage {
		if detail, err := item.Detail(); err == nil && detail.ClientID == o.req.Send {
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
	o.turn.emit(Event{Type: EventItem, ThreadID: descendant, ItemID: item.ID, Entry: &entry})
}

// hearEnd puts the turn together from its events, since the last one holds
// only some of its items.
func (o *operation) hearEnd(reported *appserver.Turn) {
	turn := appserver.Turn{ID: o.native, Status: string(Failed), Items: slices.Clip(o.progress.said)}
	if reported != nil {
		turn.Status, turn.Error = reported.Status, reported.Error
	}
	o.arrived = o.scrubbed(mirror.Visible(turn))
	o.ended = o.endingOf(turn, o.arrived)
}

// takeControl lets the turn be interrupted and steered, which Codex refuses
// until it has announced the turn.
func (o *operation) takeControl() {
	conn, thread, turn, life := o.lease.Conn, o.running, o.native, o.s.life
	var asked atomic.Bool
	o.turn.control(turnControl{
		interrupt: func() error {
			if asked.Swap(true) {
				return nil // Codex 0.154.0 never answers a second interrupt
			}
			err := conn.InterruptTurn(life, nil, thread, turn)
			if err == nil || errors.Is(err, appserver.ErrNoActiveTurn) {
				return nil
			}
			asked.Store(false)
			return nativeError(err, thread)
		},
		steer: func(fence appserver.Fence, text string) error {
			return conn.SteerTurn(life, fence, thread, turn, text, "")
		},
	})
}

var requestKinds = map[appserver.RequestKind]RequestKind{
	appserver.RequestCommand: RequestCommand, appserver.RequestFileChange: RequestFileChange,
	appserver.RequestPermissions: RequestPermissions, appserver.RequestUserInput: RequestUserInput,
	appserver.RequestElicitation: RequestElicitation,
}

func (o *operation) takeRequest(native *appserver.Request, descendant string) {
	if native.Kind == appserver.RequestToolCall {
		o.callTool(native)
		return
	}
	kind, known := requestKinds[native.Kind]
	if !known {
		o.turn.emit(Event{Type: EventNotice, Text: "Codex asked for something that codexsup does not know, and it was declined."})
		_ = native.Decline(o.s.life) // a broken connection ends the turn anyway
		return
	}
	request := Request{
		ID: native.ID, Kind: kind, ThreadID: descendant, Reason: native.Reason, Command: native.Command, Cwd: native.Cwd,
		Diff: o.progress.diffs[native.ItemID], Permissions: native.Permissions, Questions: native.Questions,
		Server: native.Server, Schema: native.Schema,
	}
	if kind == RequestElicitation {
		request.Reason = strings.TrimSpace(native.Message + " " + native.URL)
	}
	o.turn.offer(request, func(ctx context.Context, answer Answer) error {
		if err := reply(ctx, native, answer); err != nil {
			return nativeError(err, native.ThreadID)
		}
		return nil
	})
}

func reply(ctx context.Context, native *appserver.Request, answer Answer) error {
	switch {
	case answer.Decision == Decline:
		return native.Decline(ctx)
	case answer.Decision == Cancel:
		return native.Cancel(ctx)
	case native.Kind == appserver.RequestUserInput:
		return native.AnswerQuestions(ctx, answer.Answers)
	case native.Kind == appserver.RequestElicitation && answer.Content != nil:
		return native.AcceptForm(ctx, answer.Content)
	}
	return native.Accept(ctx, answer.Decision == AcceptForSession)
}
