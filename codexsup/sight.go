package codexsup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/codexsup/go-sdk/appserver"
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

// readThread reads a thread afresh. Codex answers from its index even when the
// rollout is gone, so that case is made [appserver.ErrNoThread] here.
func (h *home) readThread(ctx context.Context, conn *appserver.Conn, id string) (appserver.Thread, error) {
	thread, err := conn.ReadThread(ctx, id)
	if err == nil && h.rolloutGone(thread) {
		return thread, appserver.ErrNoThread
	}
	return thread, err
}

func (h *home) rolloutGone(thread appserver.Thread) bool {
	gone := func(path string) bool {
		_, err := os.Lstat(path)
		return errors.Is(err, fs.ErrNotExist)
	}
	// A loaded thread has no file until its first item.
	return h.dir != "" && thread.Path != "" && thread.Status.Type == appserver.StatusNotLoaded && gone(thread.Path) && gone(thread.Path+".zst")
}

// sighting is a thread as the model sees it, apart from its holder.
func sighting(thread appserver.Thread) model.Sighting {
	s := statusSighting(thread.Status.Type)
	s.Thread, s.Archived, s.Interactive = thread.ID, thread.Archived(), thread.Source.Interactive() && !thread.Ephemeral
	return s
}

// statusSighting counts a status that it does not know as an error, so that
// the gates stay shut.
func statusSighting(status string) model.Sighting {
	s := model.Sighting{Loaded: status != appserver.StatusNotLoaded, Active: status == appserver.StatusActive}
	s.Errored = s.Loaded && !s.Active && status != appserver.StatusIdle
	return s
}

// sight adds whether a process other than the App Server in use has the thread.
func (o *operation) sight(thread appserver.Thread) model.Sighting {
	s := sighting(thread)
	s.Held = !s.Loaded && o.heldElsewhere(thread.ID)
	return s
}

func (o *operation) heldElsewhere(thread string) bool {
	return o.heldIn(o.home.files(o.lease.Conn), thread)
}

func (o *operation) heldIn(dir, thread string) bool {
	state := holder.Of(dir, thread)
	if state.PID != 0 {
		o.holder = &Holder{PID: state.PID, Program: state.Program}
	}
	return state.Held
}

// look reads the effect's thread over the connection in use.
func (o *operation) look(e model.Effect) model.Result {
	var err error
	o.seen, err = o.home.readThread(o.ctx, o.lease.Conn, e.Thread)
	switch {
	case errors.Is(err, appserver.ErrNoThread):
		return model.Result{Seen: model.Sighting{Thread: e.Thread, Missing: true}}
	case err != nil:
		return misread(e, err)
	}
	return model.Result{Seen: o.sight(o.seen)}
}

func (o *operation) inspect(e model.Effect) model.Result {
	if e.Route.Remote() {
		return o.inspectOnNode(e)
	}
	if err := o.use(e.Route, reader); err != nil {
		return failure(err)
	}
	return o.look(e)
}

// poll repeats look until it fails, is settled, or has had quietWait.
func (o *operation) poll(look func() model.Result) model.Result {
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
	for turn, err := range turnsBack(o.ctx, o.lease.Conn, e.Thread, 1) {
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
	h, configured := o.s.setup.Load().homes[e.Route.Connection]
	if !configured {
		return model.Result{}
	}
	return o.poll(func() model.Result {
		return model.Result{Seen: model.Sighting{Held: o.heldIn(h.dir, e.Thread)}}
	})
}
