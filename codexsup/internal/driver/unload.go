package driver

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/model"
)

func (o *operation) findLoaded(e model.Effect) model.Result {
	thread := o.take(e.Thread)
	if thread == nil {
		return model.Result{}
	}
	thread.drain()
	// Each descendant has a writer lock of its own.
	if len(thread.descendants) > 0 {
		id := slices.Min(slices.Collect(maps.Keys(thread.descendants)))
		if thread.shared {
			return model.Result{Thread: id}
		}
		return model.Result{Thread: id, Turn: thread.descendants[id]}
	}
	return model.Result{Thread: e.Thread, Turn: thread.turn}
}

// leaveTurn stops a turn of the thread that is being given up, or of a
// descendant. It is not tried twice, whatever Codex answers.
func (o *operation) leaveTurn(e model.Effect) model.Result {
	thread := o.taken
	if e.Thread == thread.place.Thread {
		thread.turn = ""
	} else {
		thread.descendants[e.Thread] = ""
	}
	ctx, cancel := context.WithTimeout(o.s.Life.Alive, quietWait)
	defer cancel()
	return o.left(e, thread, thread.conn.InterruptTurn(ctx, nil, e.Thread, e.Turn))
}

// unsubscribe uses the connection that has the thread, whichever that is. It
// fails unless our own Codex has also let go of the writer lock.
func (o *operation) unsubscribe(e model.Effect) model.Result {
	thread := o.take(e.Thread)
	if thread == nil {
		if thread = o.taken; thread == nil {
			return model.Result{}
		}
		delete(thread.descendants, e.Thread)
		_, err := thread.conn.Unsubscribe(o.s.Life.Alive, nil, e.Thread)
		return o.left(e, thread, err)
	}
	defer o.s.Loaded.drop(thread.place)
	status, err := thread.conn.Unsubscribe(o.s.Life.Alive, nil, e.Thread)
	if err != nil || !thread.locks || status == appserver.StatusNotLoaded {
		return o.left(e, thread, err)
	}
	ctx, cancel := context.WithTimeout(o.s.Life.Alive, quietWait)
	defer cancel()
	for {
		event, err := thread.receive(ctx)
		if err != nil {
			o.doubted = thread.conn
			return model.Result{Outcome: model.Uncertain, Err: explain.Native(err, e.Thread)}
		}
		if event.Method == appserver.EventThreadClosed && event.ThreadID == e.Thread {
			return model.Result{}
		}
	}
}

// left is the result of a step in letting go. What a closed connection had is
// gone already, as is a turn that has ended.
func (o *operation) left(e model.Effect, thread *loadedThread, err error) model.Result {
	if err == nil || errors.Is(err, appserver.ErrNoActiveTurn) || errors.Is(err, appserver.ErrClosed) && appserver.OutcomeOf(err) == appserver.NotSent {
		return model.Result{}
	}
	o.doubted = thread.conn
	return o.wrote(e, err)
}
