package driver

import (
	"context"
	"errors"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Follower gives a thread's turns from one on, as its rollout has them.
type Follower func(ctx context.Context, ref api.Ref, turnID string) iter.Seq2[api.Event, error]

// Join serves the Supervisor's method of that name.
func (s *Driver) Join(ctx context.Context, ref api.Ref, turnID string, follow Follower) (api.JoinedTurn, error) {
	t, err := s.mayJoin(ref)
	if err == nil {
		t, err = s.Targets.Complete(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	if ref.ThreadID = t.Thread; t.Home == nil {
		return s.joinOnNode(ref).Open(ctx, turnID)
	}
	turn := &joinedTurn{s: s, ref: ref, id: turnID, follow: follow}
	if turnID == "" {
		o, err := turn.run(ctx, model.Join, func(o *operation) { o.Req.DryRun = true })
		if err != nil {
			return nil, err
		}
		turn.id = o.Verdict.Subject
	}
	return turn, nil
}

// mayJoin is the gate before each use of a joined turn.
func (s *Driver) mayJoin(ref api.Ref) (target.Target, error) {
	if err := s.Caller.Require(api.ScopeAdmin); err != nil {
		return target.Target{}, err
	}
	t, err := s.Targets.Locate(ref)
	if err != nil {
		return t, err
	}
	switch reason := model.MayJoin(s.OnThread(context.Background(), model.Join, t).Req); {
	case reason == model.Sandboxed:
		return t, api.ErrForbidden.Errorf("this agent is sandboxed, and another client's turn runs outside that sandbox; join it as another agent")
	case reason != "":
		return t, explain.Refusal(reason, t.Thread)
	case t.Home != nil && s.Homes.Current().DaemonDisabled:
		return t, api.ErrForbidden.Errorf("the use of Codex's daemon is switched off, so its turns cannot be joined; set daemon.enabled to true")
	}
	return t, nil
}

var errListenerLeft = errors.New("the reader has left")

// joinOnNode has the node run each operation, under its own machine and its own consent.
func (s *Driver) joinOnNode(ref api.Ref) relay.Joined {
	ask := func(ctx context.Context, call nodecmd.JoinCall, each func(api.Event) error) (nodecmd.JoinReply, error) {
		t, err := s.mayJoin(ref)
		if err != nil {
			return nodecmd.JoinReply{}, err
		}
		reply, err := fleet.Stream(ctx, s.Nodes, t.NodeID, nodecmd.Join, nodecmd.JoinParams{ThreadID: ref.ThreadID, JoinCall: call}, nil, each)
		if errors.Is(err, api.ErrUncertain) && call.Action != nodecmd.JoinAnswer && call.Action != nodecmd.JoinInterrupt {
			err = api.ErrUnavailable.Errorf("the node stopped answering; the turn is untouched, so join it again").Because(errors.Unwrap(err))
		}
		return reply, err
	}
	return relay.Joined{
		Life: s.Life.Open,
		Call: func(ctx context.Context, call nodecmd.JoinCall) (nodecmd.JoinReply, error) {
			ctx, cancel := context.WithTimeout(ctx, fleet.ReadTimeout)
			defer cancel()
			return ask(ctx, call, nil)
		},
		Stream: func(ctx context.Context, call nodecmd.JoinCall, _ func()) iter.Seq2[api.Event, error] {
			return func(yield func(api.Event, error) bool) {
				_, err := ask(ctx, call, func(event api.Event) error {
					_, err := s.mayJoin(ref)
					if err == nil && !yield(event, nil) {
						return errListenerLeft
					}
					return err
				})
				if err != nil && !errors.Is(err, errListenerLeft) {
					yield(api.Event{}, err)
				}
			}
		},
	}
}

// joinedTurn is a turn of a local daemon. Each use is an operation of its own.
type joinedTurn struct {
	s      *Driver
	ref    api.Ref
	id     string
	follow Follower
}

func (j *joinedTurn) ID() string { return j.id }

// run returns no operation if it began none.
func (j *joinedTurn) run(ctx context.Context, verb model.Verb, prepare func(*operation)) (*operation, error) {
	t, err := j.s.mayJoin(j.ref)
	if err != nil {
		return nil, err
	}
	o := j.s.OnThread(ctx, verb, t)
	o.Req.Turn, o.visit = j.id, newVisit(o)
	defer o.visit.leave()
	prepare(o)
	err = o.Run()
	switch thread := api.ShortID(t.Thread); o.Verdict.Reason {
	case model.NoTurn:
		err = api.ErrNotFound.Errorf("thread %s runs no such turn now; it may have ended", thread)
	case model.DescendantActive:
		err = api.ErrUnavailable.Errorf("a thread that %s has spawned is only just starting, and cannot be stopped yet; try again", thread)
	case model.HeldElsewhere:
		held := api.ErrHeldElsewhere.Errorf("thread %s is open in a Codex that does not use the shared daemon, so only that one can answer or stop it", thread)
		held.HeldBy, err = o.holder, held
	}
	return o, err
}

// over reports whether the operation found that the turn has ended.
func over(o *operation) bool { return o != nil && o.Verdict.Reason == model.NoTurn }

func (j *joinedTurn) Requests(ctx context.Context) ([]api.Request, error) {
	o, err := j.run(ctx, model.Join, func(*operation) {})
	if err != nil && !over(o) {
		return nil, err
	}
	requests := []api.Request{}
	for _, waiting := range o.visit.waiting {
		requests = append(requests, waiting.Request)
	}
	return requests, nil
}

func (j *joinedTurn) Answer(ctx context.Context, requestID string, answer api.Answer) error {
	_, err := j.Submit(ctx, requestID, answer)
	return err
}

func (j *joinedTurn) Submit(ctx context.Context, requestID string, answer api.Answer) (bool, error) {
	if err := turns.CheckAnswer(answer); err != nil {
		return false, err
	}
	o, err := j.run(ctx, model.Answer, func(o *operation) { o.Req.Message, o.visit.answer = requestID, answer })
	if over(o) {
		return false, turns.NoRequest(requestID)
	}
	return err == nil && !o.Verdict.Unconfirmed, err
}

func (j *joinedTurn) Interrupt(ctx context.Context) error {
	if o, err := j.run(ctx, model.Halt, func(*operation) {}); !over(o) {
		return err
	}
	return nil
}

func (j *joinedTurn) Wait(ctx context.Context) (api.Result, error) { return api.Finish(j.Events(ctx)) }

func (j *joinedTurn) Events(ctx context.Context) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		var begun, left bool
		o, err := j.run(ctx, model.Join, func(o *operation) {
			o.visit.listener = func(event api.Event) bool {
				event.TurnID, begun = j.id, true
				left = left || !yield(event, nil) || event.Type == api.EventDone
				return !left
			}
		})
		if left {
			return
		}
		if err != nil && !over(o) && (o == nil || !o.visit.lost) {
			yield(api.Event{}, err)
			return
		}
		// The daemon has no more to say, but the thread has how the turn ended.
		for event, err := range j.follow(ctx, j.ref, j.id) {
			if event.Type == api.EventReverted {
				err = api.ErrNotFound.Errorf("thread %s has no turn %.80q", api.ShortID(j.ref.ThreadID), j.id)
			}
			if err != nil {
				yield(api.Event{}, err)
				return
			}
			if last := event.Type == api.EventDone; (last || !begun) && !yield(event, nil) || last {
				return
			}
		}
		yield(api.Event{}, api.AsError(ctx.Err()))
	}
}
