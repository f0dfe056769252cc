package node_test

import (
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestANodePairsOnceAndThenNeedsNoToken(t *testing.T) {
	g, m := fleettest.NewGateway(t), fleettest.NewMachine(t, nil)
	statuses := make(chan node.Status, 100)
	opts := node.Options{URL: g.URL, Name: "box", OnStatus: func(s node.Status) { statuses <- s }}
	await := func(state node.State) (s node.Status) {
		for s.State != state {
			s = <-statuses
		}
		return s
	}
	wait, _ := m.RunNode(t, opts)
	expect.Refused(t, wait(), codexsup.ErrForbidden)

	opts.Token = expect.Must(g.NodeToken(t.Context()))(t)
	_, stop := m.RunNode(t, opts)
	id := await(node.Pairing).NodeID
	expect.Same(t, "the number of paired nodes", len(g.Nodes()), 0)
	expect.Same(t, "the approved id", g.Approve(t, "box").NodeID, id)
	await(node.Connected)
	second, _ := m.RunNode(t, opts)
	expect.Refused(t, second(), codexsup.ErrUnavailable)
	expect.OK(t, stop())

	opts.Token = ""
	wait, _ = m.RunNode(t, opts)
	expect.Same(t, "the id after a restart", await(node.Connected).NodeID, id)
	expect.OK(t, g.RevokeNode(t.Context(), id))
	expect.Refused(t, wait(), codexsup.ErrForbidden)

	expect.OK(t, filepath.Walk(filepath.Join(m.StateDir, "node"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

// visit is a node's connection to a Gateway that checks nothing.
type visit struct {
	t       *testing.T
	socket  *websocket.Conn
	connect wire.Connect
}

func (v visit) write(frame []byte, err error) error {
	if err != nil {
		return err
	}
	return v.socket.Write(context.Background(), websocket.MessageText, frame)
}

func (v visit) invoke(command string) (result wire.InvokeResult) {
	expect.OK(v.t, v.write(wire.Event(wire.EventInvokeRequest, wire.InvokeRequest{ID: command, NodeID: v.connect.Device.ID, Command: command})))
	expect.OK(v.t, jsonx.Unmarshal(expect.Must(wire.Read(v.t.Context(), v.socket))(v.t).Body, &result))
	return result
}

// carelessGateway lets every node in.
func carelessGateway(t *testing.T) (url string, visits <-chan visit) {
	arrivals := make(chan visit, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		context.AfterFunc(t.Context(), func() { _ = socket.CloseNow() })
		v := visit{t: t, socket: socket}
		_ = v.write(wire.Event(wire.EventChallenge, wire.Challenge{Nonce: "n", Time: 1})) // the read fails too
		if f, err := wire.Read(context.Background(), socket); err == nil && jsonx.Unmarshal(f.Body, &v.connect) == nil && v.write(wire.Reply(f.ID, wire.Hello{})) == nil {
			arrivals <- v
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, arrivals
}

func TestANodeFailsClosedOnAnyOtherTransportScopeOrSwitch(t *testing.T) {
	url, visits := carelessGateway(t)
	m := fleettest.NewMachine(t, nil)
	usual := m.Sup.Settings()
	m.RunNode(t, node.Options{URL: url, AllowResume: true})
	everything := (<-visits).connect.Commands
	expect.Same(t, "whether it offers reads and turns", slices.Contains(everything, nodecmd.ThreadsList) && slices.Contains(everything, nodecmd.Resume), true)

	for name, settings := range map[string]codexsup.Settings{
		"unix":       {AppServer: codexsup.AppServer{Transport: appserver.Unix, URL: "unix://" + filepath.Join(t.TempDir(), "none")}},
		"websocket":  {AppServer: codexsup.AppServer{Transport: appserver.WebSocket, URL: "ws" + url[len("http"):]}},
		"agent home": {AppServer: codexsup.AppServer{Command: m.Home.Codex, HomeScope: codexsup.AgentHome}},
		"no catalog": {AppServer: usual.AppServer, CatalogDisabled: true},
	} {
		expect.OK(t, m.Sup.Configure(settings))
		v := <-visits
		expect.Same(t, name+": the number of commands and capabilities", len(v.connect.Commands)+len(v.connect.Caps), 0)
		for _, command := range everything {
			if result := v.invoke(command); result.OK || result.Error.Code != nodecmd.Refusal("forbidden") {
				t.Fatalf("%s: %s gave %+v", name, command, result)
			}
		}
		expect.OK(t, m.Sup.Configure(usual))
		expect.Same(t, "the number of commands afterwards", len((<-visits).connect.Commands), len(everything))
	}
}

func TestANodeRunsNoTurnUnlessItsOperatorAllowsAndComesBackWhenCut(t *testing.T) {
	url, visits := carelessGateway(t)
	fleettest.NewMachine(t, nil).RunNode(t, node.Options{URL: url})
	for _, command := range []string{nodecmd.Resume, nodecmd.StreamTurn, "system.run"} {
		v := <-visits
		expect.Same(t, "whether it declares "+command, slices.Contains(v.connect.Commands, command), false)
		expect.Same(t, "the error", v.invoke(command).Error.Code, nodecmd.Refusal("forbidden"))
		expect.OK(t, v.socket.CloseNow())
	}
}

func TestANodeGivesUpOnAURLThatCannotWork(t *testing.T) {
	wait, _ := fleettest.NewMachine(t, nil).RunNode(t, node.Options{URL: "no scheme"})
	expect.Refused(t, wait(), codexsup.ErrInvalidArgument)
}

func TestANodeSaysPlainlyThatItsGatewayWent(t *testing.T) {
	url, visits := carelessGateway(t)
	statuses := make(chan node.Status, 100)
	fleettest.NewMachine(t, nil).RunNode(t, node.Options{URL: url, OnStatus: func(s node.Status) { statuses <- s }})
	expect.Same(t, "the first state", (<-statuses).State, node.Connected)
	expect.OK(t, (<-visits).socket.CloseNow())
	expect.Same(t, "the message", (<-statuses).Message, "the connection to the Gateway was lost: it hung up; trying again")

	expect.Same(t, "the next state", (<-statuses).State, node.Connected)
	_ = (<-visits).socket.Close(websocket.StatusServiceRestart, "restarting") // the node may not wait to acknowledge it
	expect.Same(t, "the message", (<-statuses).Message, `the connection to the Gateway was lost: it hung up, saying "restarting"; trying again`)
}
