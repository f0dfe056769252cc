package driver

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// operation is the one driver of package model. It performs each effect, and
// keeps the text that the model only names.
type operation struct {
	s *Driver
	// ctx is the caller's until a turn has started.
	ctx   context.Context
	Req   model.Request
	Agent *homes.Agent
	// Chat is the record that the model last read or wrote under req.Key.
	Chat store.Chat

	// home and lease are the physical connection in use.
	home  *homes.Home
	Lease *appserver.Lease
	plan  plan
	// seen is the thread that was last read over lease.
	seen appserver.Thread

	// text is the message to send, and turn the handle that its sender gets.
	text string
	turn *turns.Live
	// native is the running turn's id in Codex, on the thread running.
	native, running string
	// acceptedItem is the native item that text became.
	acceptedItem string
	// ended is how the turn ended, if this operation saw it end.
	ended    *turns.Ending
	progress progress

	// anchor is the message that a fork cuts before.
	anchor store.Message
	// mirror and arrived wait for Write(Mirror) and Write(Turns).
	mirror, arrived []mirror.Message
	// kept is the Send that waits for Write(Unshown).
	kept string
	// NewDetails are those of a Chat that this operation adds, and change is
	// what Write(Details) does.
	NewDetails  store.Details
	Change      func(*store.Details)
	descendants []string
	// LastUsed, if set, is the UpdatedAt that a Chat must still have to be removed.
	LastUsed int64
	// holder is the last process seen to hold a thread.
	holder *api.Holder
}

// NewOperation prepares a request of a caller who has the write scope.
func (s *Driver) NewOperation(ctx context.Context, a *homes.Agent, req model.Request) *operation {
	req.Agent, req.Sandboxed = a.Name, a.Harness.Sandboxed
	req.Admin, req.Supervision = s.Caller.Can(api.ScopeAdmin), s.Homes.Current().Supervision != api.Off
	return &operation{s: s, ctx: ctx, Req: req, Agent: a}
}

// OnChat prepares an operation on an existing Chat.
func (s *Driver) OnChat(ctx context.Context, scope api.Scope, verb model.Verb, key string) (*operation, error) {
	if err := s.Caller.Require(scope); err != nil {
		return nil, err
	}
	chat, err := s.Store.Chat(ctx, key)
	if err != nil {
		return nil, err
	}
	setup := s.Homes.Current()
	a, err := setup.Agent(chat.Agent)
	if err != nil && (verb == model.Release || verb == model.Abandon || verb == model.Delete) {
		// Letting go uses no harness, so it outlasts the Chat's agent.
		a, err = setup.Agent(api.MainAgent)
	}
	if err != nil {
		return nil, err
	}
	o := s.NewOperation(ctx, a, model.Request{Verb: verb, Key: key})
	o.Chat = chat
	return o, nil
}

// ErrRepeated is the verdict on a Send whose key has had its turn.
var ErrRepeated = errors.New("repeated send")

// Run drives the operation to its end. Its claims are gone when it returns.
func (o *operation) Run() error {
	leave, err := o.s.Life.Enter()
	if err != nil {
		return err
	}
	defer leave()
	owner, release, err := o.s.Store.NewOwner()
	if err != nil {
		return explain.Store(err)
	}
	defer release()
	defer o.DropLease()
	caller := o.ctx
	ctx, cancel := syncx.Until(caller, o.s.Life.Open)
	defer func() {
		cancel()
		o.ctx = caller
	}()
	o.ctx, o.Req.Owner = ctx, owner

	op, effect := model.Begin(o.Req)
	for effect.Kind != model.Done {
		o.s.Life.Log.Debug("effect", "op", owner, "verb", o.Req.Verb, "chat", o.Req.Key, "kind", effect.Kind, "thread", effect.Thread)
		if effect.Kind == model.Transact {
			op, effect = o.transact(op)
		} else {
			op, effect = op.Step(o.perform(effect))
		}
	}
	return o.explain(op.Verdict())
}

// transact does not heed the caller's context: a commit that records what
// Codex has already done must go through.
func (o *operation) transact(op model.Op) (next model.Op, effect model.Effect) {
	err := o.s.Store.Update(o.s.Life.Alive, func(tx store.Tx) error {
		l := &ledger{o: o, tx: tx}
		next, effect = op.Step(model.Result{Ledger: l})
		return l.err
	})
	if err != nil {
		return op.Step(failure(explain.Store(err)))
	}
	return next, effect
}

func (o *operation) perform(e model.Effect) model.Result {
	switch e.Kind {
	case model.Pause:
		return failure(syncx.Sleep(o.ctx, PollInterval))
	case model.Connect:
		return o.connect(e)
	case model.Retire:
		o.Retire()
		return model.Result{}

	case model.Inspect:
		return o.inspect(e)
	case model.AwaitQuiet:
		return o.awaitQuiet(e)
	case model.AwaitUnlock:
		return o.awaitUnlock(e)
	case model.ListDescendants:
		return o.listDescendants(e)
	case model.ReadMirror:
		return o.readMirror(e)
	case model.ReadTail:
		return o.readTail(e)
	case model.Observe:
		return o.observe(e)
	case model.ReadBack:
		return o.readBack(e)

	case model.Probe, model.ForkThread, model.ForkSide:
		return o.fork(e)
	case model.Start, model.StartSide:
		return o.startThread(e)
	case model.Resume:
		return o.resume(e)
	case model.Unsubscribe:
		return o.Unsubscribe(e)
	case model.InjectMirror:
		return o.injectMirror(e)
	case model.Refresh:
		return o.inject(e, o.plan.refresh())
	case model.ArchiveThread:
		return o.archive(e)

	case model.StartTurn:
		return o.startTurn(e)
	case model.CompactThread:
		return o.compact(e)
	case model.InterruptTurn:
		return o.wrote(e, o.Lease.InterruptTurn(o.s.Life.Alive, o.fence(e), e.Thread, e.Turn))
	case model.AwaitAcceptance, model.AwaitTurn:
		return o.serve(e)
	case model.RunOnNode:
		return o.runOnNode(e)
	}
	panic("codexsup: no driver for effect " + e.Kind)
}

// failure is the result of a read or a wait, which is accepted if err is nil.
func failure(err error) model.Result {
	if err == nil {
		return model.Result{}
	}
	return model.Result{Outcome: model.Refused, Err: err}
}

// misread is the result of a native read of the effect's thread that failed.
func misread(e model.Effect, err error) model.Result { return failure(explain.Native(err, e.Thread)) }

var outcomes = map[appserver.Outcome]model.Outcome{
	appserver.Accepted: model.Accepted, appserver.Refused: model.Refused,
	appserver.NotSent: model.NotSent, appserver.Uncertain: model.Uncertain,
}

// wrote is the result of a native write.
func (o *operation) wrote(e model.Effect, err error) model.Result {
	if err == nil {
		return model.Result{}
	}
	if errors.Is(err, appserver.ErrClosed) && appserver.OutcomeOf(err) == appserver.NotSent {
		// The same as when the fence is first to see that the connection is gone.
		return model.Result{Outcome: model.NotSent, Err: explain.Superseded()}
	}
	if errors.Is(err, appserver.ErrHeld) {
		o.heldElsewhere(e.Thread)
	}
	return model.Result{Outcome: outcomes[appserver.OutcomeOf(err)], Err: explain.Native(err, e.Thread)}
}

func (o *operation) explain(v model.Verdict) error {
	var e *api.Error
	switch v.Reason {
	case "":
		return nil
	case model.Repeated:
		return ErrRepeated
	case model.Failed:
		e = api.AsError(v.Err)
	case model.Uncertain:
		e = explain.Uncertain(v.Err)
	default:
		e = explain.Refusal(v.Reason, v.Subject)
	}
	if h := o.holder; h != nil && (e.Is(api.ErrHeldElsewhere) || e.Is(api.ErrDescendantActive)) {
		e = e.Errorf("%s (it is held by %s, process %d)", e.Message, h.Program, h.PID)
		e.HeldBy = h
	}
	return e
}
