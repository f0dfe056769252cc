package node

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() {
	handleNamed(nodecmd.ThreadsList, (*node).threads)
	handleNamed(nodecmd.SessionsList, (*node).sessions)
	handlers[nodecmd.Watch] = func(c *connection, call *call) (jsonx.Raw, error) { return nil, c.watch(call) }
}

// changesPerSecond keeps a burst of changes below what a Gateway calls a flood.
const changesPerSecond = 400

// userHome selects the one host that a node offers, whichever agent asks.
func userHome() codexsup.Query { return codexsup.Query{HostIDs: []string{codexsup.LocalHost}} }

func (n *node) threads(ctx context.Context, p nodecmd.ListParams) (page nodecmd.ThreadPage, err error) {
	home, err := n.home()
	if err = cmp.Or(err, n.checkHome(p.SourceHomeID)); err != nil {
		return page, err
	}
	page.SourceHomeID, page.CanContinue = home.HomeID, new(true)
	q := userHome()
	q.Search, q.Cwd, q.Limit, q.Cursors = p.SearchTerm, p.Cwd, p.Limit, map[string]string{codexsup.LocalHost: p.Cursor}
	for host, err := range n.sup.List(ctx, q) {
		if err := cmp.Or(err, host.Err()); err != nil {
			return page, err
		}
		page.NextCursor = host.NextCursor
		for _, session := range host.Sessions {
			page.Sessions = append(page.Sessions, row(session))
		}
	}
	return page, nil
}

func row(s codexsup.Session) nodecmd.Row {
	return nodecmd.Row{
		ThreadID: s.ThreadID, Status: s.Status, ActiveFlags: s.ActiveFlags, Name: s.Name, Cwd: s.Cwd,
		Source: s.Source, ModelProvider: s.ModelProvider, CLIVersion: s.CLIVersion, GitBranch: s.GitBranch,
		CreatedAt: nodecmd.Seconds(s.CreatedAt), UpdatedAt: nodecmd.Seconds(s.UpdatedAt), RecencyAt: nodecmd.Seconds(s.RecencyAt),
		Activity: string(s.Activity), HeldBy: (*nodecmd.Holder)(s.HeldBy),
	}.Fit()
}

// sessions comes from the catalog, so that it names only threads that can be resumed.
func (n *node) sessions(ctx context.Context, p nodecmd.SessionsParams) (found nodecmd.Sessions, err error) {
	filter := textx.Fold(p.Filter)
	for host, err := range codexsup.All(ctx, n.sup, userHome()) {
		if err := cmp.Or(err, host.Err()); err != nil {
			return found, err
		}
		for _, s := range host.Sessions {
			if !strings.Contains(textx.Fold(s.ThreadID+"\n"+s.Name+"\n"+s.Cwd), filter) {
				continue
			}
			updated := time.Unix(s.UpdatedAt, 0).UTC().Format(time.RFC3339)
			if found.Sessions = append(found.Sessions, nodecmd.Session{SessionID: s.ThreadID, UpdatedAt: updated, Cwd: row(s).Cwd}); len(found.Sessions) == p.Limit {
				return found, nil
			}
		}
	}
	return found, nil
}

// watch pushes the catalog's changes until the call ends.
func (n *node) watch(call *call) error {
	if _, err := nodecmd.Decode[nodecmd.WatchParams]([]byte(call.ParamsJSON)); err != nil {
		return codecError("the request", err)
	}
	var second time.Time
	pushed := 0
	for change, err := range n.sup.Watch(call.ctx, userHome()) {
		if err != nil {
			return err
		}
		if err := n.offers(call.Command); err != nil {
			return err
		}
		if pushed%changesPerSecond == 0 {
			time.Sleep(time.Until(second.Add(time.Second)))
			second = time.Now()
		}
		pushed++
		line, err := nodecmd.Encode(changeOf(change))
		if err == nil {
			err = call.push(line)
		}
		if err != nil {
			return err
		}
	}
	return call.ctx.Err()
}

func changeOf(change codexsup.Change) nodecmd.Change {
	out := nodecmd.Change{Type: string(change.Type), ThreadID: change.ThreadID}
	if change.Type == codexsup.ChangeReady {
		out.Type = string(codexsup.ChangeResync)
	}
	if change.Session != nil {
		out.Row = new(row(*change.Session))
	}
	return out
}
