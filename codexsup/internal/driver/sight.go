package driver

import (
	"errors"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

const (
	// quietWait is how long a dead host's Codex gets to drop its writer lock.
	quietWait = 3 * time.Second
	// pollInterval paces every wait for something that sends no notice.
	pollInterval = 10 * time.Millisecond
)

// sight adds whether a process other than the App Server in use has the thread.
func (o *operation) sight(thread appserver.Thread) model.Sighting {
	s := homes.Sighting(thread)
	s.Held = !s.Loaded && o.heldElsewhere(thread.ID)
	return s
}

func (o *operation) heldElsewhere(thread string) bool {
	return o.heldIn(o.home.Files(o.Lease.Conn), thread)
}

func (o *operation) heldIn(dir, thread string) bool {
	state := holder.Of(dir, thread)
	if state.PID != 0 {
		o.holder = &api.Holder{PID: state.PID, Program: state.Program}
	}
	return state.Held
}

// look reads the effect's thread over the connection in use.
func (o *operation) look(e model.Effect) model.Result {
	var err error
	o.seen, err = o.home.ReadThread(o.ctx, o.Lease.Conn, e.Thread)
	switch {
	case errors.Is(err, appserver.ErrNoThread):
		return model.Result{Seen: model.Sighting{Thread: e.Thread, Missing: true}}
	case err != nil:
		return misread(e, err)
	}
	return model.Result{Seen: o.sight(o.seen), Selection: model.Selection{Model: o.seen.Model, Provider: o.seen.ModelProvider}}
}

func (o *operation) inspect(e model.Effect) model.Result {
	if e.Route.Remote() {
		return o.inspectOnNode(e)
	}
	if err := o.use(e.Route, reader); err != nil {
		return failure(err)
	}
	result := o.look(e)
	if result.Seen.Held && (o.Req.Verb == model.Continue || o.Req.Verb == model.Archive) {
		result.Seen.Active = o.runsInDaemon(e.Thread)
	}
	return result
}

// poll repeats look until it fails, is settled, or has had quietWait.
func (o *operation) poll(look func() model.Result) model.Result {
	if o.waitedInVain {
		return look()
	}
	deadline := time.Now().Add(quietWait)
	for pause := pollInterval; ; pause = min(2*pause, quietWait/6) {
		result := look()
		if result.Err != nil || !result.Seen.Active && !result.Seen.Held || time.Now().After(deadline) {
			return result
		}
		if err := syncx.Sleep(o.ctx, pause); err != nil {
			return failure(err)
		}
	}
}

func (o *operation) awaitQuiet(e model.Effect) model.Result {
	result := o.poll(func() model.Result { return o.look(e) })
	if !result.Seen.Active || e.Send == "" {
		return result
	}
	for turn, err := range homes.TurnsBack(o.ctx, o.Lease.Conn, e.Thread, 1) {
		if err != nil {
			return misread(e, err)
		}
		if messages := mirror.Visible(turn); turn.Unfinished() && len(messages) > 0 && messages[0].ClientID == e.Send {
			result.Turn = turn.ID
		}
		break
	}
	return result
}

func (o *operation) awaitUnlock(e model.Effect) model.Result {
	if e.Route.Remote() {
		return o.releaseOnNode(e)
	}
	h, configured := o.s.Homes.Current().ByConnection[e.Route.Connection]
	if !configured {
		return model.Result{}
	}
	// A shared App Server keeps the lock for a while, and Codex resumes the thread through it.
	if h.Shared() && o.use(e.Route, reader) == nil && o.look(e).Seen.Loaded {
		return model.Result{}
	}
	return o.poll(func() model.Result {
		return model.Result{Seen: model.Sighting{Held: o.heldIn(h.Dir, e.Thread)}}
	})
}
