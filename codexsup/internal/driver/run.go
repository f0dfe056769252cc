package driver

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// run is the turn of an operation.
type run struct {
	*turns.Live
	// venue is set once the turn has been asked for.
	venue venue
	// native is the turn's id in the Chat's log, once that is known.
	native string
	// ended is how the turn ended, if the operation saw or read that.
	ended *turns.Ending
	// stop is the wish that the next interrupt serves.
	stop *turns.Wish
	// shared has native for the goroutine that shares the turn, once there is one.
	shared *atomic.Pointer[string]
}

// venue is where a turn runs: in a local Codex, or on a node.
type venue interface {
	// await passes events on until ctx ends or there is something new. If that is
	// for the model, it returns it. Nothing follows an end or a failure.
	await(ctx context.Context) (news model.Result, ok bool)
	// announced reports whether the turn can be stopped and steered yet.
	announced() bool
	interrupt(model.Effect) model.Result
	steer(model.Effect, api.Input) model.Result
}

func (r *run) sent() bool    { return r != nil && r.venue != nil }
func (r *run) started() bool { return r != nil && r.Live != nil && r.HasStarted() }

// awaitTurn gives the wishes of others before the turn's own news, so that none
// is left over at its end.
func (o *operation) awaitTurn(e model.Effect) model.Result {
	if o.Req.Verb == model.Adopt && !o.run.sent() {
		o.adoptOnNode()
	} else if !o.run.sent() {
		o.attendTo(e.Thread)
	}
	o.ctx = o.s.Life.Alive
	o.share()
	for {
		wish, ctx := o.run.Listen(o.run.venue.announced())
		if wish != nil {
			if wish.News == model.Stopped || wish.News == model.Closing {
				o.run.stop = wish
			}
			return model.Result{News: wish.News, Content: wish}
		}
		if news, ok := o.run.venue.await(ctx); ok {
			return news
		}
		o.run.noteNative()
		if err := o.s.Life.Alive.Err(); err != nil {
			return model.Result{Outcome: model.Uncertain, Err: life.Closed()}
		}
	}
}

// end notes how the turn ended, and returns that as news.
func (o *operation) end(status api.Status, failure string) model.Result {
	end := &turns.Ending{Result: api.Result{Status: status}, Failure: o.scrub(failure)}
	if status == api.Interrupted {
		end.Cause = o.run.Cause()
	}
	if strings.Contains(failure, "encrypted") && o.Req.Verb == model.Send {
		o.run.Notice(explain.RejectedHistory)
	}
	o.run.ended = end
	rows := o.run.rows()
	end.Text = turns.AnswerIn(rows)
	return model.Result{Marker: o.run.native, Arrived: clientIDs(rows), Completed: status == api.Completed, Content: o.run}
}

// rows are the turn's messages as its own events gave them.
func (r *run) rows() []store.Message {
	progress := r.Progress()
	return withPlan(r.ended.Rows(r.native, progress.Steps), progress.Plan)
}

func withPlan(rows []store.Message, plan *appserver.Plan) []store.Message {
	if len(rows) > 0 {
		rows[0].Plan = plan
	}
	return rows
}

func clientIDs(rows []store.Message) (ids []string) {
	for _, m := range rows {
		if m.Send != "" {
			ids = append(ids, m.Send)
		}
	}
	return ids
}

// sendReply does not use the answerer's context: the request is taken, so the
// reply must go.
func (o *operation) sendReply(e model.Effect) model.Result {
	wish := e.Content.(*turns.Wish)
	err := wish.Reply(o.s.Life.Alive)
	if err == nil || errors.As(err, new(*api.Error)) {
		wish.Finish(err)
		return failure(err)
	}
	result := o.wrote(e, err)
	wish.Finish(result.Err)
	return result
}

func (o *operation) steer(e model.Effect) model.Result {
	if e.Turn != "" {
		return o.wrote(e, o.Lease.SteerTurn(o.s.Life.Alive, o.fence(e), e.Thread, e.Turn, o.Input.Text, ""))
	}
	if wish, unstored := e.Content.(*turns.Wish); unstored {
		result := o.run.venue.steer(e, wish.Steer)
		wish.Finish(result.Err)
		return result
	}
	var in api.Input
	err := o.s.Store.View(o.ctx, func(r store.Reader) (err error) {
		in, err = records.InputOf(r, o.Req.Key, e.Send)
		return err
	})
	if err != nil {
		return notSent(explain.Store(err))
	}
	// Its sender may have been revoked since it was stored.
	if err := o.s.Turns.Sender(o.Req.Key, model.Waiting{Send: e.Send}).Require(api.ScopeWrite); err != nil {
		return notSent(err)
	}
	return o.run.venue.steer(e, in)
}

func (o *operation) interrupt(e model.Effect) model.Result {
	switch {
	case e.Fenced:
		return o.wrote(e, o.Lease.InterruptTurn(o.s.Life.Alive, o.fence(e), e.Thread, e.Turn))
	case e.Turn != "":
		return o.leaveTurn(e)
	}
	result := o.run.venue.interrupt(e)
	o.run.stop.Finish(result.Err)
	return result
}

func (o *operation) readGoal(e model.Effect) model.Result {
	goal, err := o.Lease.ReadGoal(o.s.Life.Alive, e.Thread)
	if err != nil {
		return misread(e, err)
	}
	return model.Result{Found: goal.Status == appserver.GoalActive}
}

func (o *operation) pauseGoal(e model.Effect) model.Result {
	result := o.wrote(e, o.Lease.PauseGoal(o.s.Life.Alive, o.fence(e), e.Thread))
	switch {
	case o.run == nil:
		o.pausedGoal = result.Err == nil
	case result.Err == nil:
		o.run.Notice("The thread's goal is paused, so Codex starts no more turns for it.")
	default:
		o.run.Notice("The thread's goal could not be paused, so Codex may start another turn for it.")
	}
	return result
}

// PausedGoal reports whether a Stop found a goal to pause.
func (o *operation) PausedGoal() bool { return o.pausedGoal }
