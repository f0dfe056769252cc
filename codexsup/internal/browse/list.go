package browse

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

const (
	defaultRows = 50
	maxHosts    = 500
)

// List serves the Supervisor's method of that name.
func (s *Browser) List(ctx context.Context, q api.Query) iter.Seq2[api.Host, error] {
	return func(yield func(api.Host, error) bool) {
		pages, err := s.planList(ctx, q)
		if err != nil {
			yield(api.Host{}, err)
			return
		}
		if len(pages) == 1 {
			yield(pages[0](ctx))
			return
		}
		sources := make([]syncx.Source[api.Host], len(pages))
		for i, page := range pages {
			sources[i] = func(ctx context.Context, emit func(api.Host)) error {
				host, err := page(ctx)
				if err == nil {
					emit(host)
				}
				return err
			}
		}
		syncx.Merge(ctx, sources)(yield)
	}
}

// hostPage gets one host's page.
type hostPage func(context.Context) (api.Host, error)

func (s *Browser) planList(ctx context.Context, q api.Query) ([]hostPage, error) {
	a, err := s.openQuery(&q)
	if err != nil {
		return nil, err
	}
	var pages []hostPage
	for _, host := range a.Hosts {
		if !covers(q, host.ID) {
			continue
		}
		after, err := catalog.ParseCursor(q.Cursors[host.ID])
		if err != nil {
			return nil, explain.Native(err, "")
		}
		query := catalog.Query{Filter: catalog.NewFilter(q.Search, q.Cwd), After: after, Limit: q.Limit, Listing: listingOf(ctx, host.ID), Count: q.Count}
		query.Untitled = q.Untitled
		pages = append(pages, func(ctx context.Context) (api.Host, error) { return s.listLocal(ctx, a, host, query, q.Openings) })
	}
	for _, node := range s.Nodes.Hosts() {
		if covers(q, api.NodeHostPrefix+node.ID) {
			pages = append(pages, func(ctx context.Context) (api.Host, error) { return s.listNode(ctx, a, node, q) })
		}
	}
	if len(pages) > maxHosts {
		return nil, api.ErrTooLarge.Errorf("there are %d hosts, and a list has at most %d; name those to list", len(pages), maxHosts)
	}
	return pages, nil
}

// openQuery checks a query and fills in its Limit.
func (s *Browser) openQuery(q *api.Query) (*homes.Agent, error) {
	a, err := s.Targets.OpenCatalog(q.Agent)
	switch {
	case err != nil:
		return nil, err
	case q.Limit < 0 || q.Limit > api.MaxPageRows:
		return nil, api.ErrInvalidArgument.Errorf("the limit is %d, and must be from 1 to %d; follow the cursor for more", q.Limit, api.MaxPageRows)
	case len(q.HostIDs) > maxHosts || len(q.Cursors) > maxHosts:
		return nil, api.ErrInvalidArgument.Errorf("a list can name at most %d hosts", maxHosts)
	case len(q.Cwd) > target.MaxQueryText:
		return nil, api.ErrInvalidArgument.Errorf("the folder's name is over %d bytes", target.MaxQueryText)
	}
	for _, cursor := range q.Cursors {
		if len(cursor) > target.MaxQueryText {
			return nil, explain.BadCursor()
		}
	}
	q.Limit = cmp.Or(q.Limit, defaultRows)
	return a, nil
}

func covers(q api.Query, hostID string) bool {
	return len(q.HostIDs) == 0 || slices.Contains(q.HostIDs, hostID)
}

func (s *Browser) listLocal(ctx context.Context, a *homes.Agent, local homes.Host, q catalog.Query, openings bool) (api.Host, error) {
	m, err := s.marks(ctx)
	if err != nil {
		return api.Host{}, err
	}
	host := api.Host{HostID: local.ID, Label: local.Label, Kind: "gateway"}
	q.Hidden = m.made[local.HomeID]
	page, err := local.Catalog.Page(ctx, q, s.Homes.Opts.Resident)
	if err != nil {
		failed := explain.Native(err, "")
		if errors.Is(failed, api.ErrInvalidArgument) || errors.Is(ctx.Err(), context.Canceled) {
			return api.Host{}, failed
		}
		s.Life.Log.Warn("cannot list a Codex home", "host", local.ID, "cause", err)
		host.Sessions, host.Error = []api.Session{}, &api.HostError{Code: "APP_SERVER_UNAVAILABLE", Message: failed.Message, Reason: failed.Code}
		return host, nil
	}
	host.Connected, host.NextCursor, host.Total = true, page.Next.String(), page.Total
	host.Sessions = make([]api.Session, len(page.Rows))
	view := s.rowView(a, local.Home, m)
	for i, row := range page.Rows {
		view.project(row, &host.Sessions[i])
	}
	if openings {
		lines, err := local.Catalog.Pager.Openings(ctx, page.Rows)
		if err != nil && ctx.Err() == nil {
			s.Life.Log.Warn("cannot read a thread's opening", "host", local.ID, "cause", err)
		}
		for i, line := range lines {
			host.Sessions[i].Opening = line
		}
	}
	return host, nil
}

func (s *Browser) listNode(ctx context.Context, a *homes.Agent, node api.Node, q api.Query) (api.Host, error) {
	host := s.Nodes.List(ctx, a.Name, node, q)
	if q.Untitled {
		host.Sessions = slices.DeleteFunc(host.Sessions, func(row api.Session) bool { return row.Name != "" })
	}
	if q.Openings {
		s.addNodeOpenings(ctx, node.ID, host.Sessions)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return api.Host{}, api.AsError(ctx.Err())
	}
	m, err := s.marks(ctx)
	if err != nil {
		return api.Host{}, err
	}
	for i := range host.Sessions {
		host.Sessions[i].SessionKey = m.chats[model.Place{Host: host.HostID, Thread: host.Sessions[i].ThreadID}].keys[a.Name]
	}
	return host, nil
}

// Browser reads the catalog for one caller.
type Browser struct {
	Life    *life.Life
	Store   *records.Store
	Homes   *homes.Registry
	Nodes   *fleet.Nodes
	Targets *target.Locator
	Listing *Listing
	Caller  api.Caller
}
