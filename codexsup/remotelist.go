package codexsup

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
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

// nodeHosts returns the paired nodes that offer a catalog, by label.
func (s *Supervisor) nodeHosts() []Node {
	nodes := slices.DeleteFunc(slices.Clone(s.nodes()), func(n Node) bool { return !n.has(nodecmd.ThreadsList) })
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Or(cmp.Compare(a.label(), b.label()), cmp.Compare(a.ID, b.ID)) })
	return nodes
}

func (n Node) label() string  { return cmp.Or(n.Label, n.ID) }
func (n Node) hostID() string { return NodeHostPrefix + n.ID }

// listOnNode returns one page of a node's catalog, or the host with its Error.
// The query is valid and has its Limit. The caller adds each SessionKey.
func (s *Supervisor) listOnNode(ctx context.Context, a *agent, node Node, q Query) Host {
	host := Host{HostID: node.hostID(), Label: node.label(), Kind: "node", Connected: node.Connected, NodeID: node.ID}
	fail := func(code string, e *Error) Host {
		host.NextCursor, host.Error = "", &HostError{Code: code, Message: e.Message, Reason: e.Code}
		return host
	}
	if !node.Connected {
		return fail("NODE_OFFLINE", errNodeOffline())
	}
	ctx, cancel := context.WithTimeout(ctx, nodeListTimeout)
	defer cancel()
	params := nodecmd.ListParams{AgentID: a.name, Limit: q.Limit, Cursor: q.Cursors[host.HostID], SearchTerm: q.Search}
	if node.has(nodecmd.Watch) {
		params.Cwd = q.Cwd // an OpenClaw node would leave out the folders below it
	}
	filter, read := catalog.NewFilter(q.Search, q.Cwd), 0
	for page, err := range s.nodePages(ctx, node, params) {
		if err != nil {
			s.opts.Logger.Warn("a node's catalog failed", "node", node.ID, "error", err)
			return fail("NODE_INVOKE_FAILED", AsError(err))
		}
		host.Sessions = slices.Grow(host.Sessions, len(page.Sessions))
		for _, row := range page.Sessions {
			// An OpenClaw node also matches previews.
			if filter.PicksTitle(row.Name, row.Cwd) {
				host.Sessions = append(host.Sessions, node.session(row))
			}
		}
		host.NextCursor = page.NextCursor
		if read++; len(host.Sessions) > 0 || read == maxEmptyNodePages {
			break
		}
	}
	return host
}

// nodePages follows a node's cursors. An error ends the sequence.
func (s *Supervisor) nodePages(ctx context.Context, node Node, params nodecmd.ListParams) iter.Seq2[nodecmd.ThreadPage, error] {
	return func(yield func(nodecmd.ThreadPage, error) bool) {
		for seen := map[string]bool{}; ; {
			seen[params.Cursor] = true
			page, err := askNode[nodecmd.ThreadPage](ctx, s, node, nodecmd.ThreadsList, "", params)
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

// session is a node's row as the catalog shows it. It never offers Archive.
func (n Node) session(row nodecmd.Row) Session {
	session := Session{
		ThreadID: row.ThreadID, Name: row.Name, Cwd: row.Cwd, Status: row.Status, ActiveFlags: row.ActiveFlags, Activity: ActivityUnknown,
		CreatedAt: int64(row.CreatedAt), UpdatedAt: int64(row.UpdatedAt), RecencyAt: int64(row.RecencyAt),
		Source: row.Source, ModelProvider: row.ModelProvider, CLIVersion: row.CLIVersion, GitBranch: row.GitBranch,
		CanContinue: rowSighting(row).Ineligible() == "" && n.canContinue(),
	}
	switch activity := Activity(row.Activity); activity {
	case ActivityHeld:
		session.Activity, session.HeldBy = activity, (*Holder)(row.HeldBy)
	case ActivityFree:
		session.Activity = activity
	}
	return session
}

func (n Node) canContinue() bool {
	return !slices.ContainsFunc(nodecmd.ToContinue(), func(command string) bool { return !n.has(command) })
}

func rowSighting(row nodecmd.Row) model.Sighting {
	s := statusSighting(row.Status)
	s.Thread, s.Interactive = row.ThreadID, appserver.Source(row.Source).Interactive()
	return s
}
