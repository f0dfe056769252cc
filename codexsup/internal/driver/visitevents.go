package driver

import (
	"context"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
)

// visit is what one operation has heard of a turn in Codex's daemon, with the
// threads that the turn's own has spawned.
type visit struct {
	o *operation
	// listener, if set, gets the events until it returns false, which left remembers.
	listener func(api.Event) bool
	left     bool
	answer   api.Answer

	conn   *appserver.Conn
	events *appserver.Subscription
	// lost means that the daemon went while the operation listened.
	lost bool
	turn string
	// family says of each thread that was heard of whether it belongs to the turn.
	family, running map[string]bool
	// unvisited are the running threads that the model has yet to be given.
	unvisited []model.Result
	begun     bool
	// end is Codex's report of the turn's end, and superseded means that the next has begun.
	end        *appserver.Turn
	superseded bool
	said       []store.Message

	// open has the items that have begun and not ended, each with its diff.
	open   map[string]string
	warned turns.Warned
	// heard has the id of each request, since Codex repeats them.
	heard   map[string]bool
	waiting []*joinedRequest
	// named is the one to answer.
	named *joinedRequest
}

type joinedRequest struct {
	api.Request
	native *appserver.Request
	fate   fate
	// cutOff means that its turn was interrupted.
	cutOff bool
}

func newVisit(o *operation) *visit {
	return &visit{o: o, family: map[string]bool{}, running: map[string]bool{}, open: map[string]string{}, heard: map[string]bool{}}
}

// leave ends the subscriptions. A request waits on for the other clients.
func (v *visit) leave() {
	if v.conn != nil {
		_ = v.conn.Close()
	}
}

func (v *visit) emit(event api.Event) {
	if v.listener == nil || v.left {
		return
	}
	if !v.begun {
		v.begun, v.left = true, !v.listener(api.Event{Type: api.EventStarted})
	}
	v.left = v.left || !v.listener(event)
}

// ended waits for the spawned threads too, as status does.
func (v *visit) ended() bool { return v.superseded || len(v.running) == 0 }

// finish gives no end if the turn's own was before the visit.
func (v *visit) finish() {
	if v.end == nil {
		return
	}
	status, failure := endOf(*v.end)
	done := api.Event{Type: api.EventDone, Status: status, Text: turns.AnswerIn(v.said)}
	if status == api.Failed {
		done.Error = api.ErrTurnFailed.Errorf("%s%s", explain.TurnFailed, v.o.scrub(failure))
	}
	v.emit(done)
}

// catchUp takes in a thread's turn as it was when the subscription began.
func (v *visit) catchUp(thread string, turn appserver.Turn) {
	if thread == v.o.Req.Thread && turn.ID != v.turn {
		v.superseded = true
		return
	}
	for _, item := range turn.Items {
		entry := api.Describe(item)
		if item.Type != appserver.ItemAgentMessage || entry.Text != "" {
			v.hearItem(thread, item, entry.Status != appserver.TurnInProgress)
		}
	}
	if turn.Status != appserver.TurnInProgress {
		v.hearEnd(thread, &turn)
	}
}

func (v *visit) drain() error {
	if err := v.hearUntil(v.o.ctx, func() bool { return v.events.Pending() == 0 }); err != nil {
		return explain.Native(err, v.o.Req.Thread)
	}
	return nil
}

func (v *visit) hearUntil(ctx context.Context, done func() bool) error {
	for !done() {
		event, err := v.events.Next(ctx)
		if err != nil {
			return err
		}
		if v.belongs(ctx, event.ThreadID) {
			v.hear(event)
		}
	}
	return nil
}

// belongs is needed because Codex subscribes every connection to every thread that is spawned.
func (v *visit) belongs(ctx context.Context, id string) bool {
	if _, known := v.family[id]; !known && id != "" {
		v.family[id] = false // also ends a cycle
		thread, err := v.conn.ReadThread(ctx, id)
		if v.family[id] = err == nil && v.belongs(ctx, thread.ParentThreadID); err != nil {
			delete(v.family, id)
		}
	}
	return v.family[id]
}

func (v *visit) hear(event appserver.Event) {
	own := event.ThreadID == v.o.Req.Thread
	switch {
	case own && event.TurnID != "" && event.TurnID != v.turn:
		v.superseded = v.superseded || event.Method == appserver.EventTurnStarted
	case event.Request != nil:
		v.hearRequest(event.Request)
	case event.Method == appserver.EventRequestResolved:
		v.withdraw(func(r *joinedRequest) bool { return r.native.ID == event.ResolvedID })
	case event.Item != nil:
		v.hearItem(event.ThreadID, *event.Item, event.Method == appserver.EventItemCompleted)
	case event.Method == appserver.EventTurnCompleted:
		v.hearEnd(event.ThreadID, event.Turn)
	case event.Status != nil:
		v.hearStatus(event.ThreadID, event.Status.Type)
	case event.Method == appserver.EventOutputDelta:
		v.decide(event.ItemID, performed)
	case !own:
	case event.Method == appserver.EventDelta, event.Method == appserver.EventPlanDelta:
		// A message whose start was missed comes whole at its end.
		if _, begun := v.open[event.ItemID]; begun {
			v.emit(api.Event{Type: api.EventDelta, ItemID: event.ItemID, Text: event.Delta})
		}
	default:
		if told, ok := turns.Translate(event); ok && !v.warned.Again(event) {
			if told.Type == api.EventNotice {
				told.Text = v.o.scrub(told.Text)
			}
			v.emit(told)
		}
	}
}

// hearStatus waits for the end of the turn's own thread to be reported, which comes after its status.
func (v *visit) hearStatus(thread, status string) {
	switch spawned := v.spawned(thread) != ""; {
	case status == appserver.StatusNotLoaded, spawned && status != appserver.StatusActive:
		delete(v.running, thread)
	case spawned && !v.running[thread]:
		v.running[thread], v.unvisited = true, append(v.unvisited, model.Result{Thread: thread})
	}
}

// spawned is the thread as an event names it: not at all if it is the turn's own.
func (v *visit) spawned(thread string) string {
	if thread == v.o.Req.Thread {
		return ""
	}
	return thread
}

func (v *visit) hearItem(thread string, item appserver.Item, finished bool) {
	step := turns.StepOf(item)
	switch v.open[step.ID] = step.Diff; {
	case !finished:
		// Codex 0.154.0 goes on with no word of a command that was declined.
		if r := v.named; r != nil && step.ID != r.ItemID && thread == r.native.ThreadID && !slices.Contains(v.waiting, r) {
			v.decide(r.ItemID, unknown)
		}
	case step.Status == "declined":
		v.decide(step.ID, dropped)
	default:
		v.decide(step.ID, performed)
	}
	if finished {
		delete(v.open, step.ID)
	}
	switch {
	case step.IsMessage() && (v.spawned(thread) != "" || !finished), step.Type == appserver.ItemReasoning && !finished:
		return
	case step.Type == appserver.ItemAgentMessage:
		v.said = slices.DeleteFunc(v.said, func(m store.Message) bool { return m.Item == step.ID || m.Phase != appserver.PhasePartialAnswer })
		v.said = append(v.said, store.Message{Role: mirror.Assistant, Item: step.ID, Text: step.Text, Phase: step.Phase})
	case !step.IsMessage():
		step.ShortenOutput(maxEntryText)
	}
	v.emit(api.Event{Type: api.EventItem, ThreadID: v.spawned(thread), ItemID: step.ID, Entry: &step.Entry})
}

func (v *visit) hearEnd(thread string, turn *appserver.Turn) {
	if delete(v.running, thread); thread == v.o.Req.Thread {
		v.end = turn
	}
	if v.named != nil && v.named.native.ThreadID == thread {
		v.decide(v.named.ItemID, unknown)
		v.named.cutOff = turn != nil && turn.Status == appserver.TurnInterrupted
	}
	v.withdraw(func(r *joinedRequest) bool { return r.native.ThreadID == thread })
}

// hearRequest leaves those that are not for a person to the client that they are for.
func (v *visit) hearRequest(native *appserver.Request) {
	request, forPerson := turns.RequestOf(native)
	// Codex counts from zero each time that it starts.
	request.ID = records.Digest(native.ThreadID + " " + native.TurnID + " " + native.ItemID + " " + native.ID)[:12]
	if !forPerson || v.heard[request.ID] {
		return
	}
	request.ThreadID, request.Diff = v.spawned(native.ThreadID), v.open[native.ItemID]
	v.heard[request.ID], v.waiting = true, append(v.waiting, &joinedRequest{Request: request, native: native})
	v.emit(api.Event{Type: api.EventRequest, ThreadID: request.ThreadID, Request: &request})
}

func (v *visit) withdraw(settled func(*joinedRequest) bool) {
	v.waiting = slices.DeleteFunc(v.waiting, func(r *joinedRequest) bool {
		if !settled(r) {
			return false
		}
		v.emit(api.Event{Type: api.EventResolved, RequestID: r.ID})
		return true
	})
}
