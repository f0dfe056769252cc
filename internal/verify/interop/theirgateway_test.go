package interop_test

import (
	"context"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/internal/verify/openclawtest"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestOpenClawGateway(t *testing.T) {
	ctx, oc := openClaw(t)
	home := codextest.NewHome(t)
	named, unnamed := addThreads(home)
	g := expect.Must(oc.StartGateway(ctx, home.Dir))(t)
	stopAtEnd(t, g.Process)
	var client *gateway.Client
	expect.Eventually(t, "our client is let in", func() bool {
		client, _ = gateway.Dial(ctx, gateway.DialOptions{URL: g.URL, Token: g.Token}) // it stalls for seconds at a time
		return client != nil
	})
	defer client.Close()

	t.Run("OurClientListsContinuesAndArchives", func(t *testing.T) {
		local := codexsup.Query{HostIDs: []string{codexsup.LocalHost}}
		expect.Same(t, "the older row's name", awaitRows(ctx, t, client, local, 2)[1].Name, named.Name)
		chat := expect.Must(client.Continue(ctx, codexsup.Ref{ThreadID: named.ID}))(t)
		expect.Must(client.Archive(ctx, codexsup.Ref{ThreadID: unnamed.ID}, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true}))(t)
		expect.Same(t, "the remaining row's Chat", awaitRows(ctx, t, client, local, 1)[0].SessionKey, chat.Key)
	})
	t.Run("OurNodePairsAndRunsATurn", func(t *testing.T) { ourNodeRunsATurn(ctx, t, g, client) })
}

func ourNodeRunsATurn(ctx context.Context, t *testing.T, g *openclawtest.Gateway, client *gateway.Client) {
	m := fleettest.NewMachine(t, nil)
	named, _ := addThreads(m.Home)
	_, stop := m.RunNode(t, node.Options{URL: g.URL, Token: g.Token, Name: "ours", AllowResume: true})
	var operator *openclawtest.Operator
	expect.Eventually(t, "an operator is let in", func() bool {
		operator, _ = g.Dial(ctx)
		return operator != nil
	})
	defer operator.Close()

	var pairs struct {
		Pending []struct {
			RequestID string `json:"requestId"`
			NodeID    string `json:"nodeId"`
		} `json:"pending"`
	}
	expect.Eventually(t, "the node asks to pair", func() bool {
		expect.OK(t, operator.Call(ctx, "node.pair.list", struct{}{}, &pairs))
		return len(pairs.Pending) > 0
	})
	expect.OK(t, operator.Call(ctx, "node.pair.approve", map[string]string{"requestId": pairs.Pending[0].RequestID}, nil))
	ref := codexsup.Ref{HostID: "node:" + pairs.Pending[0].NodeID, ThreadID: named.ID}
	onNode := codexsup.Query{HostIDs: []string{ref.HostID}}

	rows := awaitRows(ctx, t, client, onNode, 2)
	expect.Same(t, "the name of a thread with only a preview", rows[0].Name, "")
	expect.Same(t, "canContinue", rows[1].CanContinue, true)

	var texts []string
	for cursor := ""; len(texts) == 0 || cursor != ""; {
		var page nodecmd.ItemPage
		expect.OK(t, operator.Call(ctx, "sessions.catalog.read", struct {
			codexsup.Ref
			codexsup.Page
			CatalogID string `json:"catalogId"`
		}{ref, codexsup.Page{Limit: 3, Cursor: cursor}, "codex"}, &page))
		for _, item := range page.Items {
			texts = append(texts, item.Text)
		}
		expect.Same(t, "whether the page has items", len(page.Items) > 0, true)
		cursor = page.NextCursor
	}
	expect.Same(t, "the transcript", strings.Join(texts, ", "), "re second, second, re first, first")

	chat := expect.Must(client.Continue(ctx, ref))(t)
	expect.Same(t, "the reply", expect.Must(operator.Turn(ctx, chat.Key, "third"))(t), codextest.Echo("third"))
	expect.Same(t, "the number of the thread's turns", len(expect.Must(m.Sup.Transcript(ctx, codexsup.Ref{ThreadID: named.ID}, codexsup.Page{}))(t).Turns), 3)

	expect.OK(t, stop())
	connected := make(chan bool, 1)
	wait, _ := m.RunNode(t, node.Options{URL: g.URL, Name: "ours", AllowResume: true, OnStatus: func(s node.Status) {
		if s.State == node.Connected && len(connected) == 0 {
			connected <- true
		}
	}})
	go func() { _ = wait(); close(connected) }()
	if !<-connected {
		t.Fatalf("the node did not come back on its device token: %v", wait())
	}
}

// awaitRows lists one host until it has that many rows. OpenClaw fails a host
// while it loads its index, and changes that index in its own time.
func awaitRows(ctx context.Context, t *testing.T, service codexsup.Service, q codexsup.Query, want int) (rows []codexsup.Session) {
	t.Helper()
	expect.Eventually(t, "the host has the rows that it should", func() bool {
		for host, err := range service.List(ctx, q) {
			if rows = host.Sessions; err == nil && host.Error == nil && len(rows) == want {
				return true
			}
			t.Logf("%d rows, host error %v, error %v", len(rows), host.Error, err)
		}
		return false
	})
	return rows
}
