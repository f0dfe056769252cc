package driver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// ownedTurn is a turn that belongs to its node, and so outlasts the link and
// this process.
type ownedTurn struct {
	o    *operation
	turn fleet.Turn
	// heard is closed after the turn's last event or an error.
	heard chan heardOfTurn
	// reported means that the model knows that the node has the message.
	reported bool
	// inherited are the requests that were offered before the node told of them.
	inherited []api.Request
}

type heardOfTurn struct {
	nodecmd.TurnEvent
	err error
}

var nodeVerbs = map[model.Verb]nodecmd.Verb{model.Send: nodecmd.Send, model.Ask: nodecmd.Ask, model.Compact: nodecmd.Compact}

func (o *operation) turnOnNode() fleet.Turn {
	return o.s.Nodes.Turn(fleet.NodeOf(o.Chat.Route), o.Chat.Thread, o.Chat.NodeHome, o.run.ID)
}

// startOwned listens after a start whose reply was lost too, since the node will say.
func (o *operation) startOwned() model.Result {
	turn := o.turnOnNode()
	err := turn.Start(o.s.Life.Open, nodeVerbs[o.Req.Verb], o.Input)
	if err != nil && !errors.Is(err, api.ErrUncertain) {
		return failure(err)
	}
	o.serveOwned(turn, o.Input.Text)
	if err != nil {
		return model.Result{Outcome: model.Uncertain, Err: err}
	}
	return model.Result{}
}

// adoptOnNode takes up the turn that an earlier process left to the node. The
// requests that were waiting then still are, until the node says otherwise.
func (o *operation) adoptOnNode() {
	var sent store.Message
	var last turns.Snapshot
	// The node tells of the requests again, and the log keeps its own text of the message.
	_ = o.s.Store.Read(o.ctx, func(r store.Reader) (err error) {
		if last, _, err = turns.Shared.Get(r, o.Req.Key, o.run.ID); err == nil {
			sent, err = r.MessageBySend(o.Req.Key, o.run.ID)
		}
		return err
	})
	o.serveOwned(o.turnOnNode(), sent.Text, last.Requests...)
	if last.Cause == api.CauseStopped {
		o.run.AskToStop(last.Cause)
	}
}

func (o *operation) serveOwned(turn fleet.Turn, text string, waiting ...api.Request) {
	t := &ownedTurn{o: o, turn: turn, heard: make(chan heardOfTurn), reported: o.Chat.Flight != o.run.ID}
	o.run.venue, o.run.native = t, provisionalMark+records.RandomID()
	if !t.reported {
		o.run.Record(turns.Step{Entry: api.Entry{Type: appserver.ItemUserMessage, Text: text}, Send: o.run.ID})
	}
	o.begin()
	for _, request := range waiting {
		t.offer(request)
	}
	t.inherited = waiting
	ctx := o.run.Ctx
	o.run.Helpers.Go(func() { t.listen(ctx) })
}

func (t *ownedTurn) listen(ctx context.Context) {
	defer close(t.heard)
	for event, err := range t.turn.Events(ctx) {
		select {
		case t.heard <- heardOfTurn{event, err}:
		case <-ctx.Done():
			return
		}
	}
}

func (t *ownedTurn) announced() bool { return true }

func (t *ownedTurn) await(ctx context.Context) (model.Result, bool) {
	run := t.o.run
	for {
		var heard heardOfTurn
		var more bool
		select {
		case heard, more = <-t.heard:
		case <-ctx.Done():
			return model.Result{}, false
		}
		send := ""
		switch {
		case errors.Is(heard.err, fleet.ErrAbsent):
			return failure(api.ErrUnavailable.Errorf("the link to the node was lost before the message reached it; it can be sent again")), true
		case heard.err != nil || !more:
			return t.giveUp(heard.err), true
		case heard.Type == api.EventDone:
			return t.ending(heard.Event), true
		case heard.Type == api.EventStarted && !t.reported:
			t.reported, send = true, run.ID
		case heard.Type == api.EventRequest:
			t.offer(*heard.Request)
		case heard.Type == api.EventItem && (heard.Send != "" || heard.Phase != ""):
			run.Record(turns.Step{Entry: *heard.Entry, Send: heard.Send, Phase: heard.Phase})
			passFromNode(run, heard.Event)
			send = heard.Send
		default:
			passFromNode(run, heard.Event)
		}
		if send != "" {
			return model.Result{News: model.Reported, Send: send, Content: &store.Message{Send: send, Turn: run.native, Item: heard.ItemID}}, true
		}
	}
}

func (t *ownedTurn) offer(request api.Request) {
	if !slices.ContainsFunc(t.inherited, func(known api.Request) bool { return known.ID == request.ID }) {
		t.o.run.Offer(request, func(ctx context.Context, answer api.Answer) error { return t.answer(ctx, request.ID, answer) })
	}
}

// giveUp tries to stop a turn that nobody will see or answer any more.
func (t *ownedTurn) giveUp(cause error) model.Result {
	o := t.o
	ctx, cancel := context.WithTimeout(o.s.Life.Open, nodeGrace)
	defer cancel()
	_ = t.turn.Interrupt(ctx) // a node that was revoked stops its turns by itself
	o.s.Life.Log.Warn("a turn on a node has no known end", "chat", o.Req.Key, "error", cause)
	cause = api.ErrUncertain.Errorf("the turn can no longer be followed: %s", api.AsError(cause).Message)
	if t.reported {
		o.run.ended = &turns.Ending{Result: api.Result{Status: api.Interrupted, Cause: api.CauseLost}}
		return model.Result{Outcome: model.Uncertain, Err: cause, Content: o.run}
	}
	return model.Result{Outcome: model.Uncertain, Err: cause}
}

func (t *ownedTurn) ending(done api.Event) model.Result {
	failure := ""
	if done.Error != nil {
		done.Status, failure = api.Failed, strings.TrimPrefix(done.Error.Message, explain.TurnFailed)
	}
	result := t.o.end(done.Status, failure)
	if end := t.o.run.ended; end.Status != api.Completed {
		end.Cause = cmp.Or(done.Cause, end.Cause)
	}
	return result
}

// answer waits out a lost link only where no person could answer again.
func (t *ownedTurn) answer(ctx context.Context, id string, answer api.Answer) error {
	s := t.o.s
	err := t.turn.Answer(ctx, id, answer)
	for fleet.Lost(err) && !t.o.run.Interactive {
		if err := s.Nodes.AwaitReturn(s.Life.Open, fleet.NodeOf(t.o.Chat.Route), nodecmd.Turn.Name); err != nil || s.Life.Open.Err() != nil {
			return api.ErrUnavailable.Errorf("the node did not come back for the answer")
		}
		err = t.turn.Answer(ctx, id, answer)
	}
	return err
}

// interrupt is never uncertain, since asking again does no harm. While the node
// is away, a caller's stop waits for it.
func (t *ownedTurn) interrupt(model.Effect) model.Result {
	s, run := t.o.s, t.o.run
	err := t.turn.Interrupt(s.Life.Alive)
	if !fleet.Lost(err) || run.stop.News != model.Stopped {
		return failure(err)
	}
	if err := t.storeStop(); err != nil {
		return failure(err)
	}
	run.PutOffStop()
	run.Notice("The node is out of reach. Its turn will be stopped as soon as it is back.")
	node := fleet.NodeOf(t.o.Chat.Route)
	run.Helpers.Go(func() {
		if s.Nodes.AwaitReturn(run.Ctx, node, nodecmd.Turn.Name) == nil {
			run.AskToStop(api.CauseStopped)
		}
	})
	return model.Result{}
}

// storeStop leaves the stop for whoever takes the turn up after a restart.
func (t *ownedTurn) storeStop() error {
	o := t.o
	if o.Chat.Running() != o.run.ID {
		return nil // A side question is in no record.
	}
	return o.s.Store.Write(o.s.Life.Alive, func(tx store.Tx) error {
		snapshot, _, err := turns.Shared.Get(tx, o.Req.Key, o.run.ID)
		if snapshot.Cause = api.CauseStopped; err != nil {
			return err
		}
		return turns.Shared.Put(tx, o.Req.Key, o.run.ID, snapshot)
	})
}

// steer counts one whose reply was lost as sent: the turn's events will show it, or not.
func (t *ownedTurn) steer(_ model.Effect, in api.Input) model.Result {
	if err := t.o.revoked(); err != nil {
		return notSent(err)
	}
	if err := t.turn.Steer(t.o.s.Life.Open, in); !errors.Is(err, api.ErrUncertain) {
		return failure(err)
	}
	return model.Result{}
}

// adopt has this process serve a Chat's turn that its node runs and nobody
// follows, and reports whether it tried.
func (s *Driver) adopt(chat store.Chat) bool {
	if !chat.Detached || s.Nodes.Link == nil || s.Store.Alive(chat.Claim.Owner) {
		return false
	}
	o, err := s.asOwner().onChat(s.Life.Open, model.Adopt, chat.Key)
	if err == nil {
		_, err = o.Launch(api.Input{IdempotencyKey: chat.Running(), Interactive: chat.Interactive})
	}
	if err != nil {
		s.Life.Log.Debug("a node's turn was not taken up", "chat", chat.Key, "error", err)
	}
	return true
}

// AdoptAll takes up the turns that an earlier Gateway left to its nodes.
func (s *Driver) AdoptAll() {
	var chats []store.Chat
	err := s.Store.Read(s.Life.Open, func(r store.Reader) (err error) {
		chats, err = r.Chats()
		return err
	})
	if err != nil {
		s.Life.Log.Debug("the nodes' turns were not looked for", "error", err)
	}
	for _, chat := range chats {
		s.adopt(chat)
	}
}

// releaseOnNode waits until the node's Codex has let go of the Chat's thread.
func (o *operation) releaseOnNode(e model.Effect) model.Result {
	return failure(o.s.Nodes.Release(o.ctx, fleet.NodeOf(e.Route), e.Thread, o.Chat.NodeHome))
}
