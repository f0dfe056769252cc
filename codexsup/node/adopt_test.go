package node_test

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestARestartedGatewayShowsARequestBeforeItsNodeIsBack(t *testing.T) {
	p, ctx := newPair(t, byOwning...), t.Context()
	key := p.chat(p.thread("hello").ID)
	p.node.Home.Model.Enqueue(codextest.Command("echo once"))
	turn := p.send(key, codexsup.Input{Text: "go", IdempotencyKey: "k", Interactive: true})
	request := until(pull(t, turn.Events(ctx)), codexsup.EventRequest).Request
	expect.Eventually(t, "the request is stored", func() bool { return expect.Must(p.gateway.Sup.Chat(ctx, key))(t).Waiting == 1 })

	p.link.Lead("ws://127.0.0.1:0")
	p.gateway.Stop(t)
	p.gateway.Start(t)
	turn = expect.Must(p.gateway.Sup.Attach(ctx, key, "k"))(t)
	until(pull(t, turn.Events(ctx)), codexsup.EventNotice) // The node is out of reach.
	requests := expect.Must(turn.Requests(ctx))(t)
	if len(requests) != 1 || requests[0].ID != request.ID {
		t.Errorf("the requests are %+v, want %s", requests, request.ID)
	}
}

func TestAStopWaitsForANodeThatIsAway(t *testing.T) {
	p, ctx := newPair(t, byOwning...), t.Context()
	key := p.chat(p.thread("hello").ID)
	for _, restart := range []bool{false, true} {
		turn := p.hold(key, codexsup.Input{Text: "go"})
		p.link.Lead("ws://127.0.0.1:0")
		p.link.Cut()
		until(pull(t, turn.Events(ctx)), codexsup.EventNotice) // The node is out of reach.
		expect.Same(t, "whether it is stopped", expect.Must(p.gateway.Sup.Stop(ctx, key))(t), true)
		expect.Same(t, "its state", expect.Must(p.gateway.Sup.Status(ctx, codexsup.StatusQuery{}))(t).Items[0].State, codexsup.WorkUnknown)
		if restart {
			p.gateway.Stop(t)
			p.gateway.Start(t)
			turn = expect.Must(p.gateway.Sup.Attach(ctx, key, turn.ID()))(t)
		}
		p.link.Lead(p.gateway.URL)
		result := expect.Must(turn.Wait(ctx))(t)
		expect.Same(t, "how it ended", []any{result.Status, result.Cause}, []any{codexsup.Interrupted, codexsup.CauseStopped})
	}
}
