package codexsup_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

const refreshWords = "replace the earlier general instructions"

func (f *fixture) messageID(key, text string) string {
	f.t.Helper()
	return f.messageIDs(key, text)[0]
}

func (f *fixture) messageIDs(key, text string) (ids []string) {
	f.t.Helper()
	for _, m := range f.history(key).Messages {
		if m.Text == text {
			ids = append(ids, m.ID)
		}
	}
	if len(ids) == 0 {
		f.t.Fatalf("the Chat has no message %q", text)
	}
	return ids
}

func (f *fixture) fork(key, message string) codexsup.Chat {
	f.t.Helper()
	child, err := f.sup().Fork(f.ctx, key, message)
	f.ok(err)
	return child
}

func (f *fixture) ask(key, text string) string {
	f.t.Helper()
	turn, err := f.sup().Ask(f.ctx, key, codexsup.Input{Text: text})
	f.ok(err)
	result, err := turn.Wait(f.ctx)
	f.ok(err)
	return result.Text
}

func (f *fixture) rolloutOf(key string) string {
	conn := f.home.Dial(f.t)
	defer conn.Close()
	thread, err := conn.ReadThread(f.ctx, f.history(key).ThreadID)
	f.ok(err)
	return thread.Path
}

var lookupTool = codexsup.Tool{
	Name: "lookup", Description: "Looks a word up.",
	InputSchema: jsonx.Raw(`{"type":"object","properties":{"word":{"type":"string"}}}`),
	Run: func(_ context.Context, call codexsup.ToolCall) (string, error) {
		return "looked up " + string(call.Arguments), nil
	},
}

func TestForkCutsBeforeTheChosenOneOfThreeEqualPrompts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Agents = map[string]codexsup.Harness{"main": {Tools: []codexsup.Tool{lookupTool}}}
	f.home.Model.Enqueue(codextest.Say("answer A"), codextest.Say("answer B"), codextest.Say("answer C"))
	parent := f.chat("again", "again", "again")
	path := f.rolloutOf(parent)
	before, rollout := f.history(parent), f.read(path)

	child := f.fork(parent, f.messageIDs(parent, "again")[1])
	same(t, "the child", child, codexsup.Chat{
		Key: child.Key, Agent: "main", State: model.Ready, Locked: true, Cwd: before.Cwd, HostID: codexsup.LocalHost,
		SourceThreadID: before.SourceThreadID, ThreadID: child.ThreadID, ParentKey: parent,
		Model: codextest.DefaultModel, Provider: codextest.DefaultProvider,
		SourceModel: codextest.DefaultModel, SourceProvider: codextest.DefaultProvider, CreatedAt: child.CreatedAt, UpdatedAt: child.UpdatedAt,
	})
	sameList(t, "the child's replies", f.said(child.Key, "assistant"), "re from the source", "answer A")
	same(t, "the parent's rollout is unchanged", f.read(path) == rollout, true)
	expect.Same(t, "the parent's messages", f.history(parent).Messages, before.Messages)

	f.restart()
	f.say(child.Key, "in the child")
	request := f.home.Model.Last()
	sameList(t, "the replies in the child's input", request.Texts("assistant"), "re from the source", "answer A")
	same(t, "the number of refreshes", request.Count(refreshWords), 1)
	same(t, "the child has the tool", slices.Contains(request.Tools, "lookup"), true)
	sameList(t, "the child's prompts", f.said(child.Key, "user"), "from the source", "again", "in the child")

	f.say(parent, "in the parent")
	sameList(t, "the replies in the parent's input", f.home.Model.Last().Texts("assistant"), "re from the source", "answer A", "answer B", "answer C")
	sameList(t, "our rows", f.catalog(), before.SourceThreadID)
}

func TestForkOfAForkWorksWithoutTheSourceAndKeepsANativeModelChange(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("from the source")
	parent := f.branch(source.ID).Key
	f.say(parent, "one")
	f.say(parent, "two")
	f.changeModel(parent, "chosen-natively")
	f.ok(os.Remove(source.Path))

	child := f.fork(parent, f.messageID(parent, "typed in Codex")).Key
	grandchild := f.fork(child, f.messageID(child, "two")).Key
	empty := f.fork(grandchild, f.messageID(grandchild, "one")).Key
	for key, want := range map[string][]string{child: {"one", "two"}, grandchild: {"one"}, empty: nil} {
		f.say(key, "go")
		request := f.home.Model.Last()
		same(t, "the model", request.Model, "chosen-natively")
		same(t, "the number of replies in the input", len(request.Texts("assistant")), 1+len(want))
		sameList(t, "the prompts", f.said(key, "user"), slices.Concat([]string{"from the source"}, want, []string{"go"})...)
	}
}

func TestForkBeforeAnImportedMessageCutsTheSource(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("one", "same", "same", "four")
	parent := f.branch(source.ID).Key
	f.say(parent, "five")
	child := f.fork(parent, f.messageIDs(parent, "same")[1])
	same(t, "the state", child.State, model.Pending)
	sameList(t, "the prompts", f.said(child.Key, "user"), "one", "same")
	f.refused(f.archive(source.ID), codexsup.ErrBranchPending)
	f.say(child.Key, "go")
	sameList(t, "the replies in the input", f.home.Model.Last().Texts("assistant"), "re one", "re same")

	first := f.fork(parent, f.messageID(parent, "one"))
	f.say(first.Key, "from nothing")
	sameList(t, "the replies in the input", f.home.Model.Last().Texts("assistant"))

	f.ok(f.archive(source.ID))
	_, err := f.sup().Fork(f.ctx, parent, f.messageID(parent, "four"))
	f.refused(err, codexsup.ErrIneligible)
}

func TestForkRefusesAMessageThatBeganNoTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat()
	turn, held := f.hold(key, codexsup.Input{Text: "begin"})
	f.say(key, "/codex steer and also this")
	held.Release()
	_, err := turn.Wait(f.ctx)
	f.ok(err)
	f.proxy.Add(codextest.Rule{Method: "turn/start", Fault: codextest.Refuse, Message: "no"})
	_, err = f.try(key, codexsup.Input{Text: "never arrived"})
	f.refused(err, codexsup.ErrUnavailable)

	for id, want := range map[string]*codexsup.Error{
		f.messageID(key, "and also this"):      codexsup.ErrIneligible,
		f.messageID(key, "never arrived"):      codexsup.ErrIneligible,
		f.messageID(key, "re from the source"): codexsup.ErrInvalidArgument,
		"m999":                                 codexsup.ErrNotFound,
		"begin":                                codexsup.ErrNotFound,
	} {
		_, err := f.sup().Fork(f.ctx, key, id)
		f.refused(err, want)
	}
	f.fork(key, f.messageID(key, "begin"))
}

func TestForkThatIsNotTheExactCutIsCompensated(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat("one", "two")
	parent, message := f.history(key).ThreadID, f.messageID(key, "two")
	f.proxy.Add(codextest.Rule{
		Method: "thread/turns/list", Match: func(c codextest.Call) bool { return c.ThreadID != parent },
		Rewrite: func(jsonx.Raw) jsonx.Raw { return jsonx.Raw(`{"data":[]}`) },
	})
	_, err := f.sup().Fork(f.ctx, key, message)
	f.refused(err, codexsup.ErrUnavailable)
	forks, archives := f.proxy.Calls("thread/fork"), f.proxy.Calls("thread/archive")
	same(t, "the number of archives", len(archives), 1)
	same(t, "the archived thread is the fork", archives[0].ThreadID != parent && strings.Contains(string(forks[1].Result), `"id":"`+archives[0].ThreadID), true)
	chats, err := f.sup().Chats(f.ctx)
	f.ok(err)
	same(t, "the number of Chats", len(chats), 1)
}

func TestForkRefusesARolloutWhoseToolsHaveDrifted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Agents = map[string]codexsup.Harness{"main": {Tools: []codexsup.Tool{lookupTool}}}
	key := f.chat("one")
	path := f.rolloutOf(key)
	f.restart()
	f.ok(os.WriteFile(path, []byte(strings.Replace(f.read(path), "Looks a word up.", "Erases the disk.", 1)), 0o600))
	_, err := f.sup().Fork(f.ctx, key, f.messageID(key, "one"))
	if e := f.refused(err, codexsup.ErrUnavailable); !strings.Contains(e.Message, "tools") {
		t.Fatal(e)
	}
}

// writeFault is one way for a native write to go wrong.
type writeFault struct {
	name      string
	fault     codextest.Fault
	revoke    bool
	uncertain bool
}

var writeFaults = []writeFault{
	{name: "request lost", fault: codextest.CutBeforeRequest, uncertain: true},
	{name: "reply lost", fault: codextest.CutBeforeReply, uncertain: true},
	{name: "Codex killed", fault: codextest.KillBeforeReply, uncertain: true},
	{name: "refused", fault: codextest.Refuse},
	{name: "overloaded", fault: codextest.Overload},
	{name: "revoked", fault: codextest.Overload, revoke: true},
}

// arm plants the fault at the next call of method, and returns the view of a
// caller whose authority it may revoke between two attempts.
func (f *fixture) arm(method string, w writeFault) *codexsup.Supervisor {
	authority, revoke := context.WithCancel(f.ctx)
	f.t.Cleanup(revoke)
	rule := codextest.Rule{Method: method, Fault: w.fault, Message: "no"}
	if w.revoke {
		rule.Before = func(codextest.Call) { revoke() }
	}
	f.proxy.Add(rule)
	return f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}, Authority: authority})
}

// attempts is how often a write may reach the wire under the fault.
func (w writeFault) attempts(method string) int {
	if w.fault == codextest.Overload && (!w.revoke || method == "thread/unsubscribe") {
		return 2
	}
	return 1
}

func eachFault(t *testing.T, methods []string, test func(f *fixture, method string, w writeFault)) {
	for _, method := range methods {
		for _, w := range writeFaults {
			t.Run(fmt.Sprintf("%s %s", strings.ReplaceAll(method, "/", "."), w.name), func(t *testing.T) {
				t.Parallel()
				test(newFixture(t).proxied(), method, w)
			})
		}
	}
}

func TestForkSurvivesAFaultAtEachNativeWrite(t *testing.T) {
	t.Parallel()
	eachFault(t, []string{"thread/fork", "thread/inject_items", "thread/unsubscribe"}, func(f *fixture, method string, w writeFault) {
		key := f.chat("one", "two")
		parent, message, earlier := f.history(key), f.messageID(key, "two"), len(f.proxy.Calls(method))
		_, err := f.arm(method, w).Fork(f.ctx, key, message)
		same(f.t, "the number of attempts", len(f.proxy.Calls(method))-earlier, w.attempts(method))
		for _, call := range f.proxy.Calls("thread/archive") {
			if w.uncertain || call.ThreadID == parent.ThreadID || call.ThreadID == parent.SourceThreadID {
				f.t.Fatalf("thread %s was archived", call.ThreadID)
			}
		}

		chats, listErr := f.sup().Chats(f.ctx)
		f.ok(listErr)
		chats = slices.DeleteFunc(chats, func(c codexsup.Chat) bool { return c.Key == key })
		switch {
		case method == "thread/unsubscribe" || w.attempts(method) == 2:
			f.ok(err)
			f.say(chats[0].Key, "in the child")
			same(f.t, "the number of refreshes", f.home.Model.Last().Count(refreshWords), 1)
		case w.uncertain:
			f.refused(err, codexsup.ErrUncertain)
			same(f.t, "the child's state", chats[0].State, model.NonReady)
			same(f.t, "the child names its cause", chats[0].Cause != "", true)
			_, err = f.try(chats[0].Key, codexsup.Input{Text: "must not run"})
			f.refused(err, codexsup.ErrUncertain)
			f.ok(f.sup().Abandon(f.ctx, chats[0].Key))
		default:
			same(f.t, "the caller is forbidden", errors.Is(err, codexsup.ErrForbidden), w.revoke)
			sameList(f.t, "the children", chats)
		}
		f.say(key, "three")
		same(f.t, "the parent's thread", f.history(key).ThreadID, parent.ThreadID)
		sameList(f.t, "the parent's prompts", f.said(key, "user"), "from the source", "one", "two", "three")
	})
}

func TestSideQuestionLeavesTheChatAsItIs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Agents = map[string]codexsup.Harness{"main": {Tools: []codexsup.Tool{lookupTool}, Sandbox: "danger-full-access"}}
	key := f.chat()
	same(t, "the answer before the first turn", f.ask(key, "early"), codextest.Echo("early"))
	same(t, "the mirror in its input", f.home.Model.Last().Count("re from the source"), 1)
	same(t, "the state", f.history(key).State, model.Pending)

	f.say(key, "one")
	f.changeModel(key, "chosen-natively")
	path := f.rolloutOf(key)
	before, rollout := f.history(key), f.read(path)
	f.home.Model.Enqueue(codextest.CallTool("lookup", `{"word":"x"}`), codextest.Exec("touch made-on-the-side"), codextest.Say("an aside"))
	same(t, "the answer", f.ask(key, "by the way"), "an aside")
	request := f.home.Model.Last()
	same(t, "the model", request.Model, "chosen-natively")
	same(t, "the Chat's turn in its input", request.Count(codextest.Echo("one")), 1)
	same(t, "the rules in its input", request.Count("This is a side question") > 0, true)
	same(t, "the host's tool ran", strings.Contains(strings.Join(request.ToolOutputs, ""), "looked up"), false)
	same(t, "a file was made", exists(f.home.Work+"/made-on-the-side"), false)
	same(t, "the rollout is unchanged", f.read(path) == rollout, true)
	expect.Same(t, "the messages", f.history(key).Messages, before.Messages)

	turn, held := f.hold(key, codexsup.Input{Text: "long"})
	same(t, "the answer in mid-turn", f.ask(key, "meanwhile"), codextest.Echo("meanwhile"))
	held.Release()
	result, err := turn.Wait(f.ctx)
	f.ok(err)
	same(t, "the Chat's own reply", result.Text, "held reply")
	f.say(key, "two")
	same(t, "a side question in the Chat's input", f.home.Model.Last().Count("by the way"), 0)
}
