package agenttools

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/redact"
)

// endpointWait lets the others' answers out before an MCP client's usual minute is up.
const endpointWait = 45 * time.Second

// answer is what one endpoint gave.
type answer[T any] struct {
	endpoint *homes.Endpoint
	// visit is nil if the endpoint could not be reached.
	visit *visit
	value T
	err   *api.Error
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
	setup := r.s.Homes.Current()
	var all answers[T]
	var ids []string
	for _, e := range setup.EndpointsOf(a) {
		if ids = append(ids, e.ID); only == "" || only == e.ID {
			all = append(all, answer[T]{endpoint: e})
		}
	}
	if len(all) == 0 {
		return nil, api.ErrNotFound.Errorf("there is no endpoint %.80q; the endpoints are %q", only, ids)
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
				one.err = explain.Native(err, "")
				r.s.Life.Log.Debug("an endpoint failed", "endpoint", one.endpoint.ID, "error", err)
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
