package fleet

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	// nodeListTimeout is how long a list waits for one node.
	nodeListTimeout = 8 * time.Second
	// maxEmptyNodePages bounds the scan for the first row that a query keeps.
	maxEmptyNodePages = 20
	// maxNodePages bounds the search for one thread.
	maxNodePages = 2000
)

// Hosts returns the paired nodes that offer a catalog, by label.
func (s *Nodes) Hosts() []api.Node {
	nodes := slices.DeleteFunc(slices.Clone(s.paired()), func(n api.Node) bool { return !n.Has(nodecmd.ThreadsList) })
	slices.SortFunc(nodes, func(a, b api.Node) int {
		return cmp.Or(cmp.Compare(nodeLabel(a), nodeLabel(b)), cmp.Compare(a.ID, b.ID))
	})
	return nodes
}

func nodeLabel(n api.Node) string { return cmp.Or(n.Label, n.ID) }

func nodeHostID(n api.Node) string { return api.NodeHostPrefix + n.ID }

// HostOf is a node as a host, with no rows.
func HostOf(node api.Node) api.Host {
	return api.Host{HostID: nodeHostID(node), Label: nodeLabel(node), Kind: "node", Connected: node.Connected, NodeID: node.ID}
}

// List returns one page of a node's catalog, or the host with its Error.
// The query is valid and has its Limit. The caller adds each SessionKey.
func (s *Nodes) List(ctx context.Context, agent string, node api.Node, q api.Query) api.Host {
	host := HostOf(node)
	fail := func(code string, e *api.Error) api.Host {
		host.NextCursor, host.Error = "", &api.HostError{Code: code, Message: e.Message, Reason: e.Code}
		return host
	}
	if !node.Connected {
		return fail("NODE_OFFLINE", errNodeOffline())
	}
	ctx, cancel := context.WithTimeout(ctx, nodeListTimeout)
	defer cancel()
	params := nodecmd.ListParams{AgentID: agent, Limit: q.Limit, Cursor: q.Cursors[host.HostID], SearchTerm: q.Search}
	if node.Has(nodecmd.Watch) {
		params.Cwd = q.Cwd // an OpenClaw node would leave out the folders below it
	}
	filter, read := catalog.NewFilter(q.Search, q.Cwd), 0
	for page, err := range s.Pages(ctx, node, params) {
		if err != nil {
			s.life.Log.Warn("a node's catalog failed", "node", node.ID, "error", err)
			return fail("NODE_INVOKE_FAILED", api.AsError(err))
		}
		host.Sessions = slices.Grow(host.Sessions, len(page.Sessions))
		for _, row := range page.Sessions {
			// An OpenClaw node also matches previews.
			if filter.PicksTitle(row.Name, row.Cwd) {
				session := nodeSession(node, row)
				session.CanContinue = session.CanContinue && Continues(page)
				host.Sessions = append(host.Sessions, session)
			}
		}
		host.NextCursor = page.NextCursor
		if read++; len(host.Sessions) > 0 || read == maxEmptyNodePages {
			break
		}
	}
	return host
}

// Pages follows a node's cursors. An error ends the sequence.
func (s *Nodes) Pages(ctx context.Context, node api.Node, params nodecmd.ListParams) iter.Seq2[nodecmd.ThreadPage, error] {
	return func(yield func(nodecmd.ThreadPage, error) bool) {
		for seen := map[string]bool{}; ; {
			seen[params.Cursor] = true
			page, err := Ask[nodecmd.ThreadPage](ctx, s, node, nodecmd.ThreadsList, "", params)
			switch {
			case err != nil:
			case len(page.Sessions) > params.Limit:
				err = errBadReply(errors.New("it has more rows than were asked for"))
			case page.NextCursor != "" && (seen[page.NextCursor] || len(seen) == maxNodePages):
				err = errBadReply(errors.New("its pages have no end"))
			}
			if !yield(page, err) || err != nil || page.NextCursor == "" {
				return
			}
			params.Cursor = page.NextCursor
		}
	}
}

// nodeSession is a node's row as the catalog shows it. It never offers Archive.
func nodeSession(n api.Node, row nodecmd.Row) api.Session {
	session := api.Session{
		ThreadID: row.ThreadID, Name: row.Name, Cwd: row.Cwd, Status: row.Status, ActiveFlags: row.ActiveFlags, Activity: api.ActivityUnknown,
		CreatedAt: int64(row.CreatedAt), UpdatedAt: int64(row.UpdatedAt), RecencyAt: int64(row.RecencyAt),
		Source: row.Source, ModelProvider: row.ModelProvider, CLIVersion: row.CLIVersion, GitBranch: row.GitBranch,
		CanContinue: RowSighting(row).Ineligible() == "" && canContinue(n),
	}
	switch activity := api.Activity(row.Activity); activity {
	case api.ActivityHeld:
		session.Activity, session.HeldBy = activity, (*api.Holder)(row.HeldBy)
	case api.ActivityFree:
		session.Activity = activity
	}
	return session
}

// Continues is false if a node says that no turn can run in the home that it lists.
func Continues(page nodecmd.ThreadPage) bool { return page.CanContinue == nil || *page.CanContinue }

func canContinue(n api.Node) bool {
	return !slices.ContainsFunc(nodecmd.ToContinue(), func(command string) bool { return !n.Has(command) })
}

// RowSighting is a node's row as the model sees a thread.
func RowSighting(row nodecmd.Row) model.Sighting {
	s := homes.StatusSighting(row.Status)
	s.Thread, s.Interactive = row.ThreadID, appserver.Source(row.Source).Interactive()
	return s
}
