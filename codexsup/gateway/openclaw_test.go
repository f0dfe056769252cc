package gateway

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/wire"
)

func TestCatalogMethods(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	thread := f.home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "a secret prompt", Assistant: "1"}, {User: "two", Assistant: "2"}}})
	r := f.operator(codexsup.ScopeWrite)
	listed := r.do("sessions.catalog.list", `{"catalogId":"codex","agentId":"main","limitPerHost":5}`)
	expect.Contains(t, listed, `{"catalogs":[{"id":"codex","label":"Codex","capabilities":{"continueSession":true,"archive":true},"hosts":[{"hostId":"gateway:local"`, thread.ID)
	if strings.Contains(listed, "secret") || strings.Contains(listed, f.home.Dir) {
		t.Errorf("a preview or a path is in %s", listed)
	}
	expect.Contains(t, r.do("sessions.catalog.list", `{"limitPerHost":101}`), `"hosts":[],"error":{"code":"catalog_error"`)
	expect.Same(t, "another catalog", f.refusal(expect.ErrOf(r.try("sessions.catalog.list", `{"catalogId":"other"}`))).Code, wire.InvalidRequest)

	at := `{"catalogId":"codex","hostId":"gateway:local","threadId":"` + thread.ID + `"`
	var texts []string
	for cursor := ""; len(texts) == 0 || cursor != ""; {
		page := decode[catalogReadResult](t, r.do("sessions.catalog.read", at+`,"limit":3,"cursor":"`+cursor+`"}`))
		expect.Same(t, "the label", page.Label, "Local Codex")
		for _, item := range page.Items {
			texts = append(texts, item.Text)
		}
		cursor = page.NextCursor
	}
	expect.Same(t, "the items", texts, []string{"2", "two", "1", "a secret prompt"})
	expect.Same(t, "too many items", f.refusal(expect.ErrOf(r.try("sessions.catalog.read", at+`,"limit":51}`))).Details.Codexsup.Code, "invalid_argument")

	key := decode[chatRef](t, r.do("sessions.catalog.continue", at+`}`)).Key
	expect.Contains(t, key, "agent:main:harness:codex:supervision:")
	refusal := f.refusal(expect.ErrOf(r.try("sessions.catalog.archive", at+`,"confirmNoOtherRunner":true}`)))
	expect.Same(t, "the codes", []string{refusal.Code, refusal.Details.Code, refusal.Details.Codexsup.Code}, []string{"INVALID_REQUEST", "catalog_error", "branch_pending"})
	expect.OK(t, f.sup.Abandon(f.ctx, key))
	expect.Same(t, "no confirmation", f.refusal(expect.ErrOf(r.try("sessions.catalog.archive", at+`}`))).Details.Codexsup.Code, "confirmation_required")
	expect.Same(t, "the archive", r.do("sessions.catalog.archive", at+`,"confirmNoOtherRunner":true}`), `{"ok":true}`)
}

func TestFirstHostDoesNotWaitForASlowNode(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	node, r := f.node("box"), f.operator(codexsup.ScopeWrite)
	finish := func() {
		node.answer(next[wire.InvokeRequest](node, wire.EventInvokeRequest), `"ok":true,"payload":{"sessions":[]}`)
	}
	expect.Must(collect(f.sup.List(f.ctx, codexsup.Query{HostIDs: []string{codexsup.LocalHost}})))(t)

	var hosts []string
	for host, err := range f.client(f.g.Token()).List(f.ctx, codexsup.Query{}) {
		if expect.OK(t, err); len(hosts) == 0 {
			finish()
		}
		hosts = append(hosts, host.HostID)
	}
	expect.Same(t, "the hosts", hosts, []string{codexsup.LocalHost, "node:" + node.id})

	replied := make(chan string, 1)
	go func() {
		result, _ := r.try("sessions.catalog.list", `{"progressId":"p","search":"anew"}`)
		replied <- result
	}()
	first := next[catalogHostEvent](r, "sessions.catalog.host")
	expect.Same(t, "the first event", []string{first.ProgressID, first.Agent, first.Catalog.Hosts[0].HostID}, []string{"p", "main", codexsup.LocalHost})
	finish()
	expect.Same(t, "the second event", next[catalogHostEvent](r, "sessions.catalog.host").Catalog.Hosts[0].Label, "box")
	expect.Same(t, "the hosts in the reply", len(decode[catalogListResult](t, receive(f, replied)).Catalogs[0].Hosts), 2)
}

func TestChatMethods(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	r, reader, blind := f.operator(codexsup.ScopeAdmin), f.operator(codexsup.ScopeRead), f.operator(codexsup.ScopePairing)
	chat := `{"sessionKey":"` + key + `"`
	send := func(id, more string) string {
		return r.do("chat.send", chat+`,"message":"say `+id+`","idempotencyKey":"`+id+`","deliver":false`+more+`}`)
	}
	heard := func() string {
		event := next[chatEvent](reader, "chat")
		return strings.TrimSpace(fmt.Sprint(event.RunID, " ", event.Seq, " ", event.State, " ", event.DeltaText))
	}

	held := codextest.HoldBetween("a", "b")
	f.home.Model.Enqueue(held.Reply)
	expect.Same(t, "the reply", send("one", ""), `{"runId":"one","status":"started"}`)
	expect.Same(t, "an event", heard(), "one 1 delta a")
	expect.Same(t, "a repeat", send("one", ""), `{"runId":"one","status":"in_flight"}`)
	expect.Same(t, "an abort of another run", r.do("chat.abort", chat+`,"runId":"two"}`), `{"ok":true,"aborted":false,"runIds":[]}`)
	held.Release()
	expect.Same(t, "an event", heard(), "one 2 delta b")
	expect.Contains(t, string(next[jsonx.Raw](reader, "chat")), `"state":"final","message":{"role":"assistant","content":[{"type":"text","text":"ab"}]`)

	newest := r.do("chat.history", chat+`,"limit":2}`)
	expect.Contains(t, newest, `"messages":[{"role":"user","content":"say one"`, `"text":"ab"`, `"hasMore":true,"nextOffset":2`)
	expect.Same(t, "the older messages", len(decode[chatHistoryResult](t, r.do("chat.history", chat+`,"offset":2}`)).Messages), 2)

	held = codextest.Hold(codextest.Say("never"))
	f.home.Model.Enqueue(held.Reply)
	send("two", "")
	receive(f, held.Started)
	expect.Same(t, "the abort", r.do("chat.abort", chat+`}`), `{"ok":true,"aborted":true,"runIds":["two"]}`)
	expect.Same(t, "an event", heard(), "two 1 aborted")
	f.home.Model.Enqueue(codextest.Fail("broken"))
	send("three", "")
	expect.Same(t, "an event", heard(), "three 1 error")
	f.home.Model.Enqueue(codextest.Hold(codextest.Say("never")).Reply)
	send("four", `,"timeoutMs":1`)
	expect.Same(t, "an event", heard(), "four 1 aborted")
	expect.Contains(t, f.refusal(expect.ErrOf(r.try("chat.send", chat+`,"message":"m","attachments":[{}]}`))).Message, "attachments")
	expect.Same(t, "the events of one who cannot read", len(blind.events), 0)
}

func TestNamingARuntimeChoosesNoModel(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	f := newFixture(t, func(s *setup) { s.StateDir = state })
	f.home.ShareConfig(filepath.Join(state, "agents", "main", "codex-home"))
	key := expect.Must(f.sup.NewChat(f.ctx, codexsup.ChatOptions{}))(t).Key
	expect.Must(expect.Must(f.sup.Send(f.ctx, key, codexsup.Input{Text: "one"}))(t).Wait(f.ctx))(t)
	f.operator(codexsup.ScopeAdmin).do("sessions.patch", `{"key":"`+key+`","agentRuntime":"codex"}`)
	expect.Same(t, "the chosen model", expect.Must(adapter.Of(f.sup).Store.Chat(f.ctx, key))(t).Model, "")
}

func TestSessionMethodsUnderTheLock(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	r, locked := f.operator(codexsup.ScopeAdmin), `{"key":"`+f.chat()+`"`
	for _, c := range [][2]string{
		{"sessions.delete", ""}, {"sessions.reset", `,"reason":"new"`},
		{"sessions.patch", `,"model":"other"`}, {"sessions.patch", `,"model":null`}, {"sessions.patch", `,"agentRuntime":"other"`},
	} {
		refusal := f.refusal(expect.ErrOf(r.try(c[0], locked+c[1]+"}")))
		expect.Contains(t, refusal.Code+" "+strings.ToLower(refusal.Message), "INVALID_REQUEST", "model selection is locked")
	}
	expect.Contains(t, r.do("sessions.patch", locked+`,"label":"Straße"}`), `"label":"Straße"`, `"modelSelectionLocked":true`)

	plain := `{"key":"` + expect.Must(f.sup.NewChat(f.ctx, codexsup.ChatOptions{Title: "plain"}))(t).Key + `"`
	expect.Contains(t, r.do("sessions.list", `{"search":"STRASSE"}`), `"count":1,"totalCount":1,"hasMore":false`)
	expect.Contains(t, r.do("sessions.list", `{"limit":1}`), `"count":1,"totalCount":2,"hasMore":true`)
	expect.Contains(t, r.do("sessions.list", `{"offset":5}`), `"sessions":[]`)
	patched := decode[sessionResult](t, r.do("sessions.patch", plain+`,"label":null,"model":"m","agentRuntime":"codex"}`)).Entry
	expect.Same(t, "the label and the model", []string{patched.Label, patched.Model}, []string{"", "m"})
	f.refusal(expect.ErrOf(r.try("sessions.delete", plain+`,"archivedOnly":true}`)))
	r.do("sessions.reset", plain+`}`)
	expect.Contains(t, r.do("sessions.delete", plain+`}`), `"deleted":true`)
	expect.Contains(t, r.do("sessions.list", `{}`), `"totalCount":1`)
}

// foreignGateway has none of our methods. It records each request and answers
// it with the members that replies has for its method.
func foreignGateway(t *testing.T, replies map[string]string) (url string, requests <-chan string) {
	seen := make(chan string, 16)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		for out := `{"type":"event","event":"connect.challenge","payload":{"nonce":"n","ts":1}}`; socket.Write(t.Context(), websocket.MessageText, []byte(out)) == nil; {
			f, err := wire.Read(t.Context(), socket)
			if err != nil {
				return
			}
			members := `"ok":true,"payload":{"protocol":4}`
			if f.Name != wire.MethodConnect {
				seen <- string(f.Body)
				members = replies[f.Name]
			}
			out = `{"type":"res","id":"` + f.ID + `",` + members + `}`
		}
	}))
	t.Cleanup(web.Close)
	return web.URL, seen
}

func TestClientAtOpenClawsGateway(t *testing.T) {
	f := &fixture{t: t, ctx: t.Context()}
	var requests <-chan string
	f.url, requests = foreignGateway(t, map[string]string{
		"sessions.catalog.list":     `"ok":true,"payload":{"catalogs":[{"id":"codex","hosts":[{"hostId":"gateway:local","canStartTerminal":true,"sessions":[{"threadId":"t","name":"a preview","updatedAt":17.25,"canOpenTerminal":false}]}]}]}`,
		"sessions.catalog.continue": `"ok":true,"payload":{"sessionKey":"key"}`,
		"sessions.catalog.archive":  `"ok":false,"error":{"code":"INVALID_REQUEST","message":"it is active","details":{"code":"catalog_error"}}`,
	})
	c, ref := f.client("token"), codexsup.Ref{ThreadID: "t"}

	expect.Refused(t, expect.ErrOf(c.Archive(f.ctx, ref, codexsup.ArchiveOptions{DryRun: true, ConfirmNoOtherRunner: true})), codexsup.ErrUnsupportedVersion)
	expect.Refused(t, expect.ErrOf(c.Archive(f.ctx, ref, codexsup.ArchiveOptions{})), codexsup.ErrConfirmationRequired)
	expect.Refused(t, expect.ErrOf(collect(c.List(f.ctx, codexsup.Query{Cwd: "/"}))), codexsup.ErrUnsupportedVersion)
	expect.Refused(t, expect.ErrOf(collect(c.Watch(f.ctx, codexsup.Query{}))), codexsup.ErrUnsupportedVersion)
	expect.Contains(t, expect.Refused(t, expect.ErrOf(c.Chats(f.ctx)), codexsup.ErrUnsupportedVersion).Message, "needs a codexsup Gateway")

	expect.Same(t, "the hosts", expect.Must(collect(c.List(f.ctx, codexsup.Query{Limit: 5})))(t), []codexsup.Host{{
		HostID: codexsup.LocalHost, CanStartTerminal: new(true),
		Sessions: []codexsup.Session{{ThreadID: "t", Name: "a preview", UpdatedAt: 17, CanOpenTerminal: new(false)}},
	}})
	expect.Same(t, "the first request", <-requests, `{"catalogId":"codex","limitPerHost":5}`)
	expect.Same(t, "the key", expect.Must(c.Continue(f.ctx, ref))(t).Key, "key")
	expect.Same(t, "the request", <-requests, `{"catalogId":"codex","hostId":"gateway:local","threadId":"t"}`)
	expect.Refused(t, expect.ErrOf(c.Archive(f.ctx, ref, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true})), codexsup.ErrIneligible)
	expect.Same(t, "the request", <-requests, `{"catalogId":"codex","hostId":"gateway:local","threadId":"t","confirmNoOtherRunner":true}`)
}

func TestTheCatalogTakesTheParamsOfOpenClawsNewerUI(t *testing.T) {
	t.Parallel()
	r := newFixture(t).operator(codexsup.ScopeWrite)
	for params, hosts := range map[string]int{`{"progressId":"p","allowPartialResults":true}`: 1, `{"metadataOnly":true}`: 0} {
		expect.Same(t, "the hosts for "+params, len(decode[catalogListResult](t, r.do("sessions.catalog.list", params)).Catalogs[0].Hosts), hosts)
	}
}
