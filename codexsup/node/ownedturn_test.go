package node_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

var (
	byOwning = []string{nodecmd.Resume, nodecmd.Turn.Name}
	accept   = codexsup.Answer{Decision: codexsup.Accept}
)

func until(next func() codexsup.Event, kind codexsup.EventType) codexsup.Event {
	for {
		if event := next(); event.Type == kind {
			return event
		}
	}
}

// said gives the messages after the mirror, each user's with its delivery.
func (p *pair) said(key string) (lines []string) {
	for _, m := range p.messages(key) {
		if !m.Imported {
			lines = append(lines, strings.TrimSpace(m.Text+" "+string(m.Delivery)))
		}
	}
	return lines
}

func (p *pair) awaitNode(connected bool) {
	expect.Eventually(p.t, "the node's link has changed", func() bool { return p.gateway.Nodes()[0].Connected == connected })
}

func TestATurnAndItsRequestOutlastALostLinkAndARestart(t *testing.T) {
	p, ctx := newPair(t, byOwning...), t.Context()
	thread := p.thread("hello").ID
	key := p.chat(thread)
	p.node.Home.Model.Enqueue(codextest.Command("echo once >> proof"), codextest.Say("all done"))
	turn := p.send(key, codexsup.Input{Text: "go", IdempotencyKey: "k", Interactive: true})
	next := pull(t, turn.Events(ctx))
	request := until(next, codexsup.EventRequest).Request

	// An answer that the node has not confirmed does not count.
	p.link.Silence()
	answered := make(chan error)
	go func() { answered <- turn.Answer(ctx, request.ID, accept) }()
	p.link.Lead("ws://127.0.0.1:0")
	p.link.Cut()
	if err := <-answered; err == nil {
		t.Fatal("an answer that never reached the node succeeded")
	}
	expect.Same(t, "the requests that wait", len(expect.Must(turn.Requests(ctx))(t)), 1)
	p.link.Lead(p.gateway.URL)
	for event := next(); event.Text != "The node is back."; event = next() {
		expect.Same(t, "an event while the node is away", event.Type, codexsup.EventNotice)
	}
	p.send(key, codexsup.Input{Text: "and then", IdempotencyKey: "q", Queue: true})

	expect.OK(t, p.gateway.Close())
	until(next, codexsup.EventNotice)
	p.gateway.Stop(t)
	expect.Refused(t, until(next, codexsup.EventDone).Error, codexsup.ErrUncertain)
	p.gateway.Start(t)
	p.link.Lead(p.gateway.URL)
	turn = expect.Must(p.gateway.Sup.Attach(ctx, key, "k"))(t)
	next = pull(t, turn.Events(ctx))
	expect.Same(t, "the request after the restart", until(next, codexsup.EventRequest).Request.ID, request.ID)
	p.awaitNode(true)
	expect.OK(t, turn.Answer(ctx, request.ID, accept))
	expect.Same(t, "the reply", until(next, codexsup.EventDone).Text, "all done")
	expect.Must(expect.Must(p.gateway.Sup.Attach(ctx, key, "q"))(t).Wait(ctx))(t)

	expect.Same(t, "the history", p.said(key), []string{"go delivered", "all done", "and then delivered", codextest.Echo("and then")})
	expect.Same(t, "the tool call in it", p.messages(key)[2].Work[0].Status, "completed")
	expect.Same(t, "what ran", string(expect.Must(os.ReadFile(filepath.Join(p.node.Home.Work, "proof")))(t)), "once\n")
}

func TestANodeKnowsWhichKeysItHasRun(t *testing.T) {
	p, ctx := newPair(t, byOwning...), t.Context()
	thread := p.thread("hello").ID
	turn := adapter.Of(p.gateway.Sup).Nodes.Turn(p.nodeID, thread, "", "k")
	for _, err := range turn.Events(ctx) {
		expect.Same(t, "what the node says", err.Error(), "the node never had the turn")
	}

	// A node that was restarted still runs a key once, and tells of its turn.
	in := codexsup.Input{Text: "go"}
	for range 2 {
		expect.OK(t, turn.Start(ctx, nodecmd.Send, in))
		expect.Refused(t, turn.Start(ctx, nodecmd.Send, codexsup.Input{Text: "other"}), codexsup.ErrInvalidArgument)
		reply := ""
		for event, err := range turn.Events(ctx) {
			if expect.OK(t, err); event.Entry != nil {
				reply = event.Entry.Text
			}
		}
		expect.Same(t, "the reply", reply, codextest.Echo("go"))
		p.disconnect()
		p.start(true)
	}
	expect.Same(t, "the number of turns", p.turns(thread), 2)
}

func TestATurnWhoseNodeIsStoppedOrRevokedSaysSo(t *testing.T) {
	p, ctx := newPair(t, byOwning...), t.Context()
	key := p.chat(p.thread("hello").ID)
	turn := p.hold(key, codexsup.Input{Text: "slow"})
	p.disconnect()
	p.start(true)
	result, _ := turn.Wait(ctx)
	expect.Same(t, "how it ended", []any{result.Status, result.Cause}, []any{codexsup.Interrupted, codexsup.CauseShutdown})

	turn = p.hold(key, codexsup.Input{Text: "slower"})
	expect.OK(t, p.gateway.RevokeNode(ctx, p.nodeID))
	expect.Refused(t, expect.ErrOf(turn.Wait(ctx)), codexsup.ErrUncertain)
	expect.Must(p.gateway.Sup.CloseChat(ctx, key))(t)
}

func TestANodeChatTakesSteersImagesSideQuestionsCompactionAndRelease(t *testing.T) {
	p, ctx := newPair(t, byOwning...), t.Context()
	sup, thread, script := p.gateway.Sup, p.thread("hello").ID, p.node.Home.Model
	key := p.chat(thread)
	var picture bytes.Buffer
	expect.OK(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))

	script.Enqueue(codextest.Command("true").WithUsage(10, 0, 5))
	turn := p.send(key, codexsup.Input{Text: "look", Interactive: true, Images: []codexsup.Image{{Data: picture.Bytes()}}})
	next := pull(t, turn.Events(ctx))
	request := until(next, codexsup.EventRequest).Request
	expect.Same(t, "whether the model got the image", bytes.Contains(script.Last().Body, []byte("data:image/")), true)

	aside := expect.Must(expect.Must(sup.Ask(ctx, key, codexsup.Input{Text: "why?"}))(t).Wait(ctx))(t)
	expect.Same(t, "the side answer, and whether it saw the thread", []any{aside.Text, script.Last().Count("re hello")}, []any{codextest.Echo("why?"), 1})
	writer := sup.As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}})
	expect.Refused(t, expect.ErrOf(writer.Ask(ctx, key, codexsup.Input{Text: "why?"})), codexsup.ErrForbidden)

	steer := p.send(key, codexsup.Input{Text: "also this", Steer: true})
	expect.OK(t, turn.Answer(ctx, request.ID, accept))
	expect.Same(t, "whether tokens are counted", until(pull(t, turn.Events(ctx)), codexsup.EventUsage).Usage != nil, true)
	expect.Must(steer.Wait(ctx))(t)
	expect.Same(t, "the history", p.said(key), []string{"look delivered", "also this delivered", codextest.Echo("also this")})
	expect.Same(t, "the number of turns", p.turns(thread), 2)

	before := script.Count()
	expect.Must(p.try(key, codexsup.Input{Text: "/compact"}))(t)
	expect.Same(t, "the compaction's requests", script.Count()-before, 1)
	expect.Same(t, "the handoff", expect.Must(sup.Release(ctx, key))(t).Command, "codex resume "+thread)
	expect.Must(codextest.RunTurn(ctx, p.node.Home.Dial(t), thread, "from the desktop"))(t)
	said := p.said(key)
	expect.Same(t, "the Chat's newest message", said[len(said)-1], codextest.Echo("from the desktop"))
}

func TestANodeChatIsPinnedToItsHome(t *testing.T) {
	for _, allow := range [][]string{byResume, byStream, byOwning} {
		p := newPair(t, allow...)
		key := p.chat(p.thread("hello").ID)
		p.disconnect()
		other := fleettest.NewMachine(t, nil)
		other.StateDir = p.node.StateDir
		other.RunNode(t, node.Options{URL: p.link.URL, Name: "box", AllowResume: true})
		p.awaitNode(true)
		_, err := p.try(key, codexsup.Input{Text: "go"})
		expect.Refused(t, err, codexsup.ErrIneligible)
		expect.Same(t, "whether it names the home", strings.Contains(err.Error(), "another Codex home"), true)
		expect.Same(t, "the delivery", p.messages(key)[2].Delivery, model.Undelivered)
	}
}
