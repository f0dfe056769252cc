package agenttools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/internal/toolinput"
	"github.com/codexsup/go-sdk/model"
)

const defaultStoredSessions = 200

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

func (r *toolRun) listSessions(in toolinput.SessionsList) (any, error) {
	limit, err := countInput("max_stored_sessions", in.MaxStored, defaultStoredSessions, toolinput.MaxStoredSessions)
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
func (r *toolRun) onSession(in toolinput.Session, act func(*visit, found) (any, error)) (any, error) {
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
		return nil, api.ErrInvalidArgument.Errorf("the endpoints %q and %q both know thread %s; choose one with endpoint_id", best[0].endpoint.ID, best[1].endpoint.ID, id)
	}
	for _, a := range all {
		if !errors.Is(a.err, api.ErrNotFound) {
			return nil, a.err.While("endpoint %s", a.endpoint.ID)
		}
	}
	return nil, explain.Refusal(model.NoThread, id)
}

func (r *toolRun) readSession(in toolinput.SessionRead) (any, error) {
	r.raw = true
	return r.onSession(in.Session, func(v *visit, thread found) (any, error) {
		reply, err := v.read(thread, in.IncludeTurns)
		return struct {
			Summary  string      `json:"summary"`
			Response threadReply `json:"response"`
		}{"codex session: " + thread.ID, reply}, err
	})
}
