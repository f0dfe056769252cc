package driver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/daemon"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

const (
	// settleWait is how long Codex gets to show what became of an answer.
	settleWait = 10 * time.Second
	// signWait is how long an approved command gets to show that it runs, and a
	// cancelled turn to end. A command that prints nothing shows only by its end.
	signWait = 250 * time.Millisecond
)

// visitDaemon takes a daemon that is not there for one that has loaded nothing.
func (o *operation) visitDaemon(e model.Effect) model.Result {
	v := o.visit
	var err error
	if o.home, err = o.s.Homes.Current().Home(e.Route); err != nil {
		return failure(err)
	}
	v.conn, err = daemon.Of(o.home.Options).Patient().Dial(o.ctx)
	if daemon.Absent(err) {
		return model.Result{Seen: model.Sighting{Held: o.heldIn(o.home.Dir, e.Thread)}}
	} else if err != nil {
		return failure(api.ErrUnavailable.Errorf("Codex's daemon does not answer; try again, or restart it").Because(err))
	}
	var open bool
	if o.Lease, open = v.conn.Retain(); !open {
		return misread(e, v.conn.Err())
	}
	// The connection's own routing looks ancestors up on the side, and so could
	// pass a request on after the reply that says that all have come.
	v.events = v.conn.Subscribe("")
	root, err := o.home.ReadThread(o.ctx, v.conn, e.Thread)
	if err != nil {
		return misread(e, err)
	}
	spawned, err := v.conn.Descendants(o.ctx, e.Thread)
	if err != nil {
		return misread(e, err)
	}
	for _, thread := range append([]appserver.Thread{root}, spawned...) {
		if v.family[thread.ID] = true; thread.Status.Type != appserver.StatusActive {
			continue
		}
		turn, err := v.newestTurn(thread.ID)
		if err != nil {
			return misread(e, err)
		}
		v.running[thread.ID], v.unvisited = true, append(v.unvisited, model.Result{Thread: thread.ID, Turn: turn})
	}
	switch {
	case len(v.running) == 0:
		return model.Result{Seen: model.Sighting{Held: o.sight(root).Held}}
	case v.running[root.ID]:
		v.turn = v.unvisited[0].Turn
	default:
		if v.turn, err = v.newestTurn(root.ID); err != nil {
			return misread(e, err)
		}
	}
	return model.Result{Turn: v.turn}
}

// newestTurn is empty until Codex has recorded the thread's first message.
func (v *visit) newestTurn(thread string) (string, error) {
	for turn, err := range homes.PageTurns(v.o.ctx, v.conn, appserver.TurnsParams{ThreadID: thread, Limit: 1, ItemsView: homes.BareView}) {
		return turn.ID, err
	}
	return "", nil
}

func (o *operation) findRunning(model.Effect) (next model.Result) {
	if v := o.visit; len(v.unvisited) > 0 {
		next, v.unvisited = v.unvisited[0], v.unvisited[1:]
	}
	return next
}

func (o *operation) rejoin(e model.Effect) model.Result {
	turn, err := o.Lease.RejoinThread(o.ctx, o.fence(e), e.Thread)
	if err == nil {
		o.visit.catchUp(e.Thread, turn)
	}
	return o.wrote(e, err)
}

// listen serves a listener until the turn has ended, and for none takes in what has come.
func (o *operation) listen(model.Effect) model.Result {
	v := o.visit
	if v.listener == nil {
		return failure(v.drain())
	}
	ctx, stop := syncx.Until(o.ctx, o.s.Caller.Authority)
	defer stop()
	err := v.hearUntil(ctx, func() bool { return v.left || len(v.unvisited) > 0 || v.ended() })
	switch {
	case o.revoked() != nil:
		return failure(o.revoked())
	case err != nil:
		v.lost = errors.Is(err, appserver.ErrClosed)
		return failure(explain.Native(err, o.Req.Thread))
	case v.ended():
		v.finish()
	}
	return model.Result{Found: !v.left && !v.ended()}
}

func (o *operation) findRequest(model.Effect) model.Result {
	v := o.visit
	if err := v.drain(); err != nil {
		return failure(err)
	}
	i := slices.IndexFunc(v.waiting, func(r *joinedRequest) bool { return r.ID == o.Req.Message })
	if i >= 0 {
		v.named = v.waiting[i]
	}
	return model.Result{Found: i >= 0}
}

func (o *operation) replyJoined(e model.Effect) model.Result {
	if err := o.fence(e)(); err != nil {
		return notSent(err)
	}
	if err := o.visit.drain(); err != nil {
		return notSent(err)
	}
	if !slices.Contains(o.visit.waiting, o.visit.named) {
		return notSent(turns.NoRequest(o.Req.Message))
	}
	if err := turns.CheckOffered(o.visit.named.Request, o.visit.answer); err != nil {
		return notSent(err)
	}
	err := reply(o.s.Life.Alive, o.visit.named.native, o.visit.answer)
	if errors.As(err, new(*api.Error)) {
		return notSent(err)
	}
	return o.wrote(e, err)
}

// awaitSettled tells whose answer Codex took by what became of the command or
// the patch, since Codex itself says only that the request is settled.
func (o *operation) awaitSettled(model.Effect) model.Result {
	v, r := o.visit, o.visit.named
	ctx, cancel := context.WithTimeout(o.s.Life.Alive, settleWait)
	defer cancel()
	if err := v.hearUntil(ctx, func() bool { return !slices.Contains(v.waiting, r) }); err != nil {
		return failure(err)
	}
	result := model.Result{Found: true, Blind: true}
	if turns.NeedsInterrupt(r.Request, v.answer) {
		result.Thread, result.Turn = r.native.ThreadID, r.native.TurnID
	}
	if !r.decidesItem() {
		return result
	}
	decision := v.answer.Decision
	refusing := decision == api.Decline || decision == api.Cancel
	if !refusing {
		ctx, cancel = context.WithTimeout(ctx, signWait)
		defer cancel()
	}
	// With no sign, the answer stays unconfirmed.
	_ = v.hearUntil(ctx, func() bool { return r.fate != undecided })
	if decision == api.Cancel {
		ctx, cancel = context.WithTimeout(ctx, signWait)
		defer cancel()
		_ = v.hearUntil(ctx, func() bool { return r.cutOff })
	}
	switch {
	case r.fate == undecided, r.fate == unknown:
	case refusing != (r.fate == dropped):
		return model.Result{}
	default:
		// Nothing shows whether Codex remembers an approval.
		result.Blind = decision == api.AcceptForSession || decision == api.Cancel && !r.cutOff
	}
	return result
}

func (o *operation) interruptJoined(e model.Effect) model.Result {
	err := o.Lease.InterruptTurn(o.s.Life.Alive, o.fence(e), e.Thread, e.Turn)
	if errors.Is(err, appserver.ErrNoActiveTurn) {
		err = nil
	}
	return o.wrote(e, err)
}

// runsInDaemon reports whether the process that holds a thread is Codex's daemon, in mid-turn.
func (o *operation) runsInDaemon(thread string) bool {
	return !o.home.Shared() && !o.s.Homes.Current().DaemonDisabled && daemon.Of(o.home.Options).Active(o.ctx, thread)
}
