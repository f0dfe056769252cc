package interop_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestOpenClawNodePairsWithOurGatewayAndRunsATurn(t *testing.T) {
	ctx, oc := openClaw(t)
	home := codextest.NewHome(t)
	home.Codex = oc.Codex
	named, unnamed := addThreads(home)
	g := fleettest.NewGateway(t, nodecmd.Resume, nodecmd.StreamTurn)
	stopAtEnd(t, expect.Must(oc.StartNode(home.Dir, g.URL, expect.Must(g.NodeToken(ctx))(t), "theirs"))(t))
	nodeID := g.Approve(t, "theirs").NodeID
	hostID := "node:" + nodeID

	rows := awaitRows(ctx, t, g.Sup, codexsup.Query{HostIDs: []string{hostID}}, 2)
	expect.Same(t, "the newer row", rows[0].ThreadID, unnamed.ID)
	expect.Same(t, "the name of a thread with only a preview", rows[0].Name, "")
	sent := expect.Must(g.Invoke(ctx, codexsup.Invocation{NodeID: nodeID, Command: nodecmd.ThreadsList, Params: jsonx.Raw("{}"), Timeout: patience}))(t)
	expect.Same(t, "whether the node sends that preview", bytes.Contains(sent, []byte(secret)), true)
	expect.Same(t, "canContinue", rows[1].CanContinue, true)
	awaitRows(ctx, t, g.Sup, codexsup.Query{HostIDs: []string{hostID}, Search: secret}, 0)
	awaitRows(ctx, t, g.Sup, codexsup.Query{HostIDs: []string{hostID}, Search: "PARSER"}, 1)

	ref := codexsup.Ref{HostID: hostID, ThreadID: named.ID}
	chat := expect.Must(g.Sup.Continue(ctx, ref))(t)
	send := func(text string) (codexsup.Result, error) {
		return expect.Must(g.Sup.Send(ctx, chat.Key, codexsup.Input{Text: text}))(t).Wait(ctx)
	}
	expect.Same(t, "the reply", expect.Must(send("third"))(t).Text, codextest.Echo("third"))
	expect.Same(t, "how often the model saw the thread's past", home.Model.Last().Count("re second"), 1)
	expect.Same(t, "the number of the thread's turns", len(expect.Must(g.Sup.Transcript(ctx, ref, codexsup.Page{}))(t).Turns), 3)
	expect.Same(t, "the number of the Chat's messages", len(expect.Must(g.Sup.History(ctx, chat.Key, ""))(t).Messages), 6)

	expect.Must(codextest.RunTurn(ctx, home.Dial(t), named.ID, "from another client"))(t)
	if _, err := send("while it is held"); !errors.Is(err, codexsup.ErrHeldElsewhere) {
		t.Fatalf("a turn on a held thread gave %v", err)
	}
}
