package codexsup_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

func TestThreadsToolListsRenamesArchivesAndRestores(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools()
	pending, older, newer := f.source("pending").ID, f.source("older").ID, f.source("newer").ID
	f.branch(pending)
	page := f.tool(codexsup.ToolThreads, `{"action":"list","limit":2}`)
	sameList(t, "the first page", page.threadIDs(), newer, older)
	sameList(t, "the second page", f.tool(codexsup.ToolThreads, `{"action":"list","cursor":%q}`, page.NextCursor).threadIDs(), pending)
	f.tool(codexsup.ToolThreads, `{"action":"rename","thread_id":%q,"name":" Billing "}`, strings.ToUpper(older))
	same(t, "the name", f.tool(codexsup.ToolThreads, `{"action":"read","thread_id":%q}`, older).Thread.Name, "Billing")

	f.toolRefused(codexsup.ErrConfirmationRequired, codexsup.ToolThreads, `{"action":"archive","thread_id":%q}`, older)
	f.toolRefused(codexsup.ErrBranchPending, codexsup.ToolThreads, `{"action":"archive","thread_id":%q,"confirm":true}`, pending)
	f.tool(codexsup.ToolThreads, `{"action":"archive","thread_id":%q,"confirm":true}`, older)
	sameList(t, "the archived threads", f.tool(codexsup.ToolThreads, `{"action":"list","archived":true}`).threadIDs(), older)
	restored := f.tool(codexsup.ToolThreads, `{"action":"unarchive","thread_id":%q}`, older)
	same(t, "the restored thread", restored.Thread.ID, older)
	f.mentions(restored.text, false, `"archived":true`)
	sameList(t, "the archived threads", f.tool(codexsup.ToolThreads, `{"action":"list","archived":true}`).threadIDs())

	for _, bad := range []string{
		`{}`, `{"action":"delete"}`, `{"action":"read"}`, `{"action":"list","limit":101}`, `{"action":"list","cursor":"x"}`, `{"action":"list","name":"n"}`,
		`{"action":"rename","thread_id":"ID","name":" "}`, `{"action":"fork","thread_id":"ID","attach":true}`, `{"action":"list","optIn":{}}`,
	} {
		f.toolRefused(codexsup.ErrInvalidArgument, codexsup.ToolThreads, "%s", strings.ReplaceAll(bad, "ID", older))
	}
	f.toolRefused(codexsup.ErrNotFound, codexsup.ToolThreads, `{"action":"rename","thread_id":"00000000-0000-7000-8000-000000000000","name":"n"}`)
}

func TestADetachedForkIsFreeAndInheritsNoPolicy(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools().proxied()
	f.home.Configure("sandbox_mode = \"workspace-write\"\napproval_policy = \"on-request\"")
	source, other := f.source("hello").ID, f.home.Dial(t)
	_, err := other.ResumeThread(f.ctx, nil, appserver.ResumeParams{
		ThreadID: source, Overrides: appserver.Overrides{Approval: jsonx.Raw(`"never"`), Sandbox: appserver.SandboxFullAccess},
	})
	f.ok(err)
	_, err = codextest.RunTurn(f.ctx, other, source, "with full access")
	f.ok(err)
	configFile := filepath.Join(f.home.Dir, "config.toml")
	config := f.read(configFile)

	fork := f.tool(codexsup.ToolThreads, `{"action":"fork","thread_id":%q}`, source)
	same(t, "attached", fork.Attached, false)
	same(t, "whether the fork is held", holder.Of(f.home.Dir, fork.Thread.ID).Held, false)
	same(t, "config.toml", f.read(configFile), config)
	same(t, "the fork's turns", len(f.tool(codexsup.ToolThreads, `{"action":"read","thread_id":%q,"include_turns":true}`, fork.Thread.ID).Thread.Turns), 2)
	resumed, err := other.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: fork.Thread.ID})
	f.ok(err)
	same(t, "the approval policy", string(resumed.Approval), `"on-request"`)
	same(t, "whether it has full access", resumed.Sandbox.Type == appserver.PolicyFullAccess, false)

	homeless := f.home.Add(codextest.Thread{Cwd: filepath.Join(f.home.Work, "gone")})
	f.tool(codexsup.ToolThreads, `{"action":"fork","thread_id":%q}`, homeless.ID)
}

func TestALockedChatNeitherAttachesAForkNorArchivesItsThread(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools().proxied()
	f.opts.Settings.AppServer.HomeScope = codexsup.UserHome
	unrelated := f.source("unrelated").ID
	key := f.chat("first")
	bound, forks := f.history(key).ThreadID, len(f.proxy.Calls("thread/fork"))

	f.mentions(f.modelCalls(key, codexsup.ToolThreads, `{"action":"fork","thread_id":%q}`, unrelated), true, "locked")
	f.mentions(f.modelCalls(key, codexsup.ToolThreads, `{"action":"archive","thread_id":%q,"confirm":true}`, bound), true, "locked")
	same(t, "the forks and archives", len(f.proxy.Calls("thread/fork", "thread/archive")), forks)
	f.mentions(f.modelCalls(key, codexsup.ToolThreads, `{"action":"fork","thread_id":%q,"attach":false}`, unrelated), true, `"attached": false`)
	f.mentions(f.modelCalls(key, codexsup.ToolThreads, `{"action":"archive","thread_id":%q,"confirm":true}`, unrelated), true, `"action": "archive"`)
	same(t, "the bound thread", f.history(key).ThreadID, bound)
}

func TestAnOrdinaryChatMovesToItsForkWhenTheTurnEnds(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withTools()
	f.opts.Settings.AppServer.HomeScope = codexsup.UserHome
	source := f.source("words of the source").ID
	chat, err := f.sup().NewChat(f.ctx, codexsup.ChatOptions{})
	f.ok(err)
	f.say(chat.Key, "first")
	own := f.history(chat.Key).ThreadID
	fork := codextest.CallTool(codexsup.ToolThreads, `{"action":"fork","thread_id":"`+source+`"}`)
	forked := func() (result toolResult) {
		f.ok(jsonx.Unmarshal([]byte(f.lastToolOutput()), &result))
		same(t, "attached", result.Attached, true)
		return result
	}

	held := codextest.Hold(codextest.Say("done"))
	f.home.Model.Enqueue(fork, held.Reply)
	turn, err := f.sup().Send(f.ctx, chat.Key, codexsup.Input{Text: "fork it"})
	f.ok(err)
	<-held.Started
	refused := forked().Thread.ID
	f.configure(func(s *codexsup.Settings) { s.AllowWriteControls = false })
	held.Release()
	var notices string
	for event, err := range turn.Events(f.ctx) {
		if f.ok(err); event.Type == codexsup.EventNotice {
			notices += event.Text
		}
	}
	f.mentions(notices, true, refused, "has been archived")
	same(t, "the Chat's thread", f.history(chat.Key).ThreadID, own)
	f.toolRefused(codexsup.ErrForbidden, codexsup.ToolThreads, `{"action":"unarchive","thread_id":%q}`, refused)
	f.mentions(f.tool(codexsup.ToolThreads, `{"action":"read","thread_id":%q}`, refused).text, true, `"archived":true`)

	f.configure(func(s *codexsup.Settings) { s.AllowWriteControls = true })
	f.home.Model.Enqueue(fork, codextest.Say("done"))
	f.say(chat.Key, "fork it")
	same(t, "the Chat's thread", f.history(chat.Key).ThreadID, forked().Thread.ID)
	f.say(chat.Key, "carry on")
	same(t, "the source's words in the model's input", f.home.Model.Last().Count("re words of the source"), 1)
}

func TestTheThreadsToolListsRestoredRolloutsWithoutAScan(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied().withTools()
	threads := f.addTied(4, 1)
	f.tool(codexsup.ToolThreads, `{"action":"list"}`)
	// One for the gap between two pages, and one for the end.
	between, last := f.home.Add(codextest.Thread{Time: longAgo.Add(90 * time.Minute)}), f.home.Add(codextest.Thread{Time: longAgo.AddDate(-1, 0, 0)})
	first := f.tool(codexsup.ToolThreads, `{"action":"list","limit":2}`)
	second := f.tool(codexsup.ToolThreads, `{"action":"list","cursor":%q}`, first.NextCursor)
	sameList(t, "the threads", append(first.threadIDs(), second.threadIDs()...), threads[3].ID, threads[2].ID, between.ID, threads[1].ID, threads[0].ID, last.ID)
	for _, call := range f.proxy.Calls("thread/list") {
		same(t, "whether Codex was spared a scan", strings.Contains(string(call.Params), `"useStateDbOnly":true`), true)
	}
}
