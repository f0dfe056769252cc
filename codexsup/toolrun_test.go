package codexsup_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

func TestEachToolAgainstEachSwitchAndCaller(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	const words = "transcript-words"
	thread := f.source(words).ID
	// Each write goes as far as Codex or the thread's state, and changes nothing.
	for _, method := range []string{"thread/fork", "thread/name/set", "thread/archive"} {
		f.proxy.Add(codextest.Rule{Method: method, Times: codextest.Always, Fault: codextest.Refuse, Message: words + " in " + f.home.Dir})
	}
	uses := []struct {
		tool, arguments, needs string
		past                   codexsup.Code
	}{
		{codexsup.ToolEndpointProbe, ``, "", ""},
		{codexsup.ToolSessionsList, `"include_stored":true`, "", ""},
		{codexsup.ToolSessionRead, `"thread_id":"ID"`, "raw", ""},
		{codexsup.ToolSessionRead, `"thread_id":"ID","include_turns":true`, "raw", ""},
		{codexsup.ToolSessionSend, `"thread_id":"ID","text":"hi"`, "write", "ineligible"},
		{codexsup.ToolSessionInterrupt, `"thread_id":"ID"`, "write", "ineligible"},
		{codexsup.ToolThreads, `"action":"list"`, "", ""},
		{codexsup.ToolThreads, `"action":"list","search":"words"`, "raw", ""},
		{codexsup.ToolThreads, `"action":"read","thread_id":"ID"`, "", ""},
		{codexsup.ToolThreads, `"action":"read","thread_id":"ID","include_turns":true`, "raw", ""},
		{codexsup.ToolThreads, `"action":"fork","thread_id":"ID"`, "write", "unavailable"},
		{codexsup.ToolThreads, `"action":"rename","thread_id":"ID","name":"n"`, "write", "unavailable"},
		{codexsup.ToolThreads, `"action":"archive","thread_id":"ID","confirm":true`, "write", "unavailable"},
		{codexsup.ToolThreads, `"action":"unarchive","thread_id":"ID"`, "write", "ineligible"},
	}
	revoked, revoke := context.WithCancel(f.ctx)
	revoke()
	admin, writer := []codexsup.Scope{codexsup.ScopeAdmin}, []codexsup.Scope{codexsup.ScopeWrite, codexsup.ScopePairing}
	everything := &codexsup.ToolOptIn{AllowRawTranscripts: true, AllowWriteControls: true}
	callers := []struct {
		name   string
		caller codexsup.Caller
		optIn  *codexsup.ToolOptIn
		owner  bool
		adds   string
	}{
		{"an MCP server with both variables", codexsup.Caller{Scopes: admin}, everything, true, "raw write"},
		{"an MCP server with one variable", codexsup.Caller{Scopes: admin}, &codexsup.ToolOptIn{AllowWriteControls: true}, true, "write"},
		{"an MCP server", codexsup.Caller{Scopes: admin}, &codexsup.ToolOptIn{}, true, ""},
		{"the owner", codexsup.Caller{Scopes: admin}, nil, true, ""},
		{"a writer", codexsup.Caller{Scopes: writer}, nil, false, ""},
		{"a writer who opts in", codexsup.Caller{Scopes: writer}, everything, false, ""},
		{"a revoked owner", codexsup.Caller{Scopes: admin, Authority: revoked}, everything, false, ""},
		{"nobody", codexsup.Caller{}, nil, false, ""},
	}
	for _, supervision := range []codexsup.Switch{codexsup.Unset, codexsup.On, codexsup.Off} {
		for _, gates := range []string{"", "raw", "write", "raw write"} {
			f.configure(func(s *codexsup.Settings) {
				s.Supervision, s.AllowRawTranscripts, s.AllowWriteControls = supervision, strings.Contains(gates, "raw"), strings.Contains(gates, "write")
			})
			for _, who := range callers {
				for _, use := range uses {
					open, want, reaches := gates+who.adds, use.past, false
					switch {
					case !who.owner:
						want = "forbidden"
					case supervision == codexsup.Off, supervision == codexsup.Unset && who.optIn == nil:
						want = "supervision_disabled"
					case !strings.Contains(open, use.needs):
						want = "forbidden"
					default:
						reaches = true
					}
					what := fmt.Sprintf("%s {%s} by %s, with switch %d and gates %q", use.tool, use.arguments, who.name, supervision, gates)
					before := len(f.proxy.Calls())
					data, err := f.sup().As(who.caller).RunTool(f.ctx, codexsup.ToolRequest{
						Name: use.tool, Arguments: []byte("{" + strings.ReplaceAll(use.arguments, "ID", thread) + "}"), OptIn: who.optIn,
					})
					got, text := codexsup.Code(""), string(data)
					if err != nil {
						got, text = codexsup.AsError(err).Code, codexsup.AsError(err).Message
					}
					same(t, "the code of "+what, got, want)
					same(t, "whether Codex heard of "+what, len(f.proxy.Calls()) > before, reaches)
					same(t, "whether text left through "+what, strings.Contains(text, words),
						err == nil && strings.Contains(open, "raw") && use.tool != codexsup.ToolEndpointProbe)
					f.mentions(text, false, f.home.Dir, "rollout-")
				}
			}
		}
	}
}

func TestSwitchingAPermissionOffStopsTheNextNativeCall(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools().proxied()
	stored, archived := f.source("hello").ID, f.home.Add(codextest.Thread{Archived: true}).ID
	key := f.chat("first")
	f.hold(key, codexsup.Input{Text: "work"})
	running := f.history(key).ThreadID
	open := f.opts.Settings
	shut := open
	shut.AllowWriteControls, shut.AllowRawTranscripts = false, false
	shutGates := func(codextest.Call) {
		if err := f.sup().Configure(shut); err != nil {
			t.Error(err)
		}
	}
	for _, c := range []struct{ method, tool, arguments, thread string }{
		{"turn/steer", codexsup.ToolSessionSend, `"text":"hi",`, running},
		{"turn/interrupt", codexsup.ToolSessionInterrupt, ``, running},
		{"thread/fork", codexsup.ToolThreads, `"action":"fork",`, stored},
		{"thread/name/set", codexsup.ToolThreads, `"action":"rename","name":"n",`, stored},
		{"thread/archive", codexsup.ToolThreads, `"action":"archive","confirm":true,`, stored},
		{"thread/unarchive", codexsup.ToolThreads, `"action":"unarchive",`, archived},
	} {
		// The gate shuts during the reads before the write, and then between two attempts at it.
		for attempts, rule := range []codextest.Rule{
			{Method: "thread/read", BeforeReply: shutGates},
			{Method: c.method, Fault: codextest.Overload, Before: shutGates},
		} {
			f.ok(f.sup().Configure(open))
			before := len(f.proxy.Calls(c.method))
			f.proxy.Add(rule)
			f.toolRefused(codexsup.ErrForbidden, c.tool, `{%s"thread_id":%q}`, c.arguments, c.thread)
			same(t, "the attempts at "+c.method, len(f.proxy.Calls(c.method))-before, attempts)
		}
	}
	for _, method := range []string{"thread/read", "thread/turns/list"} {
		f.ok(f.sup().Configure(open))
		f.proxy.Add(codextest.Rule{Method: method, BeforeReply: shutGates})
		f.toolRefused(codexsup.ErrForbidden, codexsup.ToolSessionRead, `{"thread_id":%q,"include_turns":true}`, stored)
		calls := f.proxy.Calls()
		same(t, "the last call", calls[len(calls)-1].Method, method)
	}
}

func TestToolResultsAreRedactedAndBounded(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools()
	secret := "sk-" + strings.Repeat("Z", 30)
	first := f.source("hello")
	leaky := f.home.Add(codextest.Thread{Name: "about " + secret, Cwd: f.home.Dir, Turns: []codextest.Turn{
		{User: strings.Repeat(" x", 243) + " " + secret, Assistant: "see " + first.Path + " and " + f.home.Dir},
	}})
	var long codextest.Thread
	for i := range 30 {
		long.Turns = append(long.Turns, codextest.Turn{User: fmt.Sprint("prompt ", i), Assistant: strings.Repeat("é ", 20_000)})
	}
	long = f.home.Add(long)

	for _, result := range []toolResult{
		f.tool(codexsup.ToolSessionsList, `{"include_stored":true}`),
		f.tool(codexsup.ToolSessionRead, `{"thread_id":%q,"include_turns":true}`, leaky.ID),
		f.tool(codexsup.ToolThreads, `{"action":"list"}`),
		f.tool(codexsup.ToolThreads, `{"action":"read","thread_id":%q,"include_turns":true}`, leaky.ID),
		f.tool(codexsup.ToolThreads, `{"action":"rename","thread_id":%q,"name":"about %s"}`, leaky.ID, secret),
		{text: f.toolRefused(codexsup.ErrInvalidArgument, codexsup.ToolSessionRead, `{"thread_id":"about %s"}`, secret)},
	} {
		f.mentions(result.text, true, "about [redacted]")
		f.mentions(result.text, false, "sk-Z", f.home.Dir, "rollout-", `"path"`)
	}

	read := f.tool(codexsup.ToolThreads, `{"action":"read","thread_id":%q,"include_turns":true}`, long.ID)
	same(t, "truncated", read.Thread.Truncated, true)
	same(t, "whether the result is under 300 KiB", len(read.text) < 300<<10, true)
	f.mentions(string(read.Thread.Turns[len(read.Thread.Turns)-1].Items[0].Raw), true, "prompt 29")
}

func TestCodexCallsTheToolsOfAChatAsItsSender(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools()
	stored := f.source("stored words").ID
	key := f.chat("first")
	for _, c := range []struct{ tool, arguments, want string }{
		{codexsup.ToolEndpointProbe, `{}`, `"summary": "codex endpoints: 1/1 ok"`},
		{codexsup.ToolSessionsList, `{}`, `"status": "active"`},
		{codexsup.ToolSessionRead, `{"thread_id":"ID"}`, "stored words"},
		{codexsup.ToolSessionSend, `{"thread_id":"ID","text":"hi"}`, "only on a running turn"},
		{codexsup.ToolSessionInterrupt, `{"thread_id":"ID"}`, "only on a running turn"},
		{codexsup.ToolThreads, `{"action":"list"}`, stored},
	} {
		f.mentions(f.modelCalls(key, c.tool, "%s", strings.ReplaceAll(c.arguments, "ID", stored)), true, c.want)
	}
	// A message fork compares the declarations with those that Codex recorded.
	messages := f.history(key).Messages
	_, err := f.sup().Fork(f.ctx, key, messages[len(messages)-2].ID)
	f.ok(err)

	f.home.Model.Enqueue(codextest.CallTool(codexsup.ToolThreads, `{"action":"list"}`), codextest.Say("done"))
	turn, err := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}}).Send(f.ctx, key, codexsup.Input{Text: "list"})
	f.ok(err)
	_, err = turn.Wait(f.ctx)
	f.ok(err)
	f.mentions(f.lastToolOutput(), true, "only the owner")

	f.configure(func(s *codexsup.Settings) { s.Supervision = codexsup.Unset })
	f.mentions(f.modelCalls(key, codexsup.ToolEndpointProbe, `{}`), true, `"executionStarted":false`)
	f.chat("a new thread")
	f.mentions(strings.Join(f.home.Model.Last().Tools, " "), false, "codex_")
}
