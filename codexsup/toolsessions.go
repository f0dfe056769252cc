package codexsup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/redact"
	"github.com/codexsup/go-sdk/model"
)

const (
	defaultStoredSessions = 200
	// endpointWait lets the others' answers out before an MCP client's usual minute is up.
	endpointWait = 45 * time.Second
)

// calling returns the Chat that makes the call, which is zero if none does, and its agent.
func (r *toolRun) calling() (chat store.Chat, a *agent, err error) {
	if r.req.ChatKey != "" {
		if chat, err = r.s.readChat(r.ctx, r.req.ChatKey); err != nil {
			return chat, nil, err
		}
	}
	a, err = r.s.setup.Load().agent(chat.Agent)
	return chat, a, err
}

// answer is what one endpoint gave.
type answer[T any] struct {
	endpoint *endpoint
	// visit is nil if the endpoint could not be reached.
	visit *visit
	value T
	err   *Error
}

type answers[T any] []answer[T]

func (all answers[T]) leave() {
	for _, a := range all {
		if a.visit != nil {
			a.visit.leave()
		}
	}
}

// askEndpoints asks all the endpoints at once, or only the one named.
func askEndpoints[T any](r *toolRun, only string, ask func(context.Context, *visit) (T, error)) (answers[T], error) {
	_, a, err := r.calling()
	if err != nil {
		return nil, err
	}
	setup := r.s.setup.Load()
	var all answers[T]
	var ids []string
	for _, e := range setup.endpointsOf(a) {
		if ids = append(ids, e.ID); only == "" || only == e.ID {
			all = append(all, answer[T]{endpoint: e})
		}
	}
	if len(all) == 0 {
		return nil, ErrNotFound.Errorf("there is no endpoint %.80q; the endpoints are %q", only, ids)
	}
	ctx, cancel := context.WithTimeout(r.ctx, cmp.Or(setup.AppServer.RequestTimeout, endpointWait))
	defer cancel()
	var asking sync.WaitGroup
	for i := range all {
		asking.Go(func() {
			one := &all[i]
			var err error
			if one.visit, err = r.visit(ctx, one.endpoint); err == nil {
				one.value, err = ask(ctx, one.visit)
			}
			if err != nil {
				one.err = nativeError(err, "")
				r.s.opts.Logger.Debug("an endpoint failed", "endpoint", one.endpoint.ID, "error", err)
			}
		})
	}
	asking.Wait()
	return all, nil
}

type endpointHealth struct {
	EndpointID string `json:"endpointId"`
	OK         bool   `json:"ok"`
	Detail     string `json:"detail,omitzero"`
}

func (a answer[T]) health() endpointHealth {
	if a.err != nil {
		return endpointHealth{EndpointID: a.endpoint.ID, Detail: a.err.Message}
	}
	return endpointHealth{EndpointID: a.endpoint.ID, OK: true}
}

func (r *toolRun) probe(struct{}) (any, error) {
	all, err := askEndpoints(r, "", func(ctx context.Context, v *visit) (none struct{}, err error) {
		if err = v.ready(); err == nil {
			err = v.reader.Call(ctx, "thread/loaded/list", map[string]int{"limit": 1}, nil)
		}
		return none, err
	})
	defer all.leave()
	type shown struct {
		ID        string `json:"id"`
		Transport string `json:"transport"`
		Label     string `json:"label,omitzero"`
		URL       string `json:"url,omitzero"`
	}
	var result struct {
		Summary   string           `json:"summary"`
		Endpoints []shown          `json:"endpoints"`
		Health    []endpointHealth `json:"health"`
	}
	healthy := 0
	for _, a := range all {
		e := shown{ID: a.endpoint.ID, Transport: "stdio-proxy", Label: a.endpoint.Label}
		if a.endpoint.URL != "" {
			e.Transport, e.URL = "websocket", redact.URL(a.endpoint.URL)
		}
		if a.err == nil {
			healthy++
		}
		result.Endpoints, result.Health = append(result.Endpoints, e), append(result.Health, a.health())
	}
	result.Summary = fmt.Sprintf("codex endpoints: %d/%d ok", healthy, len(all))
	return result, err
}

type toolSession struct {
	EndpointID string           `json:"endpointId"`
	ThreadID   string           `json:"threadId"`
	Status     string           `json:"status"`
	SessionID  string           `json:"sessionId,omitzero"`
	Cwd        string           `json:"cwd,omitzero"`
	Preview    string           `json:"preview,omitzero"`
	Name       string           `json:"name,omitzero"`
	Source     appserver.Source `json:"source,omitzero"`
	UpdatedAt  int64            `json:"updatedAt,omitzero"`
	// HumanAttached is OpenClaw's word for loaded.
	HumanAttached bool `json:"humanAttached,omitzero"`
}

func (r *toolRun) listSessions(in SessionsListInput) (any, error) {
	limit, err := countInput("max_stored_sessions", in.MaxStored, defaultStoredSessions, MaxStoredSessions)
	if err != nil {
		return nil, err
	}
	r.raw = r.settings().AllowRawTranscripts
	all, err := askEndpoints(r, "", func(ctx context.Context, v *visit) ([]appserver.Thread, error) {
		loaded, err := v.loaded(ctx)
		if err != nil || !in.IncludeStored {
			return loaded, err
		}
		stored, err := v.stored(ctx, limit, loaded)
		return append(loaded, stored...), err
	})
	defer all.leave()
	var result struct {
		Summary  string           `json:"summary"`
		Sessions []toolSession    `json:"sessions"`
		Errors   []endpointHealth `json:"errors"`
	}
	for _, a := range all {
		if a.err != nil {
			result.Errors = append(result.Errors, a.health())
			continue
		}
		for _, thread := range a.value {
			t := r.show(thread)
			session := toolSession{
				EndpointID: a.endpoint.ID, ThreadID: t.ID, Status: t.Status.Type, SessionID: t.SessionID, Cwd: t.Cwd, Preview: t.Preview,
				Source: t.Source, UpdatedAt: t.UpdatedAt, HumanAttached: t.Status.Type != appserver.StatusNotLoaded,
			}
			if r.raw {
				session.Name = t.Name
			}
			result.Sessions = append(result.Sessions, session)
		}
	}
	result.Summary = fmt.Sprint("codex sessions: ", len(result.Sessions))
	return result, err
}

// onSession finds the one endpoint that has the thread loaded, or else the one
// that knows it, and acts there.
func (r *toolRun) onSession(in SessionInput, act func(*visit, found) (any, error)) (any, error) {
	id, err := threadInput(in.ThreadID)
	if err = cmp.Or(r.allowed(), err); err != nil {
		return nil, err
	}
	all, err := askEndpoints(r, in.EndpointID, func(ctx context.Context, v *visit) (found, error) { return v.find(ctx, id) })
	defer all.leave()
	if err = cmp.Or(err, r.allowed()); err != nil {
		return nil, err
	}
	best := slices.DeleteFunc(slices.Clone(all), func(a answer[found]) bool { return a.err != nil })
	if slices.ContainsFunc(best, func(a answer[found]) bool { return a.value.on != nil }) {
		best = slices.DeleteFunc(best, func(a answer[found]) bool { return a.value.on == nil })
	}
	switch {
	case len(best) == 1:
		return act(best[0].visit, best[0].value)
	case len(best) > 1:
		return nil, ErrInvalidArgument.Errorf("the endpoints %q and %q both know thread %s; choose one with endpoint_id", best[0].endpoint.ID, best[1].endpoint.ID, id)
	}
	for _, a := range all {
		if !errors.Is(a.err, ErrNotFound) {
			return nil, a.err.with("endpoint %s", a.endpoint.ID)
		}
	}
	return nil, refusal(model.NoThread, id)
}

func (r *toolRun) readSession(in SessionReadInput) (any, error) {
	r.raw = true
	return r.onSession(in.SessionInput, func(v *visit, thread found) (any, error) {
		reply, err := v.read(thread, in.IncludeTurns)
		return struct {
			Summary  string      `json:"summary"`
			Response threadReply `json:"response"`
		}{"codex session: " + thread.ID, reply}, err
	})
}

type turnReport struct {
	Summary string `json:"summary"`
	Result  struct {
		EndpointID string `json:"endpointId"`
		ThreadID   string `json:"threadId"`
		Mode       string `json:"mode,omitzero"`
		TurnID     string `json:"turnId"`
	} `json:"result"`
}

// onTurn writes to the turn that a thread is running. It never loads a thread or starts a turn.
func (r *toolRun) onTurn(in SessionInput, done, mode string, write func(thread found, turn string, fence appserver.Fence) error) (any, error) {
	return r.onSession(in, func(v *visit, thread found) (any, error) {
		turn, err := v.activeTurn(thread)
		if err != nil {
			return nil, err
		}
		if err := write(thread, turn, v.fence(thread.on)); err != nil {
			return nil, writeError(err, thread.ID)
		}
		report := turnReport{Summary: fmt.Sprintf("codex %s: %s", done, turn)}
		report.Result.EndpointID, report.Result.ThreadID, report.Result.Mode, report.Result.TurnID = v.endpoint.ID, thread.ID, mode, turn
		return report, nil
	})
}

func (r *toolRun) steerSession(in SessionSendInput) (any, error) {
	r.write = true
	message := Input{Text: in.Text}
	switch err := cmp.Or(r.allowed(), r.s.checkInput(&message)); {
	case err != nil:
		return nil, err
	case in.Mode == "start":
		return nil, ErrIneligible.Errorf("this tool never starts a turn; steer a running one, or carry on from an idle thread with `codexsup continue`")
	case in.Mode != "" && in.Mode != "auto" && in.Mode != "steer":
		return nil, ErrInvalidArgument.Errorf(`mode %.80q is neither "auto" nor "steer"`, in.Mode)
	}
	return r.onTurn(in.SessionInput, "steer", "steer", func(thread found, turn string, fence appserver.Fence) error {
		return thread.on.SteerTurn(r.s.life, fence, thread.ID, turn, message.Text, "")
	})
}

func (r *toolRun) interruptSession(in SessionInterruptInput) (any, error) {
	r.write = true
	return r.onTurn(in.SessionInput, "interrupted", "", func(thread found, turn string, fence appserver.Fence) error {
		if in.TurnID != "" && in.TurnID != turn {
			return ErrIneligible.Errorf("thread %s is running turn %s, not %.80q; nothing was interrupted", thread.ID, turn, in.TurnID)
		}
		return thread.on.InterruptTurn(r.s.life, fence, thread.ID, turn)
	})
}
