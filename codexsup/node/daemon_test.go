package node_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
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

func TestAJoinedTurnsEventsOutlastALostLink(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	g, m := fleettest.NewGateway(t, nodecmd.Join.Name), fleettest.NewMachine(t, nil)
	runPrompts(m.Home)
	held := codextest.HoldBetween("Half", " and half.")
	m.Home.Model.Enqueue(codextest.Command("echo a"), held.Then(codextest.Command("echo b")))
	theirs := codextest.Dial(t, m.Home.Daemon(t).Options)
	link := fleettest.NewLink(t, g.URL)
	opts := node.Options{URL: g.URL, Token: g.Token(), Name: "laptop", AllowResume: true}
	_, stop := m.RunNode(t, opts)
	host := codexsup.NodeHostPrefix + g.Approve(t, "laptop").NodeID
	client := expect.Must(gateway.Dial(ctx, gateway.DialOptions{URL: link.URL, Token: g.Token(), Scopes: []codexsup.Scope{codexsup.ScopeAdmin}}))(t)
	defer client.Close()

	id, events, err := codextest.BeginTurn(ctx, theirs, "", "hello")
	expect.OK(t, err)
	await := func(wanted func(appserver.Event) bool) (event appserver.Event) {
		for !wanted(event) {
			event = expect.Must(events.Next(ctx))(t)
		}
		return event
	}
	asked := func(e appserver.Event) bool { return e.Request != nil }
	native := await(asked).Request
	var turn codexsup.Turn
	expect.Eventually(t, "the node has the thread", func() bool {
		turn, _ = client.Join(ctx, codexsup.Ref{HostID: host, ThreadID: id}, "")
		return turn != nil
	})
	whileAway := func(act func()) {
		expect.OK(t, stop())
		act()
		_, stop = m.RunNode(t, opts)
	}

	var got []string
	for event, err := range turn.Events(ctx) {
		switch expect.OK(t, err); event.Type {
		case codexsup.EventUsage, codexsup.EventNotice:
			continue
		case codexsup.EventItem:
			if event.Entry.Status == appserver.TurnInProgress {
				continue // Codex 0.154.0 shows a command that waits only to those who saw it begin.
			}
			event.Text = event.Entry.Type + " " + event.Entry.Status
		case codexsup.EventRequest:
			event.Text = codexsup.Script(event.Request.Command)
		}
		got = append(got, strings.TrimSpace(string(event.Type)+" "+event.Text))
		switch event.Text {
		case "echo a":
			expect.OK(t, native.Accept(ctx, false))
		case "Half":
			// The rest of the message and the next request come while nobody listens.
			whileAway(func() {
				link.Cut()
				held.Release()
				native = await(asked).Request
			})
		case "echo b":
			whileAway(func() {
				expect.OK(t, native.Accept(ctx, false))
				await(func(e appserver.Event) bool { return e.Method == appserver.EventTurnCompleted })
			})
		}
	}
	expect.Same(t, "the events", got, []string{
		"started", "item userMessage", "request echo a", "resolved", "item commandExecution completed",
		"delta Half", "delta  and half.", "item agentMessage", "request echo b", "resolved",
		"item commandExecution completed", "item agentMessage", "done All done.",
	})
}
