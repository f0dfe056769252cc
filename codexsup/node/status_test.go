package node_test

import (
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
)

// runPrompts has the model run each prompt that begins with "run " as a command that needs approval.
func runPrompts(home *codextest.Home) {
	home.Configure(`approval_policy = "on-request"`)
	home.Model.Script(func(r codextest.Request) codextest.Reply {
		if command, asked := strings.CutPrefix(r.UserText(), "run "); asked && !r.AfterTool {
			return codextest.Command(command)
		}
		return codextest.Say("All done.")
	})
}

func dialOwner(tb testing.TB, g *fleettest.Gateway) *gateway.Client {
	client := expect.Must(gateway.Dial(tb.Context(), gateway.DialOptions{URL: g.URL, Token: g.Token(), Scopes: []codexsup.Scope{codexsup.ScopeAdmin}}))(tb)
	tb.Cleanup(func() { _ = client.Close() })
	return client
}

// overviews returns a way to read a WatchStatus up to an Overview that fits, which gives all that Changed on the way.
func overviews(tb testing.TB, service codexsup.Service) func(fits func(codexsup.Overview) bool) []codexsup.Work {
	next, stop := iter.Pull2(service.WatchStatus(tb.Context(), codexsup.StatusQuery{}))
	tb.Cleanup(stop)
	return func(fits func(codexsup.Overview) bool) (changed []codexsup.Work) {
		tb.Helper()
		for {
			overview, err, _ := next()
			expect.OK(tb, err)
			if changed = append(changed, overview.Changed...); fits(overview) {
				return changed
			}
		}
	}
}

func shows(state codexsup.WorkState) func(codexsup.Overview) bool {
	return func(o codexsup.Overview) bool {
		return slices.ContainsFunc(o.Items, func(w codexsup.Work) bool { return w.State == state })
	}
}

func TestStatusOfANodeThatComesAndGoes(t *testing.T) {
	t.Parallel()
	g, m := fleettest.NewGateway(t), fleettest.NewMachine(t, nil)
	runPrompts(m.Home)
	theirs := codextest.Dial(t, m.Home.Daemon(t).Options)
	until := overviews(t, dialOwner(t, g))
	until(func(codexsup.Overview) bool { return true })

	id := expect.Must(theirs.StartThread(t.Context(), nil, appserver.StartParams{}))(t).Thread.ID
	turn := expect.Must(theirs.StartTurn(t.Context(), nil, appserver.TurnParams{ThreadID: id, Text: "run make"}))(t)
	opts := node.Options{URL: g.URL, Token: g.Token(), Name: "laptop"}
	_, stop := m.RunNode(t, opts)
	host := codexsup.NodeHostPrefix + g.Approve(t, "laptop").NodeID
	changed := until(shows(codexsup.WorkWaiting))
	waiting := changed[len(changed)-1]
	waiting.Since, waiting.WaitID = 0, ""
	expect.Same(t, "the item", waiting, codexsup.Work{
		HostID: host, HostLabel: "laptop", ThreadID: id, TurnID: turn.ID, Cwd: m.Home.Work,
		State: codexsup.WorkWaiting, Doing: "needs approval", Detail: "make", Joinable: true,
	})

	expect.OK(t, stop())
	until(func(o codexsup.Overview) bool {
		return len(o.Items) == 0 && len(o.Errors) == 1 && o.Errors[0].HostID == host
	})
	_, stop = m.RunNode(t, opts)
	expect.Same(t, "what is told again", until(shows(codexsup.WorkWaiting)), nil)

	// A turn that ends while its node is away is told when the node is back.
	expect.OK(t, stop())
	until(func(o codexsup.Overview) bool { return len(o.Errors) == 1 })
	expect.OK(t, theirs.InterruptTurn(t.Context(), nil, id, turn.ID))
	m.RunNode(t, opts)
	changed = until(shows(codexsup.WorkFinished))
	expect.Same(t, "the last change", changed[len(changed)-1].Doing, "stopped")
}
