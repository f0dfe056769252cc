package node_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/nodecmd"
)

// pair is a Gateway and an approved node, each with a real Codex of its own
// that starts on first use.
type pair struct {
	t       *testing.T
	gateway *fleettest.Gateway
	node    fleettest.Machine
	link    *fleettest.Link
	nodeID  string
	stop    func() error
}

var (
	byResume = []string{nodecmd.Resume}
	byStream = []string{nodecmd.Resume, nodecmd.StreamTurn}
)

// newPair's Gateway allows these dangerous commands, and its node allows turns if it does.
func newPair(t *testing.T, allow ...string) *pair {
	p := &pair{t: t, gateway: fleettest.NewGateway(t, allow...), node: fleettest.NewMachine(t, nil)}
	p.link = fleettest.NewLink(t, p.gateway.URL)
	p.start(len(allow) > 0)
	return p
}

// eachWay runs a test with the spec's resume command, the streamed turn and the owned one.
func eachWay(t *testing.T, test func(t *testing.T, p *pair)) {
	t.Run("resume", func(t *testing.T) { test(t, newPair(t, byResume...)) })
	t.Run("stream", func(t *testing.T) { test(t, newPair(t, byStream...)) })
	t.Run("owned", func(t *testing.T) { test(t, newPair(t, byOwning...)) })
}

func (p *pair) start(allowResume bool) {
	token := expect.Must(p.gateway.NodeToken(p.t.Context()))(p.t)
	var connected atomic.Bool
	_, p.stop = p.node.RunNode(p.t, node.Options{URL: p.link.URL, Token: token, Name: "box", AllowResume: allowResume, OnStatus: func(s node.Status) {
		if s.State == node.Connected {
			connected.Store(true)
		}
	}})
	p.nodeID = p.gateway.Approve(p.t, "box").NodeID
	// The Gateway knows first. A node that stops before it has heard has no token of its own.
	expect.Eventually(p.t, "the node has saved its pairing", connected.Load)
}

func (p *pair) disconnect() {
	expect.OK(p.t, p.stop())
	expect.Eventually(p.t, "the node is gone", func() bool { return !p.gateway.Nodes()[0].Connected })
}

func (p *pair) thread(prompts ...string) codextest.Thread {
	var thread codextest.Thread
	for _, prompt := range prompts {
		thread.Turns = append(thread.Turns, codextest.Turn{User: prompt, Assistant: "re " + prompt})
	}
	return p.node.Home.Add(thread)
}

func (p *pair) ref(thread string) codexsup.Ref {
	return codexsup.Ref{HostID: "node:" + p.nodeID, ThreadID: thread}
}

func (p *pair) query() codexsup.Query { return codexsup.Query{HostIDs: []string{"node:" + p.nodeID}} }

func (p *pair) host() (host codexsup.Host) {
	p.t.Helper()
	// A list gives a node 8 seconds, which a loaded machine's Codex can need to start.
	expect.Eventually(p.t, "the node answers in time", func() bool {
		for listed, err := range p.gateway.Sup.List(p.t.Context(), p.query()) {
			expect.OK(p.t, err)
			host = listed
		}
		return host.Error == nil || !host.Connected
	})
	return host
}

func (p *pair) chat(thread string) string {
	p.t.Helper()
	return expect.Must(p.gateway.Sup.Continue(p.t.Context(), p.ref(thread)))(p.t).Key
}

func (p *pair) send(key string, in codexsup.Input) codexsup.Turn {
	p.t.Helper()
	return expect.Must(p.gateway.Sup.Send(p.t.Context(), key, in))(p.t)
}

func (p *pair) try(key string, in codexsup.Input) (codexsup.Result, error) {
	turn, err := p.gateway.Sup.Send(p.t.Context(), key, in)
	if err != nil {
		return codexsup.Result{}, err
	}
	return turn.Wait(p.t.Context())
}

func (p *pair) say(key, text string) {
	p.t.Helper()
	expect.Same(p.t, "the reply", expect.Must(p.try(key, codexsup.Input{Text: text}))(p.t).Text, codextest.Echo(text))
}

// hold starts a turn that the model keeps waiting.
func (p *pair) hold(key string, in codexsup.Input) codexsup.Turn {
	held := codextest.Hold(codextest.Say("too late"))
	p.node.Home.Model.Enqueue(held.Reply)
	turn := p.send(key, in)
	<-held.Started
	return turn
}

func (p *pair) messages(key string) []codexsup.Message {
	return expect.Must(p.gateway.Sup.History(p.t.Context(), key, ""))(p.t).Messages
}

// turns counts a thread's turns on the node itself.
func (p *pair) turns(thread string) int {
	return len(expect.Must(p.node.Sup.Transcript(p.t.Context(), codexsup.Ref{ThreadID: thread}, codexsup.Page{}))(p.t).Turns)
}

// invoke asks the node directly, past the gates of the Gateway's Supervisor.
func (p *pair) invoke(command, params string) (string, error) {
	reply, err := p.gateway.Invoke(p.t.Context(), codexsup.Invocation{NodeID: p.nodeID, Command: command, Params: jsonx.Raw(params), Timeout: nodecmd.MaxResumeTimeout})
	return string(reply), err
}

func nodeCode(t *testing.T, err error, want string) {
	t.Helper()
	if failure, ok := errors.AsType[*codexsup.NodeError](err); !ok || failure.Code != want {
		t.Fatalf("got %v, want %s", err, want)
	}
}
