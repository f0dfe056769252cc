package codexsup_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/memstore"
	"github.com/codexsup/go-sdk/nodecmd"
)

// simNode answers one command, as well or as badly as a test needs.
type simNode func(ctx context.Context, call codexsup.Invocation) (jsonx.Raw, error)

// simFleet is nodes that misbehave on demand, with no network and no Codex, so
// that a test can run on a synthetic clock.
type simFleet struct {
	tb  testing.TB
	sup *codexsup.Supervisor

	mu      sync.Mutex
	nodes   []codexsup.Node
	answers map[string]simNode
	calls   map[[2]string]int
	notices chan string
}

func newSimFleet(tb testing.TB) *simFleet {
	f := &simFleet{tb: tb, answers: map[string]simNode{}, calls: map[[2]string]int{}, notices: make(chan string)}
	f.sup = expect.Must(codexsup.Open(tb.Context(), codexsup.Options{StateDir: tb.TempDir(), CodexHome: tb.TempDir(), Store: memstore.New(), Fleet: f}))(tb)
	tb.Cleanup(func() { expect.OK(tb, f.sup.Close()) })
	return f
}

// add pairs a node that has the spec's three commands, and these too.
func (f *simFleet) add(id string, answer simNode, more ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nodes = append(f.nodes, codexsup.Node{ID: id, Connected: true, Commands: append(nodecmd.ToContinue(), more...)})
	f.answers[id] = answer
}

func (f *simFleet) change(edit func(first *codexsup.Node)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit(&f.nodes[0])
}

func (f *simFleet) count(id, command string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls[[2]string{id, command}]
}

func (f *simFleet) Nodes() []codexsup.Node {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.nodes)
}

func (f *simFleet) Invoke(ctx context.Context, call codexsup.Invocation) (jsonx.Raw, error) {
	f.mu.Lock()
	f.calls[[2]string{call.NodeID, call.Command}]++
	answer := f.answers[call.NodeID]
	f.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, call.Timeout)
	defer cancel()
	return answer(ctx, call)
}

func (f *simFleet) Notices(ctx context.Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			select {
			case notice := <-f.notices:
				if !yield(notice) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}

// onNodes keeps a query off the local home.
func (f *simFleet) onNodes(q codexsup.Query) codexsup.Query {
	for _, node := range f.Nodes() {
		q.HostIDs = append(q.HostIDs, "node:"+node.ID)
	}
	return q
}

func (f *simFleet) list(q codexsup.Query) map[string]codexsup.Host {
	f.tb.Helper()
	hosts := map[string]codexsup.Host{}
	for host, err := range f.sup.List(f.tb.Context(), f.onNodes(q)) {
		expect.OK(f.tb, err)
		hosts[host.NodeID] = host
	}
	return hosts
}

func simThread(i int) string { return fmt.Sprintf("019cadc6-9a80-7000-8000-%012x", i) }

func simRows(n int) []nodecmd.Row {
	rows := make([]nodecmd.Row, n)
	for i := range rows {
		rows[i] = nodecmd.Row{
			ThreadID: simThread(i), Status: "notLoaded", Name: "Thread " + strconv.Itoa(i), Cwd: "/work/app", Source: "cli",
			ModelProvider: "openai", CLIVersion: "0.177.4", GitBranch: "main", CreatedAt: 1780000000, UpdatedAt: 1780000100, RecencyAt: 1780000100,
		}
	}
	return rows
}

// simCatalog serves rows whose threads have no turns, and leaves the other
// commands to rest.
func simCatalog(rows []nodecmd.Row, rest simNode) simNode {
	return func(ctx context.Context, call codexsup.Invocation) (jsonx.Raw, error) {
		switch call.Command {
		case nodecmd.TurnsList:
			return nodecmd.Encode(nodecmd.TurnPage{})
		case nodecmd.ThreadsList:
			p, err := nodecmd.Decode[nodecmd.ListParams](call.Params)
			if err != nil {
				return nil, err
			}
			start, _ := strconv.Atoi(p.Cursor)
			page := nodecmd.ThreadPage{Sessions: slices.Clone(rows[start:min(len(rows), start+p.Limit)])}
			if start+p.Limit < len(rows) {
				page.NextCursor = strconv.Itoa(start + p.Limit)
			}
			return nodecmd.Encode(page)
		}
		return rest(ctx, call)
	}
}

func simSays(reply string) simNode {
	return func(context.Context, codexsup.Invocation) (jsonx.Raw, error) { return jsonx.Raw(reply), nil }
}

func simFails(err error) simNode {
	return func(context.Context, codexsup.Invocation) (jsonx.Raw, error) { return nil, err }
}

func simHangs(ctx context.Context, _ codexsup.Invocation) (jsonx.Raw, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// simPushes sends line(0), line(1) and so on as progress, until one is empty,
// and then hangs.
func simPushes(line func(i int) string) simNode {
	return func(ctx context.Context, call codexsup.Invocation) (jsonx.Raw, error) {
		for i := 0; ctx.Err() == nil && line(i) != ""; i++ {
			call.Progress(line(i))
		}
		return simHangs(ctx, call)
	}
}

func simLines(lines ...string) simNode {
	return simPushes(func(i int) string {
		if i >= len(lines) {
			return ""
		}
		return lines[i] + "\n"
	})
}
