package node_test

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestANodeIsSearchedAndCountedAndItsHitOpens(t *testing.T) {
	t.Parallel()
	g, box, ctx := fleettest.NewGateway(t), fleettest.NewMachine(t, nil), t.Context()
	g.Home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "a needle here"}}})
	box.Home.Add(codextest.Thread{Source: "exec", Turns: []codextest.Turn{{User: "a needle that cannot be read from outside"}}})
	thread := box.Home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "opening"}, {User: "a needle there"}, {User: "newest"}}})
	chat := expect.Must(box.Sup.Continue(ctx, codexsup.Ref{ThreadID: thread.ID}))(t)
	box.Home.Model.Enqueue(codextest.Say("the node's own needle").WithUsage(100, 40, 7))
	expect.Must(expect.Must(box.Sup.Send(ctx, chat.Key, codexsup.Input{Text: "private"}))(t).Wait(ctx))(t)
	_, stop := box.RunNode(t, node.Options{URL: g.URL, Name: "box", Token: expect.Must(g.NodeToken(ctx))(t)})
	host := codexsup.NodeHostPrefix + g.Approve(t, "box").NodeID
	search := func() map[string]codexsup.HostHits {
		pages := map[string]codexsup.HostHits{}
		for page, err := range g.Sup.Search(ctx, codexsup.SearchQuery{Text: "needles", Exec: true}) {
			expect.OK(t, err)
			pages[page.HostID] = page
		}
		expect.Same(t, "the local hits", len(pages[codexsup.LocalHost].Hits), 1)
		return pages
	}

	expect.Same(t, "the node's hits", search()[host].Hits, []codexsup.Hit{{
		ThreadID: thread.ID, TurnID: thread.Turns[1].ID, Opening: "opening", Cwd: thread.Cwd, At: thread.Time.Unix(),
		Kind: codexsup.HitUser, Snippet: "a needle there", Marks: []codexsup.Mark{{Start: 2, End: 8}},
	}})
	page := expect.Must(g.Sup.Transcript(ctx, codexsup.Ref{HostID: host, ThreadID: thread.ID}, codexsup.Page{Turn: thread.Turns[1].ID, Row: true}))(t)
	expect.Same(t, "the page", []string{page.Turns[0].ID, page.Newer, page.Session.Opening}, []string{thread.Turns[1].ID, thread.Turns[2].ID, "opening"})
	for listed, err := range g.Sup.List(ctx, codexsup.Query{HostIDs: []string{host}, Openings: true}) {
		expect.OK(t, err)
		expect.Same(t, "the row's opening", listed.Sessions[0].Opening, "opening")
	}
	rows := expect.Must(g.Sup.Usage(ctx, codexsup.UsageQuery{By: codexsup.ByThread}))(t).Rows
	expect.Same(t, "the tokens", rows, []codexsup.UsageRow{{Key: rows[0].Key, Input: 100, Cached: 40, Output: 7}})

	g.SetNodePolicy(nodecmd.Policy{Deny: []string{nodecmd.Search.Name}})
	expect.Refused(t, search()[host].Error.Err(), codexsup.ErrIneligible)
	_ = stop()
	expect.Eventually(t, "the node is offline", func() bool { return !g.Nodes()[0].Connected })
	expect.Same(t, "the failure", search()[host].Error.Code, "NODE_OFFLINE")
	expect.Same(t, "the uncounted host", expect.Must(g.Sup.Usage(ctx, codexsup.UsageQuery{}))(t).Errors[host].Code, "NODE_OFFLINE")
}
