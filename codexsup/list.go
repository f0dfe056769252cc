package codexsup

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/model"
)

const (
	defaultRows = 50
	maxHosts    = 500
	// maxQueryText bounds a cursor and a folder, in bytes.
	maxQueryText = 4096
)

// List gives one page of each host's catalog, as each host settles;
// [CompareHosts] puts them in order. A host's failure is that host's Error.
// The sequence's own error is about the call, and ends it.
//
// It is passive: it loads no thread and answers no request. The threads that
// were made for Chats are left out. Without [Options.Resident], a search may
// give a short page with a cursor to go on from.
func (s *Supervisor) List(ctx context.Context, q Query) iter.Seq2[Host, error] {
	return func(yield func(Host, error) bool) {
		pages, err := s.planList(q)
		if err != nil {
			yield(Host{}, err)
			return
		}
		if len(pages) == 1 {
			yield(pages[0](ctx))
			return
		}

		type settled struct {
			host Host
			err  error
		}
		results := make(chan settled, len(pages))
		var listing sync.WaitGroup
		defer listing.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		for _, page := range pages {
			listing.Go(func() {
				host, err := page(ctx)
				results <- settled{host, err}
			})
		}
		for range pages {
			if r := <-results; !yield(r.host, r.err) || r.err != nil {
				return
			}
		}
	}
}

// hostPage gets one host's page.
type hostPage func(context.Context) (Host, error)

func (s *Supervisor) planList(q Query) ([]hostPage, error) {
	a, err := s.openQuery(&q)
	if err != nil {
		return nil, err
	}
	var pages []hostPage
	for _, host := range a.hosts {
		if !q.covers(host.id) {
			continue
		}
		after, err := catalog.ParseCursor(q.Cursors[host.id])
		if err != nil {
			return nil, nativeError(err, "")
		}
		query := catalog.Query{Filter: catalog.NewFilter(q.Search, q.Cwd), After: after, Limit: q.Limit, Listing: q.listings[host.id]}
		pages = append(pages, func(ctx context.Context) (Host, error) { return s.listLocal(ctx, a, host, query, q.Openings) })
	}
	for _, node := range s.nodeHosts() {
		if q.covers(NodeHostPrefix + node.ID) {
			pages = append(pages, func(ctx context.Context) (Host, error) { return s.listNode(ctx, a, node, q) })
		}
	}
	if len(pages) > maxHosts {
		return nil, ErrTooLarge.Errorf("there are %d hosts, and a list has at most %d; name those to list", len(pages), maxHosts)
	}
	return pages, nil
}

// openQuery checks a query and fills in its Limit.
func (s *Supervisor) openQuery(q *Query) (*agent, error) {
	a, err := s.openCatalog(q.Agent)
	switch {
	case err != nil:
		return nil, err
	case q.Limit < 0 || q.Limit > MaxPageRows:
		return nil, ErrInvalidArgument.Errorf("the limit is %d, and must be from 1 to %d; follow the cursor for more", q.Limit, MaxPageRows)
	case len(q.HostIDs) > maxHosts || len(q.Cursors) > maxHosts:
		return nil, ErrInvalidArgument.Errorf("a list can name at most %d hosts", maxHosts)
	case len(q.Cwd) > maxQueryText:
		return nil, ErrInvalidArgument.Errorf("the folder's name is over %d bytes", maxQueryText)
	}
	for _, cursor := range q.Cursors {
		if len(cursor) > maxQueryText {
			return nil, errBadCursor()
		}
	}
	q.Limit = cmp.Or(q.Limit, defaultRows)
	return a, nil
}

func (q Query) covers(hostID string) bool {
	return len(q.HostIDs) == 0 || slices.Contains(q.HostIDs, hostID)
}

func (s *Supervisor) listLocal(ctx context.Context, a *agent, local localHost, q catalog.Query, openings bool) (Host, error) {
	m, err := s.marks(ctx)
	if err != nil {
		return Host{}, err
	}
	host := Host{HostID: local.id, Label: local.label, Kind: "gateway"}
	q.Hidden = m.made[local.homeID]
	page, err := local.catalog.page(ctx, q, s.opts.Resident)
	if err != nil {
		failed := nativeError(err, "")
		if errors.Is(failed, ErrInvalidArgument) || errors.Is(ctx.Err(), context.Canceled) {
			return Host{}, failed
		}
		s.opts.Logger.Warn("cannot list a Codex home", "host", local.id, "cause", err)
		host.Sessions, host.Error = []Session{}, &HostError{Code: "APP_SERVER_UNAVAILABLE", Message: failed.Message, Reason: failed.Code}
		return host, nil
	}
	host.Connected, host.NextCursor = true, page.Next.String()
	host.Sessions = make([]Session, len(page.Rows))
	view := s.rowView(a, local.home, m)
	for i, row := range page.Rows {
		view.project(row, &host.Sessions[i])
	}
	if openings {
		local.addOpenings(ctx, host.Sessions)
	}
	return host, nil
}

func (s *Supervisor) listNode(ctx context.Context, a *agent, node Node, q Query) (Host, error) {
	host := s.listOnNode(ctx, a, node, q)
	if errors.Is(ctx.Err(), context.Canceled) {
		return Host{}, AsError(ctx.Err())
	}
	m, err := s.marks(ctx)
	if err != nil {
		return Host{}, err
	}
	for i := range host.Sessions {
		host.Sessions[i].SessionKey = m.chats[model.Place{Host: host.HostID, Thread: host.Sessions[i].ThreadID}].keys[a.name]
	}
	return host, nil
}

// CompareHosts orders hosts for display, with [slices.SortFunc]: [LocalHost],
// the other local homes, and then the nodes, each by label.
func CompareHosts(a, b Host) int {
	rank := func(h Host) int {
		switch {
		case h.HostID == LocalHost:
			return 0
		case strings.HasPrefix(h.HostID, NodeHostPrefix):
			return 2
		}
		return 1
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)), strings.Compare(a.HostID, b.HostID))
}

// All gives every page of every host that q selects, so one host can come many
// times. A host's pages come in order, and its last has an Error or no
// NextCursor. With no Limit the pages are of whatever size is quickest.
func All(ctx context.Context, service Service, q Query) iter.Seq2[Host, error] {
	return func(yield func(Host, error) bool) {
		q := q
		if q.Limit == 0 {
			q.Limit, q.listings = MaxPageRows, map[string]*catalog.Listing{}
		}
		defer func() {
			for _, listing := range q.listings {
				listing.Close()
			}
		}()
		for seen := map[[2]string]bool{}; ; {
			next := q
			next.HostIDs, next.Cursors = nil, map[string]string{}
			for host, err := range service.List(ctx, q) {
				if step := [2]string{host.HostID, host.NextCursor}; seen[step] {
					failed := ErrUnavailable.Errorf("the host's pages go round in a circle; restart Codex there")
					host.Sessions, host.NextCursor = []Session{}, ""
					host.Error = &HostError{Code: "NODE_INVOKE_FAILED", Message: failed.Message, Reason: failed.Code}
				} else if host.NextCursor != "" {
					seen[step] = true
					next.HostIDs, next.Cursors[host.HostID] = append(next.HostIDs, host.HostID), host.NextCursor
				}
				if !yield(host, err) || err != nil {
					return
				}
			}
			if q = next; len(q.HostIDs) == 0 {
				return
			}
			for _, id := range q.HostIDs {
				if q.listings != nil && q.listings[id] == nil {
					q.listings[id] = new(catalog.Listing)
				}
			}
		}
	}
}
