package codexsup

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// operation is the one driver of package model. It performs each effect, and
// keeps the text that the model only names.
type operation struct {
	s *Supervisor
	// ctx is the caller's until a turn has started.
	ctx   context.Context
	req   model.Request
	agent *agent
	// chat is the record that the model last read or wrote under req.Key.
	chat store.Chat

	// home and lease are the physical connection in use.
	home  *home
	lease *appserver.Lease
	plan  plan
	// seen is the thread that was last read over lease.
	seen appserver.Thread

	// text is the message to send, and turn the handle that its sender gets.
	text string
	turn *liveTurn
	// native is the running turn's id in Codex, on the thread running.
	native, running string
	// acceptedItem is the native item that text became.
	acceptedItem string
	// ended is how the turn ended, if this operation saw it end.
	ended     *ending
	progress  progress
	rebinding rebinding

	// anchor is the message that a fork cuts before.
	anchor store.Message
	// mirror and arrived wait for Write(Mirror) and Write(Turns).
	mirror, arrived []mirror.Message
	// kept is the Send that waits for Write(Unshown).
	kept string
	// newDetails are those of a Chat that this operation adds, and change is
	// what Write(Details) does.
	newDetails  store.Details
	change      func(*store.Details)
	descendants []string
	// lastUsed, if set, is the UpdatedAt that a Chat must still have to be removed.
	lastUsed int64
	// holder is the last process seen to hold a thread.
	holder *Holder
}

// newOperation prepares a request of a caller who has the write scope.
func (s *Supervisor) newOperation(ctx context.Context, a *agent, req model.Request) *operation {
	req.Agent, req.Sandboxed = a.name, a.harness.Sandboxed
	req.Admin, req.Supervision = s.caller.Can(ScopeAdmin), s.Settings().Supervision != Off
	return &operation{s: s, ctx: ctx, req: req, agent: a}
}

// onChat prepares an operation on an existing Chat.
func (s *Supervisor) onChat(ctx context.Context, scope Scope, verb model.Verb, key string) (*operation, error) {
	if err := s.caller.Require(scope); err != nil {
		return nil, err
	}
	chat, err := s.readChat(ctx, key)
	if err != nil {
		return nil, err
	}
	setup := s.setup.Load()
	a, err := setup.agent(chat.Agent)
	if err != nil && (verb == model.Release || verb == model.Abandon || verb == model.Delete) {
		// Letting go uses no harness, so it outlasts the Chat's agent.
		a, err = setup.agent(MainAgent)
	}
	if err != nil {
		return nil, err
	}
	o := s.newOperation(ctx, a, model.Request{Verb: verb, Key: key})
	o.chat = chat
	return o, nil
}

// errRepeated is the verdict on a Send whose key has had its turn.
var errRepeated = errors.New("repeated send")

// run drives the operation to its end. Its claims are gone when it returns.
func (o *operation) run() error {
	leave, err := o.s.enter()
	if err != nil {
		return err
	}
	defer leave()
	owner, release, err := o.s.store.NewOwner()
	if err != nil {
		return storeError(err)
	}
	defer release()
	defer o.dropLease()
	caller := o.ctx
	ctx, cancel := syncx.Until(caller, o.s.open)
	defer func() {
		cancel()
		o.ctx = caller
	}()
	o.ctx, o.req.Owner = ctx, owner

	op, effect := model.Begin(o.req)
	for effect.Kind != model.Done {
		o.s.opts.Logger.Debug("effect", "op", owner, "verb", o.req.Verb, "chat", o.req.Key, "kind", effect.Kind, "thread", effect.Thread)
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
	err := o.s.store.Update(o.s.life, func(tx store.Tx) error {
		l := &ledger{o: o, tx: tx}
		next, effect = op.Step(model.Result{Ledger: l})
		return l.err
	})
	if err != nil {
		return op.Step(failure(storeError(err)))
	}
	return next, effect
}

func (o *operation) perform(e model.Effect) model.Result {
	switch e.Kind {
	case model.Pause:
		return failure(syncx.Sleep(o.ctx, pollInterval))
	case model.Connect:
		return o.connect(e)
	case model.Retire:
		o.retire()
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

	case model.Probe, model.Fork, model.ForkSide:
		return o.fork(e)
	case model.Start, model.StartSide:
		return o.startThread(e)
	case model.Resume:
		return o.resume(e)
	case model.Unsubscribe:
		return o.unsubscribe(e)
	case model.InjectMirror:
		return o.injectMirror(e)
	case model.Refresh:
		return o.inject(e, o.plan.refresh())
	case model.Archive:
		return o.archive(e)

	case model.StartTurn:
		return o.startTurn(e)
	case model.Compact:
		return o.compact(e)
	case model.Interrupt:
		return o.wrote(e, o.lease.InterruptTurn(o.s.life, o.fence(e), e.Thread, e.Turn))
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
func misread(e model.Effect, err error) model.Result { return failure(nativeError(err, e.Thread)) }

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
		return model.Result{Outcome: model.NotSent, Err: superseded()}
	}
	if errors.Is(err, appserver.ErrHeld) {
		o.heldElsewhere(e.Thread)
	}
	return model.Result{Outcome: outcomes[appserver.OutcomeOf(err)], Err: nativeError(err, e.Thread)}
}

func (o *operation) explain(v model.Verdict) error {
	var e *Error
	switch v.Reason {
	case "":
		return nil
	case model.Repeated:
		return errRepeated
	case model.Failed:
		e = AsError(v.Err)
	case model.InDoubt:
		e = uncertain(v.Err)
	default:
		e = refusal(v.Reason, v.Subject)
	}
	if h := o.holder; h != nil && (e.Is(ErrHeldElsewhere) || e.Is(ErrDescendantActive)) {
		e = e.Errorf("%s (it is held by %s, process %d)", e.Message, h.Program, h.PID)
		e.HeldBy = h
	}
	return e
}
