package driver

import (
	"errors"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/daemon"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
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
