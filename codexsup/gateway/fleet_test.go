package gateway

import (
	"context"
	"errors"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

type invoked struct {
	reply jsonx.Raw
	err   error
}

// invoke starts a command, and returns once the node has it.
func (r *rawConn) invoke(ctx context.Context, call codexsup.Invocation) (wire.InvokeRequest, <-chan invoked) {
	call.NodeID, call.Command = r.id, nodecmd.ThreadsList
	if call.Timeout == 0 {
		call.Timeout = time.Hour
	}
	ended := make(chan invoked, 1)
	go func() {
		reply, err := r.f.g.Invoke(ctx, call)
		ended <- invoked{reply, err}
	}()
	return next[wire.InvokeRequest](r, wire.EventInvokeRequest), ended
}

func (r *rawConn) answer(request wire.InvokeRequest, members string) receipt {
	return decode[receipt](r.f.t, r.do(wire.MethodInvokeResult, `{"id":"`+request.ID+`","nodeId":"`+request.NodeID+`",`+members+`}`))
}

func (f *fixture) uncertain(err error) {
	f.t.Helper()
	if _, answered := errors.AsType[*codexsup.NodeError](err); err == nil || answered || errors.Is(err, codexsup.ErrNotInvoked) {
		f.t.Fatalf("got %v, want an uncertain outcome", err)
	}
}

func TestInvokeCarriesProgressInputAndResult(t *testing.T) {
	f := newFixture(t)
	node, input := f.node("box"), make(chan jsonx.Raw, 2)
	input <- jsonx.Raw(`"x"`)
	input <- jsonx.Raw(`"y"`)
	close(input)
	var chunks []string
	request, ended := node.invoke(f.ctx, codexsup.Invocation{Params: jsonx.Raw(`{"limit":1}`), Input: input, Progress: func(chunk string) { chunks = append(chunks, chunk) }})
	expect.Same(t, "the params", request.ParamsJSON, `{"limit":1}`)
	for seq, want := range []string{`"x"`, `"y"`} {
		expect.Same(t, "the input", next[wire.InvokeInput](node, wire.EventInvokeInput), wire.InvokeInput{ID: request.ID, NodeID: node.id, Seq: seq, PayloadJSON: want})
	}
	for i, seq := range []int{0, 1, 1, 2} {
		expect.OK(t, node.Notify(f.ctx, wire.MethodInvokeProgress, wire.InvokeProgress{InvokeID: request.ID, NodeID: node.id, Seq: seq, Chunk: "abcd"[i : i+1]}))
	}
	node.answer(request, `"ok":true,"payloadJSON":"[1]","payload":[2]`)
	expect.Same(t, "the outcome", receive(f, ended), invoked{reply: jsonx.Raw("[1]")})
	expect.Same(t, "the chunks", chunks, []string{"a", "b", "d"})

	request, ended = node.invoke(f.ctx, codexsup.Invocation{})
	node.answer(request, `"ok":false,"payloadJSON":null,"error":{"code":"NO","message":"because"}`)
	expect.Same[error](t, "the failure", receive(f, ended).err, &codexsup.NodeError{Code: "NO", Message: "because"})
}

func TestInvokeTellsNotInvokedFromUncertain(t *testing.T) {
	f := newFixture(t)
	node := f.pair(f.nodeOptions("box", nodecmd.ThreadsList, nodecmd.Resume))
	ended, cancel := context.WithCancel(f.ctx)
	cancel()
	for what, err := range map[string]error{
		"an unknown node":       expect.ErrOf(f.g.Invoke(f.ctx, codexsup.Invocation{NodeID: "far", Command: nodecmd.ThreadsList})),
		"an undeclared command": expect.ErrOf(f.g.Invoke(f.ctx, codexsup.Invocation{NodeID: node.id, Command: nodecmd.TurnsList})),
		"a dangerous command":   expect.ErrOf(f.g.Invoke(f.ctx, codexsup.Invocation{NodeID: node.id, Command: nodecmd.Resume})),
		"an ended context":      expect.ErrOf(f.g.Invoke(ended, codexsup.Invocation{NodeID: node.id, Command: nodecmd.ThreadsList})),
		"oversized params":      expect.ErrOf(f.g.Invoke(f.ctx, codexsup.Invocation{NodeID: node.id, Command: nodecmd.ThreadsList, Params: jsonx.Raw(strings.Repeat("1", wire.MaxFrame))})),
	} {
		if !errors.Is(err, codexsup.ErrNotInvoked) {
			t.Errorf("%s gave %v", what, err)
		}
	}
	node.do(wire.MethodNodeEvent, `{"event":"e"}`)
	expect.Same(t, "the frames that reached the node", len(node.events), 0)

	ctx, cancel := context.WithCancel(f.ctx)
	request, outcome := node.invoke(ctx, codexsup.Invocation{})
	cancel()
	f.uncertain(receive(f, outcome).err)
	expect.Same(t, "the cancelled command", next[wire.InvokeCancel](node, wire.EventInvokeCancel).InvokeID, request.ID)
	expect.Same(t, "a late answer", node.answer(request, `"ok":true`), receipt{OK: true, Ignored: true})

	if _, err := f.g.Invoke(f.ctx, codexsup.Invocation{NodeID: node.id, Command: nodecmd.ThreadsList, Timeout: 20 * time.Millisecond}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a silent node gave %v", err)
	}

	other := f.node("other")
	_, outcome = other.invoke(f.ctx, codexsup.Invocation{})
	other.Close()
	f.uncertain(receive(f, outcome).err)
}

func TestNodeCannotAnswerForAnother(t *testing.T) {
	f := newFixture(t)
	honest, liar := f.node("honest"), f.node("liar")
	request, ended := honest.invoke(f.ctx, codexsup.Invocation{})
	expect.Same(t, "a lie under the other's id", liar.answer(request, `"ok":true,"payload":"lie"`).Ignored, true)
	expect.Same(t, "a lie under its own", liar.answer(wire.InvokeRequest{ID: request.ID, NodeID: liar.id}, `"ok":true,"payload":"lie"`).Ignored, true)
	honest.answer(request, `"ok":true,"payload":"truth"`)
	expect.Same(t, "the reply", string(receive(f, ended).reply), `"truth"`)
	expect.Same(t, "OpenClaw's other news", f.refusal(expect.ErrOf(liar.try("node.skills.update", "{}"))).Message, "unknown method: node.skills.update")
}

func TestHungNodeHoldsUpOnlyItself(t *testing.T) {
	f := newFixture(t)
	hung, healthy := f.node("hung"), f.node("healthy")
	for range maxInvocations {
		hung.invoke(f.ctx, codexsup.Invocation{})
	}
	if _, err := f.g.Invoke(f.ctx, codexsup.Invocation{NodeID: hung.id, Command: nodecmd.ThreadsList}); !errors.Is(err, codexsup.ErrNotInvoked) {
		t.Fatalf("one more command gave %v", err)
	}
	request, ended := healthy.invoke(f.ctx, codexsup.Invocation{})
	healthy.answer(request, `"ok":true`)
	expect.OK(t, receive(f, ended).err)
}

func TestASlowReaderGetsOneNoticeForEachNode(t *testing.T) {
	f := newFixture(t)
	flapping, quiet, last := f.node("flapping"), f.node("quiet"), f.node("last")
	notices, stop := iter.Pull(f.g.Notices(f.ctx))
	defer stop()
	expect.Same(t, "the answer to a node's own news", decode[receipt](t, last.do(wire.MethodNodeEvent, `{"event":"node.host.stats"}`)), receipt{OK: true, Ignored: true})
	for i := range 20 {
		expect.OK(t, f.g.amendNode(flapping.id, func(record *pairedNode) { record.DisplayName = strings.Repeat("x", i+1) }))
	}
	expect.OK(t, f.g.RevokeNode(f.ctx, quiet.id))
	for _, want := range []string{flapping.id, quiet.id} {
		id, _ := notices()
		expect.Same(t, "the node in the notice", id, want)
	}
}

func TestRawInvokeOnlyReads(t *testing.T) {
	dangerous := []string{nodecmd.Resume, nodecmd.StreamTurn, nodecmd.SessionsList, "system.run"}
	f := newFixture(t, func(s *setup) { s.NodePolicy.Allow = dangerous })
	node, admin := f.pair(f.nodeOptions("box", append(dangerous, nodecmd.ThreadsList)...)), f.operator(codexsup.ScopeAdmin)
	params := func(command string) string {
		return `{"nodeId":"` + node.id + `","command":"` + command + `","idempotencyKey":"k"}`
	}
	for _, command := range dangerous {
		expect.Same(t, command, f.refusal(expect.ErrOf(admin.try("node.invoke", params(command)))).Code, wire.Forbidden)
	}
	for answer, want := range map[string]string{
		`"ok":true,"payloadJSON":"{\"sessions\":[]}"`: `"payload":{"sessions":[]}`,
		`"ok":true,"payload":{"sessions":[{"threadId":"t","status":"idle","archived":false,"fallbackName":"a preview"}]}`: `"archived":false}]`,
		`"ok":true,"payloadJSON":"{\"broken"`: "broke the protocol",
		`"ok":false,"error":{"code":"NO"}`:    `"nodeError":{"code":"NO"}`,
	} {
		replied := make(chan string, 1)
		go func() {
			result, err := admin.try("node.invoke", params(nodecmd.ThreadsList))
			if err != nil {
				refusal, _ := errors.AsType[*wire.Error](err)
				shown, _ := jsonx.Marshal(refusal)
				result = string(shown)
			}
			replied <- result
		}()
		request := next[wire.InvokeRequest](node, wire.EventInvokeRequest)
		expect.Same(t, "the command that reached the node", request.Command, nodecmd.ThreadsList)
		node.answer(request, answer)
		if got := receive(f, replied); !strings.Contains(got, want) {
			t.Errorf("the reply is %s, want %s in it", got, want)
		}
	}
}

func TestRawInvokeHasTheCatalogsPromises(t *testing.T) {
	f := newFixture(t)
	commands := []string{nodecmd.ThreadsList, nodecmd.TurnsList, nodecmd.TranscriptRead}
	node, writer := f.pair(f.nodeOptions("box", commands...)), f.operator(codexsup.ScopeWrite)
	call := func(command, params string) (string, error) {
		return writer.try("node.invoke", `{"nodeId":"`+node.id+`","command":"`+command+`","params":`+params+`}`)
	}
	for _, c := range []struct{ command, params, reply, want string }{
		{
			nodecmd.ThreadsList, `{"searchTerm":"SECRET"}`,
			`{"sessions":[{"threadId":"a","status":"idle","archived":false,"fallbackName":"my secret"},{"threadId":"b","status":"idle","archived":false,"name":"Secret"}]}`,
			`{"sessions":[{"threadId":"b","status":"idle","archived":false,"name":"Secret"}]}`,
		},
		{nodecmd.TurnsList, `{"threadId":"a"}`, `{"data":[],"codexHome":"/h"}`, `{"data":[]}`},
		{nodecmd.TranscriptRead, `{"threadId":"a"}`, `{"items":[]}`, `{"items":[]}`},
	} {
		replied := make(chan string, 1)
		go func() {
			result, _ := call(c.command, c.params)
			replied <- result
		}()
		request := next[wire.InvokeRequest](node, wire.EventInvokeRequest)
		expect.Same(t, "whether the node was asked to search", strings.Contains(request.ParamsJSON, "searchTerm"), false)
		node.answer(request, `"ok":true,"payload":`+c.reply)
		expect.Same(t, "the payload", string(decode[nodeInvokeResult](t, receive(f, replied)).Payload), c.want)
	}

	settings := f.sup.Settings()
	settings.CatalogDisabled = true
	expect.OK(t, f.sup.Configure(settings))
	for _, command := range commands {
		expect.Same(t, command, f.refusal(expect.ErrOf(call(command, `{}`))).Details.Codexsup.Code, string(codexsup.ErrCatalogDisabled.Code))
	}
}
