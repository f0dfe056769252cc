package node_test

import (
	"fmt"
	"iter"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestANodeShowsNoPreviewOrPathAndNothingOutsideItsCatalog(t *testing.T) {
	p := newPair(t, byStream...)
	home := p.node.Home
	listed := p.thread("zanzibar")
	hidden := []codextest.Thread{home.Add(codextest.Thread{Source: "exec"}), home.Add(codextest.Thread{Archived: true}), home.Add(codextest.Thread{Parent: listed.ID})}
	private := func(text string) {
		t.Helper()
		if strings.Contains(text, "zanzibar") || strings.Contains(text, filepath.Base(home.Dir)) || strings.Contains(text, "rollout-") {
			t.Fatalf("the node said %s", text)
		}
	}

	for command, search := range map[string]string{nodecmd.ThreadsList: "searchTerm", nodecmd.SessionsList: "filter"} {
		reply := expect.Must(p.invoke(command, `{"agentId":"unknown here"}`))(t)
		private(reply)
		expect.Same(t, "whether "+command+" has the listed thread alone", strings.Contains(reply, listed.ID) && strings.Count(reply, "cwd") == 1, true)
		found := expect.Must(p.invoke(command, fmt.Sprintf(`{%q:"zanzibar"}`, search)))(t)
		expect.Same(t, "whether a search for the preview finds nothing", strings.HasPrefix(found, `{"sessions":[]`) && !strings.Contains(found, "nextCursor"), true)
	}
	for command, params := range map[string]string{
		nodecmd.TurnsList: `{"threadId":%q}`, nodecmd.TranscriptRead: `{"threadId":%q}`,
		nodecmd.Resume: `{"sessionId":%q,"prompt":"go"}`, nodecmd.StreamTurn: `{"threadId":%q,"prompt":"go"}`,
	} {
		for thread, reason := range map[string]string{
			hidden[0].ID: "ineligible", hidden[1].ID: "ineligible", hidden[2].ID: "ineligible",
			"019cadc6-0000-7000-8000-000000000000": "not_found", codexsup.ShortID(listed.ID): "invalid_argument", "my-thread-name": "invalid_argument",
		} {
			_, err := p.invoke(command, fmt.Sprintf(params, thread))
			nodeCode(t, err, nodecmd.Refusal(reason))
			private(err.Error())
		}
	}
	expect.Same(t, "the number of the model's requests", home.Model.Count(), 0)
}

func TestANodeShortensAPageThatWouldNotCrossTheWire(t *testing.T) {
	p := newPair(t)
	// Quotes double on the way, so that two of these fit the Supervisor's bound and not the wire's.
	big := codextest.Turn{User: "go", Assistant: strings.Repeat("x", 9<<20) + strings.Repeat(`"`, 400<<10)}
	source := p.node.Home.Add(codextest.Thread{Turns: []codextest.Turn{big, big}})
	for cursor, pages := "", 1; ; pages++ {
		reply := expect.Must(p.invoke(nodecmd.TurnsList, fmt.Sprintf(`{"threadId":%q,"cursor":%q}`, source.ID, cursor)))(t)
		page := expect.Must(nodecmd.Decode[nodecmd.TurnPage]([]byte(reply)))(t)
		expect.Same(t, "the number of turns on a page", len(page.Turns), 1)
		if cursor = page.NextCursor; cursor == "" {
			expect.Same(t, "the number of pages", pages, 2)
			return
		}
	}
}

func TestANodesOversizedTurnHasACursorPastIt(t *testing.T) {
	p := newPair(t)
	source := p.node.Home.Add(codextest.Thread{Turns: []codextest.Turn{
		{User: "oldest"},
		{User: "too large for the wire", Reasoning: strings.Repeat("x", 19<<20) + strings.Repeat(`"`, 400<<10)},
		{User: "too large for the node's Supervisor", Reasoning: strings.Repeat("x", 20<<20)},
	}})
	client := expect.Must(gateway.Dial(t.Context(), gateway.DialOptions{URL: p.gateway.URL, Token: p.gateway.Token()}))(t)
	defer client.Close()
	page := codexsup.Page{Limit: 1}
	for range 2 {
		_, err := client.Transcript(t.Context(), p.ref(source.ID), page)
		expect.Refused(t, err, codexsup.ErrTooLarge)
		page.Cursor = codexsup.AsError(err).NextCursor
		expect.Same(t, "whether the error shows the way on", page.Cursor != "" && strings.Contains(err.Error(), page.Cursor), true)
	}
	rest := expect.Must(client.Transcript(t.Context(), p.ref(source.ID), page))(t)
	expect.Same(t, "the prompt past them", codexsup.Describe(rest.Turns[0].Items[0]).Text, "oldest")
}

func TestANodePushesItsChangesAndWhoHoldsAThread(t *testing.T) {
	p, ctx := newPair(t), t.Context()
	source := p.thread("hello")
	next, stop := iter.Pull2(p.gateway.Sup.Watch(ctx, p.query()))
	defer stop()
	await := func(wanted func(codexsup.Change) bool) codexsup.Change {
		for {
			change, err, _ := next()
			expect.OK(t, err)
			if wanted(change) {
				return change
			}
		}
	}
	await(func(c codexsup.Change) bool { return c.Type == codexsup.ChangeResync })
	p.host()

	desktop := p.node.Home.Dial(t)
	expect.Must(codextest.RunTurn(ctx, desktop, source.ID, "from the desktop"))(t)
	held := await(func(c codexsup.Change) bool { return c.Session != nil && c.Session.Activity == codexsup.ActivityHeld })
	if held.HostID != "node:"+p.nodeID || held.ThreadID != source.ID || held.Session.CanArchive || runtime.GOOS == "linux" && held.Session.HeldBy == nil {
		t.Fatalf("got %+v, %+v", held, held.Session)
	}
	expect.OK(t, desktop.ArchiveThread(ctx, nil, source.ID))
	expect.Same(t, "the removed thread", await(func(c codexsup.Change) bool { return c.Type == codexsup.ChangeRemoved }).ThreadID, source.ID)
}
