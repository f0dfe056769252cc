package node_test

import (
	"iter"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
)

// pull gives a sequence's items one at a time.
func pull[T any](t *testing.T, items iter.Seq2[T, error]) func() T {
	next, stop := iter.Pull2(items)
	t.Cleanup(stop)
	return func() T {
		t.Helper()
		item, err, more := next()
		expect.OK(t, err)
		expect.Same(t, "whether there is more", more, true)
		return item
	}
}

// ends gives the text of the next n turns' ends, and how many prompts came with them.
func ends(next func() codexsup.Event, n int) (texts []string, prompts int) {
	for len(texts) < n {
		if event := next(); event.Type == codexsup.EventDone {
			texts = append(texts, event.Text)
		} else if event.Entry != nil && event.Entry.Type == "userMessage" {
			prompts++
		}
	}
	return texts, prompts
}

func followsAcross(t *testing.T, home *codextest.Home, thread string, next func() codexsup.Event, away, back func()) {
	ends(next, 1)
	away()
	desktop := home.Dial(t)
	for _, prompt := range []string{"one", "two"} {
		expect.Must(codextest.RunTurn(t.Context(), desktop, thread, prompt))(t)
	}
	back()
	texts, prompts := ends(next, 2)
	expect.Same(t, "what was missed", []any{texts, prompts}, []any{[]string{codextest.Echo("one"), codextest.Echo("two")}, 2})
}

func TestAClientsWatchAndFollowOutlastARestartOfTheGateway(t *testing.T) {
	g := fleettest.NewGateway(t)
	thread, link := g.Home.Add(codextest.Thread{}).ID, fleettest.NewLink(t, g.URL)
	c := expect.Must(gateway.Dial(t.Context(), gateway.DialOptions{URL: link.URL, Token: g.Token()}))(t)
	defer c.Close()
	change := pull(t, c.Watch(t.Context(), codexsup.Query{HostIDs: []string{codexsup.LocalHost}}))
	expect.Same(t, "the first change", change().Type, codexsup.ChangeReady)

	followsAcross(t, g.Home, thread, pull(t, c.Follow(t.Context(), codexsup.Ref{ThreadID: thread})), func() { g.Stop(t) }, func() {
		g.Start(t)
		link.Lead(g.URL)
	})
	for next := change(); next.Type != codexsup.ChangeResync; next = change() {
		expect.Same(t, "whether it is ready again", next.Type == codexsup.ChangeReady, false)
	}
}

func TestAThreadOnANodeIsFollowedAcrossALostLink(t *testing.T) {
	p := newPair(t)
	thread := p.thread("hello").ID
	followsAcross(t, p.node.Home, thread, pull(t, p.gateway.Sup.Follow(t.Context(), p.ref(thread))), p.link.Silence, p.link.Cut)
}
