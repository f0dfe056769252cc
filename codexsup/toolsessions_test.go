package codexsup_test

import (
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

func TestLegacyListIsLoadedOnlyAndSendNeverWakesAnIdleThread(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools()
	f.home.Generate(1, 205)
	idle := f.source("idle")
	atlas, exec := f.home.Add(codextest.Thread{Source: "atlas"}), f.home.Add(codextest.Thread{Source: "exec"})
	child := f.home.Add(codextest.Thread{Parent: exec.ID})
	f.home.Add(codextest.Thread{Archived: true})
	other := f.sharedServer()
	_, err := codextest.RunTurn(f.ctx, other, idle.ID, "load it")
	f.ok(err)

	loaded := f.tool(codexsup.ToolSessionsList, `{"max_stored_sessions":1}`)
	sameList(t, "the loaded threads", loaded.threadIDs(), idle.ID)
	same(t, "humanAttached", loaded.Sessions[0].Loaded, true)
	sameList(t, "the capped list", f.tool(codexsup.ToolSessionsList, `{"include_stored":true,"max_stored_sessions":3}`).threadIDs(),
		idle.ID, child.ID, exec.ID, atlas.ID)
	same(t, "the default cap", f.tool(codexsup.ToolSessionsList, `{"include_stored":true}`).Summary, "codex sessions: 201")
	same(t, "the whole list", f.tool(codexsup.ToolSessionsList, `{"include_stored":true,"max_stored_sessions":1000}`).Summary, "codex sessions: 209")
	for _, bad := range []string{`{"loaded_only":true}`, `{"max_stored_sessions":0}`, `{"max_stored_sessions":1001}`, `{"max_stored_sessions":1.5}`, `[]`} {
		f.toolRefused(codexsup.ErrInvalidArgument, codexsup.ToolSessionsList, "%s", bad)
	}

	requests, rollout := f.home.Model.Count(), f.read(atlas.Path)
	for _, id := range []string{idle.ID, atlas.ID} {
		for _, mode := range []string{"auto", "steer", "start"} {
			f.toolRefused(codexsup.ErrIneligible, codexsup.ToolSessionSend, `{"thread_id":%q,"text":"wake up","mode":%q}`, id, mode)
		}
		f.toolRefused(codexsup.ErrIneligible, codexsup.ToolSessionInterrupt, `{"thread_id":%q}`, id)
	}
	after := f.tool(codexsup.ToolSessionsList, `{}`)
	sameList(t, "the loaded threads", after.threadIDs(), idle.ID)
	same(t, "the status", after.Sessions[0].Status, "idle")
	same(t, "the model's requests", f.home.Model.Count(), requests)
	same(t, "the stored rollout", f.read(atlas.Path), rollout)
}

func TestSendAndInterruptActOnATurnOfASharedAppServer(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools()
	thread := f.source("hello").ID
	// This endpoint knows the thread too, but does not have it loaded.
	f.opts.Settings.Endpoints = []codexsup.Endpoint{{ID: "local"}}
	other := f.sharedServer()
	f.mentions(f.toolRefused(codexsup.ErrInvalidArgument, codexsup.ToolSessionRead, `{"thread_id":%q}`, thread), true, "endpoint_id")

	held, wait := f.holdElsewhere(other, thread)
	f.toolRefused(codexsup.ErrIneligible, codexsup.ToolSessionSend, `{"thread_id":%q,"text":"no","mode":"start"}`, thread)
	f.toolRefused(codexsup.ErrIneligible, codexsup.ToolSessionSend, `{"thread_id":%q,"text":"no","endpoint_id":"local"}`, thread)
	steered := f.tool(codexsup.ToolSessionSend, `{"thread_id":%q,"text":"turn left"}`, thread)
	held.Release()
	turn := wait()
	same(t, "the result", steered.text,
		`{"summary":"codex steer: `+turn.ID+`","result":{"endpointId":"shared","threadId":"`+thread+`","mode":"steer","turnId":"`+turn.ID+`"}}`)
	same(t, "what the model heard last", f.home.Model.Last().UserText(), "turn left")

	_, wait = f.holdElsewhere(other, thread)
	f.toolRefused(codexsup.ErrIneligible, codexsup.ToolSessionInterrupt, `{"thread_id":%q,"turn_id":%q}`, thread, turn.ID)
	stopped := f.tool(codexsup.ToolSessionInterrupt, `{"thread_id":%q}`, thread)
	turn = wait()
	same(t, "the summary", stopped.Summary, "codex interrupted: "+turn.ID)
	same(t, "the turn's status", turn.Status, appserver.TurnInterrupted)
}

func TestToolsOnAPrivateCodexReachTheTurnsOfChats(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools().proxied()
	key := f.branch(f.source("hello").ID).Key
	same(t, "the summary", f.tool(codexsup.ToolSessionsList, `{}`).Summary, "codex sessions: 0")
	made, _ := f.proxy.Connections()
	same(t, "the number of Codex processes", made, 1)

	turn, held := f.hold(key, codexsup.Input{Text: "work"})
	list := f.tool(codexsup.ToolSessionsList, `{}`)
	same(t, "the summary", list.Summary, "codex sessions: 1")
	same(t, "the status", list.Sessions[0].Status, "active")
	thread := list.Sessions[0].ThreadID
	read := f.tool(codexsup.ToolThreads, `{"action":"read","thread_id":%q,"include_turns":true}`, thread)
	same(t, "the turn's status", read.Thread.Turns[0].Status, appserver.TurnInProgress)
	f.tool(codexsup.ToolSessionSend, `{"thread_id":%q,"text":"turn left"}`, thread)
	held.Release()
	_, err := turn.Wait(f.ctx)
	f.ok(err)
	sameList(t, "the Chat's user messages", f.said(key, "user"), "hello", "work", "turn left")

	turn, _ = f.hold(key, codexsup.Input{Text: "more"})
	f.tool(codexsup.ToolSessionInterrupt, `{"thread_id":%q}`, thread)
	result, err := turn.Wait(f.ctx)
	f.ok(err)
	same(t, "the status", result.Status, codexsup.Interrupted)
}

func TestEachEndpointFailsAlone(t *testing.T) {
	f := newFixture(t).withTools()
	thread := f.source("hello").ID
	server := f.home.Listen(t, appserver.WebSocket)
	t.Setenv("ENDPOINT_TOKEN", server.AuthToken)
	gone := filepath.Join(t.TempDir(), "gone")
	f.opts.Settings.Endpoints = []codexsup.Endpoint{
		{ID: "no-socket", URL: "unix://" + gone},
		{ID: "good", URL: server.URL, AuthTokenEnv: "ENDPOINT_TOKEN"},
		{ID: "no-program", Command: gone},
		{ID: "no-token", URL: server.URL + "?key=hunter2", AuthTokenEnv: "UNSET_ENDPOINT_TOKEN"},
	}
	adjust := f.opts.AppServer
	f.opts.AppServer = func(o *appserver.Options) {
		adjust(o)
		sameList(t, "the variables kept from Codex", o.ClearEnv, "ENDPOINT_TOKEN", "UNSET_ENDPOINT_TOKEN")
	}

	probe := f.tool(codexsup.ToolEndpointProbe, `{}`)
	same(t, "the summary", probe.Summary, "codex endpoints: 1/4 ok")
	same(t, "the socket's URL", probe.Endpoints[0].URL, "unix://")
	f.mentions(probe.text, false, gone, "hunter2", server.AuthToken)
	list := f.tool(codexsup.ToolSessionsList, `{"include_stored":true}`)
	sameList(t, "the threads", list.threadIDs(), thread)
	same(t, "the number of errors", len(list.Errors), 3)
	f.mentions(list.Errors[2].Detail, true, "UNSET_ENDPOINT_TOKEN")
	same(t, "the summary", f.tool(codexsup.ToolSessionRead, `{"thread_id":%q}`, thread).Summary, "codex session: "+thread)
	f.toolRefused(codexsup.ErrUnavailable, codexsup.ToolSessionRead, `{"thread_id":%q,"endpoint_id":"no-socket"}`, thread)
	f.toolRefused(codexsup.ErrNotFound, codexsup.ToolSessionRead, `{"thread_id":%q,"endpoint_id":"other"}`, thread)
}

func TestEndpointConnectionsArePassiveReusedReplacedAndClosed(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools()
	thread := f.source("hello").ID
	proxy := f.home.NewProxy(t)
	f.opts.AppServer = func(o *appserver.Options) { o.Connect = proxy.Connect }
	f.opts.Settings.Endpoints = []codexsup.Endpoint{{ID: "one", Args: []string{"app-server"}}}
	connections := func(wantMade, wantOpen int) {
		t.Helper()
		made, _ := proxy.Connections()
		same(t, "the connections made", made, wantMade)
		f.eventually("the old connections close", func() bool { _, open := proxy.Connections(); return open == wantOpen })
	}

	f.tool(codexsup.ToolEndpointProbe, `{}`)
	f.tool(codexsup.ToolSessionsList, `{"include_stored":true}`)
	f.configure(func(s *codexsup.Settings) { s.AllowWriteControls = false })
	f.tool(codexsup.ToolSessionRead, `{"thread_id":%q,"include_turns":true}`, thread)
	connections(1, 1)
	same(t, "the calls that subscribe", len(proxy.Calls("thread/resume", "thread/start", "thread/fork")), 0)

	f.configure(func(s *codexsup.Settings) {
		s.Endpoints = []codexsup.Endpoint{{ID: "two", Args: []string{"app-server"}}}
	})
	f.tool(codexsup.ToolEndpointProbe, `{}`)
	connections(2, 1)
	f.ok(f.sup().Close())
	connections(2, 0)
}
