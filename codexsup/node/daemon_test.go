package node_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestARealTerminalOnANodeIsAnsweredFromTheGateway(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the test opens a pseudo-terminal as Linux does")
	}
	t.Parallel()
	ctx := t.Context()
	g, m := fleettest.NewGateway(t, nodecmd.Join.Name), fleettest.NewMachine(t, nil)
	runPrompts(m.Home)
	m.Home.Daemon(t)
	opts := node.Options{URL: g.URL, Token: g.Token(), Name: "laptop"}
	_, stop := m.RunNode(t, opts)
	g.Approve(t, "laptop")
	client := dialOwner(t, g)
	until := overviews(t, client)
	until(func(o codexsup.Overview) bool { return len(o.Errors) == 0 })

	terminal := m.Home.Terminal(t, "run echo once >> made")
	changed := until(shows(codexsup.WorkWaiting))
	work := changed[len(changed)-1]
	ref := codexsup.Ref{HostID: work.HostID, ThreadID: work.ThreadID}
	terminal.Await("it asks", terminal.Asking)
	expect.Refused(t, expect.ErrOf(client.Join(ctx, ref, "")), codexsup.ErrIneligible)

	expect.OK(t, stop())
	opts.AllowResume = true
	m.RunNode(t, opts)
	var turn codexsup.Turn
	expect.Eventually(t, "the node's consent is approved", func() bool {
		g.Approve(t, "laptop")
		turn, _ = client.Join(ctx, ref, "")
		return turn != nil
	})
	writer := g.Sup.As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}})
	expect.Refused(t, expect.ErrOf(writer.Join(ctx, ref, "")), codexsup.ErrForbidden)

	var errs [2]error
	var last codexsup.Event
	for event, err := range turn.Events(ctx) {
		if expect.OK(t, err); event.Type == codexsup.EventRequest {
			expect.Same(t, "the requests", expect.Must(turn.Requests(ctx))(t), []codexsup.Request{*event.Request})
			var answering sync.WaitGroup
			for i := range errs {
				answering.Go(func() { errs[i] = turn.Answer(ctx, event.Request.ID, codexsup.Answer{Decision: codexsup.Accept}) })
			}
			answering.Wait()
		}
		last = event
	}
	if !slices.Contains(errs[:], nil) || !errors.Is(errors.Join(errs[:]...), codexsup.ErrNotFound) {
		t.Fatalf("the answers gave %v", errs)
	}
	expect.Same(t, "the last event", []any{last.Type, last.Status, last.Text}, []any{codexsup.EventDone, codexsup.Completed, "All done."})
	terminal.AwaitText("All done.")
	terminal.Await("its prompt closes", func() bool { return !terminal.Asking() })
	expect.Same(t, "the command's output", string(expect.Must(os.ReadFile(filepath.Join(m.Home.Work, "made")))(t)), "once\n")
}
