package agenttools

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/toolinput"
	"github.com/codexsup/go-sdk/model"
)

// maxLoaded stops a list that a faulty App Server would never end.
const maxLoaded = 10_000

// visit is one tool call's use of one endpoint. It subscribes to nothing, so
// no request for approval comes its way.
type visit struct {
	*toolRun
	endpoint *homes.Endpoint
	// reader serves all that is stored.
	reader *appserver.Lease
	// live are the connections on which a thread can be loaded. For a private
	// Codex that is the runner, and none unless a Chat has a thread there.
	live []*appserver.Lease
}

func (r *toolRun) visit(ctx context.Context, e *homes.Endpoint) (*visit, error) {
	if err := r.allowed(); err != nil {
		return nil, err
	}
	v := &visit{toolRun: r, endpoint: e}
	var err error
	switch {
	case e.Home != nil:
		v.reader, err = e.Home.Read(ctx)
	case e.AuthTokenEnv != "" && os.Getenv(e.AuthTokenEnv) == "":
		err = api.ErrUnavailable.Errorf("the variable %s, which should hold the endpoint's token, is not set", e.AuthTokenEnv)
	default:
		v.reader, err = e.Client.Acquire(ctx)
	}
	if err != nil {
		return nil, explain.Native(err, "")
	}
	r.hide(v.reader.Info().CodexHome)
	v.live = []*appserver.Lease{v.reader}
	if e.Home != nil && !e.Home.Shared() {
		v.live = r.s.Driver.Loaded.Connections(e.Home.HomeID)
	}
	return v, nil
}

func (v *visit) leave() {
	v.reader.Release()
	for _, lease := range v.live {
		lease.Release()
	}
}

// ready comes before each native read, and is part of each write's fence.
func (v *visit) ready() error {
	if err := v.allowed(); err != nil {
		return api.AsError(err)
	}
	if !v.s.Homes.Current().Has(v.endpoint) {
		return explain.Superseded()
	}
	return nil
}

// gatedRead makes one native read if the gates are still open.
func gatedRead[P, R any](ctx context.Context, v *visit, read func(context.Context, P) (R, error), params P) (result R, err error) {
	if err := v.ready(); err != nil {
		return result, err
	}
	return read(ctx, params)
}

// found is a thread, and the connection that has it loaded if one has.
type found struct {
	appserver.Thread
	on *appserver.Lease
}

func (v *visit) find(ctx context.Context, id string) (found, error) {
	for _, lease := range v.live {
		thread, err := gatedRead(ctx, v, lease.ReadThread, id)
		switch {
		case err != nil:
			return found{}, explain.Native(err, id)
		case thread.Status.Type != appserver.StatusNotLoaded:
			return found{thread, lease}, nil
		}
	}
	thread, err := gatedRead(ctx, v, v.reader.ReadThread, id)
	switch {
	case err != nil:
		return found{}, explain.Native(err, id)
	case v.endpoint.Home != nil && v.endpoint.Home.RolloutGone(thread):
		return found{}, explain.Refusal(model.NoThread, id)
	}
	return found{Thread: thread}, nil
}

// loaded reads each thread that the endpoint has loaded.
func (v *visit) loaded(ctx context.Context) (threads []appserver.Thread, err error) {
	for _, lease := range v.live {
		if err := v.ready(); err != nil {
			return nil, err
		}
		count := 0
		for id, err := range lease.LoadedThreads(ctx) {
			if count++; count > maxLoaded {
				err = api.ErrTooLarge.Errorf("the endpoint reports more than %d loaded threads", maxLoaded)
			}
			if err != nil {
				return nil, err
			}
			thread, err := gatedRead(ctx, v, lease.ReadThread, id)
			switch {
			case errors.Is(err, appserver.ErrNoThread): // unloaded since, and never stored
			case err != nil:
				return nil, err
			case thread.Status.Type != appserver.StatusNotLoaded:
				threads = append(threads, thread)
			}
		}
	}
	return threads, nil
}

// otherSources are the kinds that Codex's default list leaves out. One list
// cannot have both, because naming any kind loses the custom sources.
var otherSources = []string{"exec", "appServer", "subAgent", "subAgentReview", "subAgentCompact", "subAgentThreadSpawn", "subAgentOther", "unknown"}

// stored returns the newest threads of Codex's index, apart from the known ones.
func (v *visit) stored(ctx context.Context, limit int, known []appserver.Thread) (threads []appserver.Thread, err error) {
	seen := map[string]bool{}
	for _, thread := range known {
		seen[thread.ID] = true
	}
	for _, kinds := range [][]string{nil, otherSources} {
		params := appserver.ListParams{Limit: min(limit, toolinput.MaxThreadsPage), StateDBOnly: true, SourceKinds: kinds, KeepPreview: v.raw}
		for enough, cursors := len(threads)+limit, map[string]bool{}; len(threads) < enough; {
			if cursors[params.Cursor] || len(cursors) == maxListPages {
				return nil, api.ErrUnavailable.Errorf("the endpoint's list of threads does not end")
			}
			cursors[params.Cursor] = true
			page, err := gatedRead(ctx, v, v.reader.ListThreads, params)
			if err != nil {
				return nil, err
			}
			for _, thread := range page.Threads {
				if !seen[thread.ID] {
					thread.Preview = v.clean(thread.Preview, maxPreview)
					threads, seen[thread.ID] = append(threads, thread), true
				}
			}
			if params.Cursor = page.NextCursor; params.Cursor == "" {
				break
			}
		}
	}
	slices.SortStableFunc(threads, func(a, b appserver.Thread) int { return cmp.Compare(b.RecencyAt, a.RecencyAt) })
	return threads[:min(len(threads), limit)], nil
}

const maxListPages = 100
