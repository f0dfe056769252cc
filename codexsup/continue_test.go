package codexsup_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

// loadParams are the members of start, fork and resume that the tests look at.
type loadParams struct {
	ThreadID      string `json:"threadId"`
	BeforeTurnID  string `json:"beforeTurnId"`
	Model         string `json:"model"`
	ModelProvider string `json:"modelProvider"`
	ThreadSource  string `json:"threadSource"`
	Ephemeral     bool   `json:"ephemeral"`
	ExcludeTurns  bool   `json:"excludeTurns"`
}

func (f *fixture) params(call codextest.Call) (p loadParams) {
	f.ok(jsonx.Unmarshal(call.Params, &p))
	return p
}

var nativeWrites = []string{"thread/fork", "thread/unsubscribe", "thread/start", "thread/resume", "thread/inject_items", "turn/start", "thread/archive"}

func (f *fixture) writes() (methods []string) {
	for _, call := range f.proxy.Calls(nativeWrites...) {
		methods = append(methods, call.Method)
	}
	return methods
}

// share moves the fixture onto an App Server that another client also uses.
func (f *fixture) share() *appserver.Conn {
	options := f.home.Listen(f.t, appserver.Unix)
	f.opts.Settings.AppServer = codexsup.AppServer{Transport: appserver.Unix, URL: options.URL}
	return f.dial(options)
}

func (f *fixture) dial(options appserver.Options) *appserver.Conn {
	conn, err := appserver.Dial(f.ctx, options)
	f.ok(err)
	f.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// runElsewhere has another client start a turn, which runs until release.
func (f *fixture) runElsewhere(conn *appserver.Conn, thread, text string) (release func()) {
	held := codextest.Hold(codextest.Say("re " + text))
	f.home.Model.Enqueue(held.Reply)
	ended := make(chan error, 1)
	go func() {
		_, err := codextest.RunTurn(f.ctx, conn, thread, text)
		ended <- err
	}()
	select {
	case <-held.Started:
	case err := <-ended:
		f.t.Fatalf("the other client's turn ended early: %v", err)
	}
	return func() {
		held.Release()
		f.ok(<-ended)
	}
}

func TestStoredRowCreatesALockedMirrorAndItsFirstTurnStartsTheCanonicalThread(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	source := f.home.Add(codextest.Thread{Name: "Billing", Turns: []codextest.Turn{{User: "one", Assistant: "re one"}}})

	chat := f.branch(strings.ToUpper(source.ID))
	same(t, "the new Chat", chat, codexsup.Chat{
		Key: chat.Key, Agent: "main", State: model.Pending, Locked: true, Title: "Billing", Cwd: f.home.Work,
		HostID: codexsup.LocalHost, SourceThreadID: source.ID, SourceModel: codextest.DefaultModel, SourceProvider: codextest.DefaultProvider,
		CreatedAt: chat.CreatedAt, UpdatedAt: chat.UpdatedAt,
	})
	sameList(t, "the writes of Continue", f.writes())
	same(t, "a second Continue", f.branch(source.ID), chat)

	same(t, "the reply", f.say(chat.Key, "two"), codextest.Echo("two"))
	sameList(t, "the first turn's writes", f.writes(), "thread/fork", "thread/unsubscribe", "thread/start", "thread/inject_items", "turn/start")
	calls := f.proxy.Calls(nativeWrites...)
	for _, call := range calls {
		same(t, "the connection of "+call.Method, call.Conn, calls[0].Conn)
	}
	f.say(chat.Key, "three")
	sameList(t, "a warm turn's writes", f.writes()[len(calls):], "turn/start")

	again := f.branch(source.ID)
	same(t, "the key", again.Key, chat.Key)
	same(t, "the state", again.State, model.Ready)
	sameList(t, "the prompts", f.said(chat.Key, "user"), "one", "two", "three")
	sameList(t, "the replies", f.said(chat.Key, "assistant"), "re one", codextest.Echo("two"), codextest.Echo("three"))
}

func TestFirstTurnPinsTheCanonicalStartToThePairThatCodexChose(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	f.opts.Agents = map[string]codexsup.Harness{"main": {Config: map[string]jsonx.Raw{"model": jsonx.Raw(`"the-hosts-model"`)}}}
	source := f.home.Add(codextest.Thread{Model: "an-old-model", Provider: codextest.OtherProvider})
	chat, err := f.sup().ContinueWith(f.ctx, codexsup.Ref{ThreadID: source.ID}, codexsup.ContinueOptions{AllowProviderChange: true})
	f.ok(err)
	f.say(chat.Key, "go")

	same(t, "the probe", f.params(f.proxy.Calls("thread/fork")[0]), loadParams{ThreadID: source.ID, Ephemeral: true, ExcludeTurns: true})
	same(t, "the start", f.params(f.proxy.Calls("thread/start")[0]),
		loadParams{Model: codextest.DefaultModel, ModelProvider: codextest.DefaultProvider, ThreadSource: "appServer"})
	same(t, "the model that ran", f.home.Model.Last().Model, codextest.DefaultModel)
}

func TestSupervisedChatsUseTheSupervisionConnectionAndOrdinaryOnesTheAgentHome(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	agentHome := filepath.Join(f.opts.StateDir, "agents", "main", "codex-home")
	f.home.ShareConfig(agentHome)
	supervised := f.chat("first")
	f.restart()
	f.say(supervised, "later")
	ordinary, err := f.sup().NewChat(f.ctx, codexsup.ChatOptions{})
	f.ok(err)
	f.say(ordinary.Key, "plain")

	for key, homes := range map[string][2]string{supervised: {f.home.Dir, agentHome}, ordinary.Key: {agentHome, f.home.Dir}} {
		for i, want := range []int{1, 0} {
			files, err := filepath.Glob(filepath.Join(homes[i], "sessions", "*", "*", "*", "*"+f.history(key).ThreadID+"*"))
			f.ok(err)
			same(t, "the number of rollouts in "+homes[i], len(files), want)
		}
	}
}

// changeModel does what Codex's own /model does to a released Chat's thread.
func (f *fixture) changeModel(key, name string) {
	handoff, err := f.sup().Release(f.ctx, key)
	f.ok(err)
	conn := f.home.Dial(f.t)
	_, err = conn.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: handoff.ThreadID, Overrides: appserver.Overrides{Model: name}})
	f.ok(err)
	_, err = codextest.RunTurn(f.ctx, conn, handoff.ThreadID, "typed in Codex")
	f.ok(err)
	f.ok(conn.Close())
}

func TestLaterResumesKeepCodexsPersistedSelection(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat("first")
	f.restart()
	f.home.Configure(`model = "the-new-default"`)
	f.say(key, "after the default changed")
	same(t, "the model", f.home.Model.Last().Model, codextest.DefaultModel)

	f.changeModel(key, "chosen-natively")
	f.say(key, "after a native change")
	same(t, "the model", f.home.Model.Last().Model, "chosen-natively")

	same(t, "the number of resumes", len(f.proxy.Calls("thread/resume")), 2)
	for _, call := range f.proxy.Calls("thread/resume", "turn/start") {
		p := f.params(call)
		same(t, "the selection in "+call.Method, p.Model+p.ModelProvider, "")
	}
}

func TestDisablingSupervisionOrLosingTheConnectionFailsClosed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.ShareConfig(filepath.Join(f.opts.StateDir, "agents", "main", "codex-home"))
	other := f.source("other")
	bound, pending := f.chat("first"), f.chat()
	asked := f.home.Model.Count()
	expect := func(want *codexsup.Error) {
		t.Helper()
		for _, key := range []string{bound, pending} {
			_, err := f.try(key, codexsup.Input{Text: "must not run"})
			f.refused(err, want)
			same(t, "the lock", f.history(key).Locked, true)
		}
		same(t, "the number of model requests", f.home.Model.Count(), asked)
	}

	f.configure(func(s *codexsup.Settings) { s.Supervision = codexsup.Off })
	expect(codexsup.ErrSupervisionDisabled)
	_, err := f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: other.ID})
	f.refused(err, codexsup.ErrSupervisionDisabled)

	f.restart()
	f.opts.Settings.Supervision, f.opts.CodexHome = codexsup.Unset, t.TempDir()
	expect(codexsup.ErrUnavailable)

	f.restart()
	f.opts.CodexHome = f.home.Dir
	f.say(bound, "back")
	f.say(pending, "back")
}

func TestLockedChatCannotBeDeleted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	bound, pending := f.chat("first"), f.chat()
	for _, key := range []string{bound, pending} {
		before := f.history(key)
		f.refused(f.sup().Delete(f.ctx, key), codexsup.ErrChatLocked)
		f.refused(f.sup().Reset(f.ctx, key), codexsup.ErrChatLocked)
		_, err := f.sup().Patch(f.ctx, key, codexsup.ChatPatch{Model: new("other")})
		f.refused(err, codexsup.ErrChatLocked)
		same(t, "the Chat", f.history(key).Chat, before.Chat)
		expect.Same(t, "the messages", f.history(key).Messages, before.Messages)
	}
	f.refused(f.sup().Abandon(f.ctx, bound), codexsup.ErrChatLocked)
}

func TestMirrorIsBoundedAndHoldsOnlyVisibleText(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	turns := func(n int, text string) (turns []codextest.Turn) {
		for i := range n {
			turns = append(turns, codextest.Turn{User: fmt.Sprint("ask ", i), Assistant: fmt.Sprint(i, " ", text)})
		}
		return turns
	}
	many := f.home.Add(codextest.Thread{Turns: turns(130, "short")})
	large := f.home.Add(codextest.Thread{Turns: turns(12, strings.Repeat("語", 30000))})
	private := f.home.Add(codextest.Thread{Turns: []codextest.Turn{{
		User: "look", Assistant: "seen", Reasoning: "SECRET-reasoning", ToolOutput: "SECRET-output",
		Images: []string{"data:image/png;base64,SECRETpayload"}, LocalImages: []string{"/tmp/SECRET-path.png"},
	}}})

	messages := f.history(f.branch(many.ID).Key).Messages
	same(t, "the number of messages", len(messages), 200)
	same(t, "the oldest", messages[0].Text, "ask 30")
	same(t, "the newest", messages[199].Text, "129 short")

	total := 0
	messages = f.history(f.branch(large.ID).Key).Messages
	for _, m := range messages {
		if total += len(m.Text); len(m.Text) > 64<<10 || !utf8.ValidString(m.Text) {
			t.Fatalf("a message has %d bytes, or is cut inside a character", len(m.Text))
		}
	}
	if total > 512<<10 || total < 448<<10 || !strings.HasPrefix(messages[len(messages)-1].Text, "11 ") {
		t.Fatalf("the mirror has %d bytes, and ends with %.10q", total, messages[len(messages)-1].Text)
	}

	key := f.branch(private.ID).Key
	sameList(t, "the prompts", f.said(key, "user"), "look\n[Image attachment]\n[Image attachment]")
	f.say(key, "go")
	request := f.home.Model.Last()
	same(t, "the placeholders that the model got", request.Count("[Image attachment]"), 2)
	sameList(t, "the replies that the model got", request.Texts("assistant"), "seen")
	same(t, "a leak to the model", strings.Contains(string(request.Body), "SECRET"), false)
}

func TestBranchNeverResumesOrChangesItsSource(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	f.ok(exec.Command("git", "init", "-q", f.home.Work).Run())
	f.home.Configure("sandbox_mode = \"workspace-write\"")
	source := f.source("one", "two")
	config := filepath.Join(f.home.Dir, "config.toml")
	rolloutBefore, configBefore := f.read(source.Path), f.read(config)

	key := f.branch(source.ID).Key
	for i := range 10 {
		f.say(key, fmt.Sprint("turn ", i))
		if i == 4 {
			f.restart()
		}
	}
	child, err := f.sup().Fork(f.ctx, key, f.messageID(key, "turn 3"))
	f.ok(err)
	f.say(child.Key, "in the fork")
	f.ask(key, "on the side")
	f.restart()

	same(t, "the source's rollout is unchanged", f.read(source.Path) == rolloutBefore, true)
	same(t, "config.toml", f.read(config), configBefore)
	for _, call := range f.proxy.Calls(nativeWrites...) {
		if call.ThreadID == source.ID && !f.params(call).Ephemeral {
			t.Errorf("%s was called on the source", call.Method)
		}
	}
}

// turnPolicy is the policy of the newest turn, as Codex recorded it.
func (f *fixture) turnPolicy(thread string) (approval string, sandbox string) {
	read, err := f.home.Dial(f.t).ReadThread(f.ctx, thread)
	f.ok(err)
	for line := range strings.Lines(f.read(read.Path)) {
		var record struct {
			Type    string `json:"type"`
			Payload struct {
				Approval string    `json:"approval_policy"`
				Sandbox  jsonx.Raw `json:"sandbox_policy"`
			} `json:"payload"`
		}
		if jsonx.Unmarshal([]byte(line), &record) == nil && record.Type == "turn_context" {
			approval, sandbox = record.Payload.Approval, string(record.Payload.Sandbox)
		}
	}
	return approval, sandbox
}

func TestBranchRunsUnderTheUsersPolicyWhateverItsSourceRanWith(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	conn := f.home.Dial(t)
	loaded, err := conn.StartThread(f.ctx, nil, appserver.StartParams{Overrides: appserver.Overrides{
		Approval: jsonx.Raw(`"never"`), Sandbox: appserver.SandboxFullAccess,
	}})
	f.ok(err)
	_, err = codextest.RunTurn(f.ctx, conn, loaded.Thread.ID, "with full access")
	f.ok(err)

	key := f.branch(loaded.Thread.ID).Key
	expect := func(wantApproval string, wantSandbox ...string) {
		t.Helper()
		f.say(key, "go")
		approval, sandbox := f.turnPolicy(f.history(key).ThreadID)
		same(t, "the approval policy", approval, wantApproval)
		for _, want := range wantSandbox {
			if !strings.Contains(sandbox, want) {
				t.Fatalf("the sandbox %s lacks %s", sandbox, want)
			}
		}
	}
	expect("on-request", `"read-only"`)

	extra := t.TempDir()
	f.home.Configure(fmt.Sprintf("sandbox_mode = \"workspace-write\"\napproval_policy = \"never\"\n[sandbox_workspace_write]\nexclude_slash_tmp = true\nwritable_roots = [%q]", extra))
	expect("never", `"workspace-write"`, `"exclude_slash_tmp":true`, extra)

	f.home.Configure("sandbox_mode = \"read-only\"\napproval_policy = \"on-request\"")
	f.restart()
	expect("on-request", `"read-only"`)

	f.configure(func(s *codexsup.Settings) {
		s.AppServer.Sandbox, s.AppServer.ApprovalPolicy = "workspace-write", "never"
	})
	expect("never", `"workspace-write"`, `"exclude_slash_tmp":true`)
}

func (f *fixture) catalog() (ids []string) {
	f.t.Helper()
	for host, err := range f.sup().List(f.ctx, codexsup.Query{HostIDs: []string{codexsup.LocalHost}}) {
		f.ok(err)
		same(f.t, "the host's error", host.Error, nil)
		for _, session := range host.Sessions {
			ids = append(ids, session.ThreadID)
		}
	}
	return ids
}

func TestSourceStaysInBothCatalogsAndTheCanonicalThreadIsAnAppServerOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	chat := f.history(f.chat("first"))
	conn := f.home.Dial(t)
	native, err := conn.ListThreads(f.ctx, appserver.ListParams{})
	f.ok(err)
	same(t, "Codex lists the source", slices.ContainsFunc(native.Threads, func(th appserver.Thread) bool { return th.ID == chat.SourceThreadID }), true)
	canonical, err := conn.ReadThread(f.ctx, chat.ThreadID)
	f.ok(err)
	same(t, "the thread's source", canonical.ThreadSource, "appServer")

	_, err = f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: chat.ThreadID})
	f.refused(err, codexsup.ErrIneligible)
	sameList(t, "our rows", f.catalog(), chat.SourceThreadID)
}

func TestActiveSourceCannotBranchOrBeArchivedButItsChatStillOpens(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	fresh, adopted := f.source("fresh"), f.source("adopted")
	other := f.share()
	chat := f.branch(adopted.ID)
	f.say(chat.Key, "first")

	for _, thread := range []string{fresh.ID, adopted.ID} {
		defer f.runElsewhere(other, thread, "working")()
		f.refused(f.archive(thread), codexsup.ErrThreadActive)
	}
	_, err := f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: fresh.ID})
	f.refused(err, codexsup.ErrThreadActive)
	same(t, "the Chat that opens", f.branch(adopted.ID).Key, chat.Key)
}

func TestContinueRefusesWhatIsNotInTheCatalog(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	parent := f.source("parent")
	gone := f.source("gone")
	cases := map[string]*codexsup.Error{
		f.home.Add(codextest.Thread{Archived: true}).ID:    codexsup.ErrIneligible,
		f.home.Add(codextest.Thread{Source: "exec"}).ID:    codexsup.ErrIneligible,
		f.home.Add(codextest.Thread{Parent: parent.ID}).ID: codexsup.ErrIneligible,
		gone.ID:                                codexsup.ErrNotFound,
		"019a0000-0000-7000-8000-000000000000": codexsup.ErrNotFound,
		"--help":                               codexsup.ErrInvalidArgument,
		"":                                     codexsup.ErrInvalidArgument,
	}
	f.ok(f.home.Dial(t).Close()) // Codex indexes the home, and then a rollout goes
	f.ok(os.Remove(gone.Path))
	for id, want := range cases {
		_, err := f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: id})
		f.refused(err, want)
	}
	_, err := f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: parent.ID, Agent: "nobody"})
	f.refused(err, codexsup.ErrInvalidArgument)
	_, err = f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: parent.ID, HostID: "gateway:other"})
	f.refused(err, codexsup.ErrNotFound)
	chats, err := f.sup().Chats(f.ctx)
	f.ok(err)
	sameList(t, "the Chats", chats)
}

func TestMirrorLeavesOutATurnThatStillRunsElsewhere(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	crashed := f.home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "cut off", Assistant: "half a thought", Status: codextest.Unfinished}}})
	conn := f.home.Dial(t)
	running, err := codextest.NewThread(f.ctx, conn, "finished")
	f.ok(err)
	release := f.runElsewhere(conn, running, "still running")
	sameList(t, "the prompts", f.said(f.branch(running).Key, "user"), "finished")
	release()

	// Nobody holds this one, so its turn is over. The model gets its reply, and is told that it was cut short.
	key := f.branch(crashed.ID).Key
	sameList(t, "the replies", f.said(key, "assistant"), "half a thought")
	f.say(key, "go")
	same(t, "the prompt in the model's input", f.home.Model.Last().Count("cut off"), 1)
	same(t, "the broken reply in the model's input", f.home.Model.Last().Count("half a thought"), 1)
	same(t, "the note on it", f.home.Model.Last().Count("was cut short"), 1)
}

func TestContinueReadsOnlyTheNewestTurnsOfALongThread(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	prompts := make([]string, 5000)
	for i := range prompts {
		prompts[i] = fmt.Sprint("prompt ", i)
	}
	key := f.branch(f.source(prompts...).ID).Key
	same(t, "the number of native reads", len(f.proxy.Calls())-len(f.proxy.Calls("initialize")), 2)
	sameList(t, "the prompts", f.said(key, "user"), prompts[4900:]...)
}

func TestContinueGetsPastATurnLargerThanAFrame(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	adjust := f.opts.AppServer
	f.opts.AppServer = func(o *appserver.Options) {
		adjust(o)
		o.MaxFrame = 256 << 10
	}
	source := f.home.Add(codextest.Thread{Turns: []codextest.Turn{
		{User: "one", Assistant: "re one"},
		{User: "two", Assistant: "re two", Reasoning: strings.Repeat("long ", 100_000)},
		{User: "three", Assistant: "re three"},
	}})
	sameList(t, "the replies", f.said(f.branch(source.ID).Key, "assistant"), "re one", "re two", "re three")
}

func TestEachAgentHasItsOwnChatForASource(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	elsewhere := t.TempDir()
	f.opts.Agents = map[string]codexsup.Harness{"review": {Cwd: elsewhere, Instructions: "You review code."}}
	source := f.source("one")
	main := f.branch(source.ID)
	review, err := f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: source.ID, Agent: "review"})
	f.ok(err)
	same(t, "one Chat for both", main.Key == review.Key, false)
	same(t, "the folder", review.Cwd, elsewhere)
	f.say(review.Key, "go")
	same(t, "the instructions in the model's input", f.home.Model.Last().Count("You review code."), 1)
}

func TestTurnThatNeedsARemovedFolderIsRefusedBeforeItStarts(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	folder := filepath.Join(t.TempDir(), "merged-worktree")
	key := f.branch(f.home.Add(codextest.Thread{Cwd: folder}).ID).Key
	_, err := f.try(key, codexsup.Input{Text: "go"})
	if e := f.refused(err, codexsup.ErrUnavailable); !strings.Contains(e.Message, folder) {
		t.Fatalf("%q does not name the folder", e.Message)
	}
	sameList(t, "the writes", f.writes())
	f.ok(os.Mkdir(folder, 0o700))
	f.say(key, "go")
}

func TestSourceWithARepeatedOrdinalLeavesItsBranchRetryable(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	conn := f.home.Dial(t)
	id, err := codextest.NewThread(f.ctx, conn, "one", "two")
	f.ok(err)
	source, err := conn.ReadThread(f.ctx, id)
	f.ok(err)
	f.ok(conn.Close())
	key := f.branch(id).Key

	whole := f.read(source.Path)
	lines := slices.Collect(strings.Lines(whole))
	damaged := whole + strings.Join(lines[len(lines)-3:], "")
	f.ok(os.WriteFile(source.Path, []byte(damaged), 0o600))
	if _, err = f.try(key, codexsup.Input{Text: "go"}); err != nil {
		// Some versions of Codex fork such a thread, and some refuse.
		f.refused(err, codexsup.ErrUnavailable)
		same(t, "the state", f.history(key).State, model.Pending)
	}
	same(t, "the source is unchanged", f.read(source.Path) == damaged, true)
	f.ok(os.WriteFile(source.Path, []byte(whole), 0o600))
	f.say(key, "go")
}
