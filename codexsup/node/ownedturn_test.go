package node_test

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/nodecmd"
)

var byOwning = []string{nodecmd.Resume, nodecmd.Turn.Name}

func (p *pair) owned(thread, key string) fleet.Turn {
	return adapter.Of(p.gateway.Sup).Nodes.Turn(p.nodeID, thread, "", key)
}

func until(next func() codexsup.Event, kind codexsup.EventType) codexsup.Event {
	for {
		if event := next(); event.Type == kind {
			return event
		}
	}
}

func TestANodeRunsAKeyOnceAndKnowsItsFate(t *testing.T) {
	p, ctx := newPair(t, byOwning...), t.Context()
	thread := p.thread("hello").ID
	turn, in := p.owned(thread, "k"), codexsup.Input{Text: "go"}
	expect.Same(t, "the fate before the start", expect.Must(turn.Fate(ctx))(t), nodecmd.Absent)
	p.node.Home.Model.Enqueue(codextest.Command("true"), codextest.Say("all done"))
	expect.OK(t, turn.Start(ctx, nodecmd.Send, in))
	expect.OK(t, turn.Start(ctx, nodecmd.Send, in))
	expect.Refused(t, turn.Start(ctx, nodecmd.Send, codexsup.Input{Text: "other"}), codexsup.ErrInvalidArgument)
	next := pull(t, turn.Events(ctx))
	request := until(next, codexsup.EventRequest).Request

	p.link.Cut()
	until(next, codexsup.EventNotice)
	expect.Same(t, "the next event", next().Text, "The node is back.")
	expect.Same(t, "the fate while it waits", expect.Must(turn.Fate(ctx))(t), nodecmd.Running)
	expect.OK(t, turn.Answer(ctx, request.ID, codexsup.Answer{Decision: codexsup.Accept}))
	expect.Same(t, "the event after that", next().Type, codexsup.EventResolved)
	expect.Same(t, "the reply", until(next, codexsup.EventDone).Text, "all done")

	p.disconnect()
	p.start(true)
	expect.OK(t, turn.Start(ctx, nodecmd.Send, in))
	expect.Same(t, "the number of turns", p.turns(thread), 2)
}
