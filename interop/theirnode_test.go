package interop_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/fleettest"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestOpenClawNodePairsWithOurGatewayAndRunsATurn(t *testing.T) {
	ctx, oc := openClaw(t)
	home := codextest.NewHome(t)
	home.Codex = oc.Codex
	named, unnamed := addThreads(home)
	g := fleettest.NewGateway(t, nodecmd.Resume, nodecmd.StreamTurn)
	stopAtEnd(t, fleettest.Must(oc.StartNode(home.Dir, g.URL, fleettest.Must(g.NodeToken(ctx))(t), "theirs"))(t))
	nodeID := g.Approve(t, "theirs").NodeID
	hostID := "node:" + nodeID

	rows := awaitRows(ctx, t, g.Sup, codexsup.Query{HostIDs: []string{hostID}}, 2)
	same(t, "the newer row", rows[0].ThreadID, unnamed.ID)
	same(t, "the name of a thread with only a preview", rows[0].Name, "")
	sent := fleettest.Must(g.Invoke(ctx, codexsup.Invocation{NodeID: nodeID, Command: nodecmd.ThreadsList, Params: jsonx.Raw("{}"), Timeout: patience}))(t)
	same(t, "whether the node sends that preview", bytes.Contains(sent, []byte(secret)), true)
	same(t, "canContinue", rows[1].CanContinue, true)
	awaitRows(ctx, t, g.Sup, codexsup.Query{HostIDs: []string{hostID}, Search: secret}, 0)
	awaitRows(ctx, t, g.Sup, codexsup.Query{HostIDs: []string{hostID}, Search: "PARSER"}, 1)

	ref := codexsup.Ref{HostID: hostID, ThreadID: named.ID}
	chat := fleettest.Must(g.Sup.Continue(ctx, ref))(t)
	send := func(text string) (codexsup.Result, error) {
		return fleettest.Must(g.Sup.Send(ctx, chat.Key, codexsup.Input{Text: text}))(t).Wait(ctx)
	}
	same(t, "the reply", fleettest.Must(send("third"))(t).Text, codextest.Echo("third"))
	same(t, "how often the model saw the thread's past", home.Model.Last().Count("re second"), 1)
	same(t, "the number of the thread's turns", len(fleettest.Must(g.Sup.Transcript(ctx, ref, codexsup.Page{}))(t).Turns), 3)
	same(t, "the number of the Chat's messages", len(fleettest.Must(g.Sup.History(ctx, chat.Key, ""))(t).Messages), 6)

	fleettest.Must(codextest.RunTurn(ctx, home.Dial(t), named.ID, "from another client"))(t)
	if _, err := send("while it is held"); !errors.Is(err, codexsup.ErrHeldElsewhere) {
		t.Fatalf("a turn on a held thread gave %v", err)
	}
}
