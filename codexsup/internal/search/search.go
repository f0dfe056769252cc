package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/search/index"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	defaultHits = 20
	maxHosts    = 500
	// nodeSilence is how long a search waits for a node that neither answers nor reports progress.
	nodeSilence = 8 * time.Second
)

// Service searches for one caller.
type Service struct {
	Store   *records.Store
	Nodes   *fleet.Nodes
	Targets *target.Locator
	Indexes *Indexes
}

// host is one that a call asks. It is local, or else a node.
type host struct {
	id, label string
	home      *homes.Home
	node      api.Node
}

// place is a thread as the store names it.
func (h host) place(thread string) model.Place {
	if h.home != nil {
		return model.Place{Host: h.home.HomeID, Thread: thread}
	}
	return model.Place{Host: h.id, Thread: thread}
}

// failure gives an error in the form of a failed host of the catalog.
func (h host) failure(err error) *api.HostError {
	code, failed := "NODE_INVOKE_FAILED", api.AsError(err)
	if h.home != nil {
		code = "APP_SERVER_UNAVAILABLE"
	} else if !h.node.Connected {
		code = "NODE_OFFLINE"
	}
	return &api.HostError{Code: code, Message: failed.Message, Reason: failed.Code}
}

// hosts passes the gate of a transcript read, and gives the named hosts, or all.
func (s *Service) hosts(agent string, ids []string) (name string, hosts []host, err error) {
	a, err := s.Targets.OpenCatalog(agent)
	if err != nil {
		return "", nil, err
	}
	if len(ids) > maxHosts {
		return "", nil, api.ErrInvalidArgument.Errorf("at most %d hosts can be named", maxHosts)
	}
	for _, local := range a.Hosts {
		hosts = append(hosts, host{id: local.ID, label: local.Label, home: local.Home})
	}
	for _, node := range s.Nodes.Hosts() {
		hosts = append(hosts, host{id: api.NodeHostPrefix + node.ID, label: cmp.Or(node.Label, node.ID), node: node})
	}
	return a.Name, slices.DeleteFunc(hosts, func(h host) bool { return len(ids) > 0 && !slices.Contains(ids, h.id) }), nil
}

// Search serves the Supervisor's method of that name.
func (s *Service) Search(ctx context.Context, q api.SearchQuery) iter.Seq2[api.HostHits, error] {
	return func(yield func(api.HostHits, error) bool) {
		sources, err := s.plan(ctx, q)
		if err != nil {
			yield(api.HostHits{}, err)
			return
		}
		syncx.Merge(ctx, sources)(yield)
	}
}

func (s *Service) plan(ctx context.Context, q api.SearchQuery) (sources []syncx.Source[api.HostHits], err error) {
	agent, hosts, err := s.hosts(q.Agent, q.HostIDs)
	if err := cmp.Or(err, check(q)); err != nil {
		return nil, err
	}
	q.Limit = cmp.Or(q.Limit, defaultHits)
	chats, err := s.chatView(ctx)
	if err != nil {
		return nil, err
	}
	for _, h := range hosts {
		sources = append(sources, func(ctx context.Context, emit func(api.HostHits)) (err error) {
			page := api.HostHits{HostID: h.id, Label: h.label, Hits: []api.Hit{}}
			progress := func(at api.Indexing) {
				if report := page; q.Progress {
					report.Indexing = &at
					emit(report)
				}
			}
			var found nodecmd.Hits
			if h.home != nil {
				found, err = s.searchHome(ctx, h, q, chats, progress)
			} else {
				found, err = s.searchNode(ctx, h, q, progress)
			}
			switch {
			case errors.Is(ctx.Err(), context.Canceled):
				return api.AsError(ctx.Err())
			case h.home != nil && errors.Is(err, api.ErrInvalidArgument):
				return err
			case err != nil:
				page.Error = h.failure(err)
			default:
				page.Hits, page.NextCursor = append(page.Hits, found.Hits...), found.NextCursor
			}
			for i, hit := range page.Hits {
				page.Hits[i].SessionKey = cmp.Or(chats.own[h.place(hit.ThreadID)], chats.continued[agent][h.place(hit.ThreadID)])
			}
			emit(page)
			return nil
		})
	}
	return sources, nil
}

func check(q api.SearchQuery) error {
	unknown := slices.IndexFunc(q.In, func(kind api.HitKind) bool { return !index.Known(kind) })
	switch {
	case strings.TrimSpace(q.Text) == "":
		return api.ErrInvalidArgument.Errorf("there is nothing to search for; give a word or more")
	case len(q.Text) > api.MaxSearchText:
		return api.ErrInvalidArgument.Errorf("the text to search for is over %d bytes; a few of its words will do", api.MaxSearchText)
	case q.Limit < 0 || q.Limit > api.MaxPageHits:
		return api.ErrInvalidArgument.Errorf("the limit is %d, and must be from 1 to %d; follow the cursor for more", q.Limit, api.MaxPageHits)
	case len(q.Cwd) > target.MaxQueryText:
		return api.ErrInvalidArgument.Errorf("the folder's name is over %d bytes", target.MaxQueryText)
	case unknown >= 0:
		return api.ErrInvalidArgument.Errorf("%.40q is no kind of hit; the kinds are title, user, assistant, command and file", q.In[unknown])
	}
	for _, cursor := range q.Cursors {
		if len(cursor) > target.MaxQueryText {
			return explain.BadCursor()
		}
	}
	return nil
}

func (s *Service) searchHome(ctx context.Context, h host, q api.SearchQuery, chats *chatView, progress func(api.Indexing)) (found nodecmd.Hits, err error) {
	req := index.Request{SearchQuery: q, Scope: chats.scopes[h.home.HomeID]}
	req.In = slices.Compact(slices.Sorted(slices.Values(q.In)))
	if q.CatalogOnly {
		req.Chats, req.Exec = nil, false
	}
	if cursor := q.Cursors[h.id]; cursor != "" {
		skip, _, _ := strings.Cut(cursor, ".")
		if req.Skip, _ = strconv.Atoi(skip); req.Skip <= 0 || cursor != cursorAt(q, req.Skip) {
			return found, api.ErrInvalidArgument.Errorf("the cursor is not one that this search gave; search again without it")
		}
	}
	// The index is locked while it reports, and must not wait for a slow reader.
	reports, finished := make(chan api.Indexing, 1), make(chan error, 1)
	req.Progress = func(done, total int64) {
		select {
		case reports <- api.Indexing{Done: done, Total: total}:
		default:
		}
	}
	var more bool
	go func() {
		defer close(reports)
		finished <- s.Indexes.use(ctx, h.home, func(ctx context.Context, ix *index.Index) (err error) {
			found.Hits, more, err = ix.Search(ctx, req)
			return err
		})
	}()
	for report := range reports {
		progress(report)
	}
	if err = <-finished; more {
		found.NextCursor = cursorAt(q, req.Skip+len(found.Hits))
	}
	return found, err
}

// cursorAt has a sum, so that a mistyped cursor or one of other words is an error and not another place.
func cursorAt(q api.SearchQuery, skip int) string {
	return fmt.Sprintf("%d.%08x", skip, uint32(xxh3.HashString(fmt.Sprint(skip, strings.Fields(strings.ReplaceAll(q.Text, `"`, " "))))))
}

func (s *Service) searchNode(ctx context.Context, h host, q api.SearchQuery, progress func(api.Indexing)) (nodecmd.Hits, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	errSilent := api.ErrUnavailable.Errorf("the node did not answer within %s; try again", nodeSilence)
	silence := time.AfterFunc(nodeSilence, func() { cancel(errSilent) })
	defer silence.Stop()
	params := nodecmd.SearchParams{Text: q.Text, Prefix: q.Prefix, Redact: q.Redact, Cwd: q.Cwd, Since: q.Since, In: q.In, Limit: q.Limit, Cursor: q.Cursors[h.id]}
	found, err := fleet.Stream(ctx, s.Nodes, h.node.ID, nodecmd.Search, params, nil, func(at api.Indexing) error {
		silence.Reset(nodeSilence)
		progress(at)
		return nil
	})
	if err != nil && errors.Is(context.Cause(ctx), errSilent) {
		return found, errSilent
	}
	found.Hits = found.Hits[:min(len(found.Hits), q.Limit)]
	return found, err
}
