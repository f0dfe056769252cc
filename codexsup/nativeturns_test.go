package codexsup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/model"
)

func TestChatGoesOnAfterItsThreadWasArchivedAndRestoredOnASharedServer(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("from the source")
	other := f.share()
	key := f.branch(source.ID).Key
	f.say(key, "one")
	thread := f.history(key).ThreadID
	f.ok(other.ArchiveThread(f.ctx, nil, thread))
	_, err := f.try(key, codexsup.Input{Text: "must not run"})
	f.refused(err, codexsup.ErrIneligible)
	f.ok(other.Write(f.ctx, nil, "thread/unarchive", map[string]string{"threadId": thread}, nil))
	f.say(key, "two")
	same(t, "the number of refreshes", f.home.Model.Last().Count(refreshWords), 1)
}

func TestFailedThreadThatASharedServerKeepsLoadedNamesItsCause(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("from the source")
	home := f.share().Info().CodexHome
	f.opts.CodexHome = t.TempDir()
	key := f.branch(source.ID).Key
	f.home.Model.Enqueue(codextest.Fail("cannot read " + filepath.ToSlash(home) + "/auth.json"))
	_, err := f.try(key, codexsup.Input{Text: "doomed"})
	same(t, "the message shows the server's home", strings.Contains(f.refused(err, codexsup.ErrTurnFailed).Message, home), false)
	f.restart()
	_, err = f.try(key, codexsup.Input{Text: "must not run unconfigured"})
	f.refused(err, codexsup.ErrThreadError)
}

func TestChatGoesOnAfterAForeignTurnThatNoFrameCanHold(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	adjust := f.opts.AppServer
	f.opts.AppServer = func(o *appserver.Options) {
		adjust(o)
		o.MaxFrame = 256 << 10
	}
	key := f.chat("one")
	handoff, err := f.sup().Release(f.ctx, key)
	f.ok(err)
	codex := f.home.Dial(t)
	_, err = codextest.RunTurn(f.ctx, codex, handoff.ThreadID, strings.Repeat("long ", 60_000))
	f.ok(err)
	f.ok(codex.Close())
	f.say(key, "two")
	sameList(t, "the replies", f.said(key, "assistant"), "re from the source", codextest.Echo("one"), "[A turn that is too large to show]", codextest.Echo("two"))
	f.fork(key, f.messageID(key, "two"))
}

func TestForeignTurnThatEndsWhileItIsReadKeepsItsReply(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat("one")
	handoff, err := f.sup().Release(f.ctx, key)
	f.ok(err)
	codex := f.home.Dial(t)
	finish := f.runElsewhere(codex, handoff.ThreadID, "theirs")
	f.proxy.Add(codextest.Rule{Method: "thread/turns/list", BeforeReply: func(codextest.Call) {
		finish()
		_ = codex.Close()
	}})
	f.history(key)
	sameList(t, "the replies", f.said(key, "assistant"), "re from the source", codextest.Echo("one"), "re theirs")
}

func TestForkWorksAfterCodexUsedTheThreadThroughALinkedHome(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	user := t.TempDir()
	f.opts.CodexHome = filepath.Join(user, ".codex")
	f.ok(os.Symlink(f.home.Dir, f.opts.CodexHome))
	source := f.source("from the source")
	options := f.home.Options()
	options.Home = ""
	options.Env = append(options.Env, "HOME="+user, "CODEX_HOME=")
	codex := codextest.Dial(t, options)
	key := f.branch(source.ID).Key
	f.say(key, "one")
	handoff, err := f.sup().Release(f.ctx, key)
	f.ok(err)
	_, err = codextest.RunTurn(f.ctx, codex, handoff.ThreadID, "typed in Codex")
	f.ok(err)
	_, err = codex.ListThreads(f.ctx, appserver.ListParams{Limit: 10})
	f.ok(err)
	f.ok(codex.Close())
	f.ask(key, "aside")
	f.say(f.fork(key, f.messageID(key, "typed in Codex")).Key, "in the child")
	f.ok(f.archive(source.ID))
}

func TestRolloutWithNoTurnEventsContinuesForksAndBinds(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Settings.AppServer.HomeScope = codexsup.UserHome
	source := f.source("one", "two", "three")
	var old strings.Builder
	for line := range strings.Lines(f.read(source.Path)) {
		if !strings.Contains(line, `"turn_id"`) {
			old.WriteString(line)
		}
	}
	f.ok(os.WriteFile(source.Path, []byte(old.String()), 0o600))
	key := f.branch(source.ID).Key
	sameList(t, "the replies", f.said(key, "assistant"), "re one", "re two", "re three")
	f.say(key, "four")
	sameList(t, "the replies in the input", f.home.Model.Last().Texts("assistant"), "re one", "re two", "re three")
	sameList(t, "the fork's prompts", f.said(f.fork(key, f.messageID(key, "two")).Key, "user"), "one")

	bound := f.ordinaryChat("")
	_, err := f.sup().Bind(f.ctx, bound, codexsup.Ref{ThreadID: source.ID})
	f.ok(err)
	f.say(bound, "five")
	f.restart()
	sameList(t, "the bound Chat's prompts", f.said(bound, "user"), "five")
}

func TestTheChatFollowsANativeRevert(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("one", "two")
	reverted := f.messageID(key, "two")
	f.revertNewest(key)
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "one")
	f.say(key, "three")
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "one", "three")
	_, err := f.sup().Fork(f.ctx, key, reverted)
	f.refused(err, codexsup.ErrIneligible)
	f.say(f.fork(key, f.messageID(key, "three")).Key, "in the child")
	sameList(t, "the replies in the input", f.home.Model.Last().Texts("assistant"), "re from the source", codextest.Echo("one"))
}

// unsettled leaves a Send in flight that never reached Codex, and returns the
// Chat's thread once that is free.
func (f *fixture) unsettled(key string, in codexsup.Input) string {
	thread := f.history(key).ThreadID
	f.proxy.Add(codextest.Rule{Method: "turn/start", Fault: codextest.CutBeforeRequest, Before: func(codextest.Call) {
		f.proxy.Add(codextest.Rule{Method: "thread/read", Fault: codextest.Refuse, Message: "no"})
	}})
	_, err := f.try(key, in)
	f.refused(err, codexsup.ErrUncertain)
	f.freed(thread)
	return thread
}

// halfWritten leaves a Send in flight whose text is in the rollout and in no turn that Codex shows.
func (f *fixture) halfWritten(key string) (id string, in codexsup.Input) {
	in = codexsup.Input{Text: "half written", IdempotencyKey: "k"}
	thread, err := f.home.Dial(f.t).ReadThread(f.ctx, f.unsettled(key, in))
	f.ok(err)
	text := f.read(thread.Path)
	for _, record := range []string{
		`"type":"event_msg","payload":{"type":"task_started","turn_id":"019a0000-0000-7000-8000-000000000001","model_context_window":null}`,
		`"type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"half written"}]}`,
	} {
		if strings.Contains(text, `"ordinal":`) {
			record = fmt.Sprintf(`"ordinal":%d,%s`, strings.Count(text, "\n"), record)
		}
		text += `{"timestamp":"2027-01-01T00:00:00.000Z",` + record + "}\n"
	}
	f.ok(os.WriteFile(thread.Path, []byte(text), 0o600))
	return thread.ID, in
}

func TestMessageThatOnlyTheRolloutHasIsNotSentAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat("one")
	_, in := f.halfWritten(key)
	last := func() codexsup.Message {
		messages := f.history(key).Messages
		return messages[len(messages)-1]
	}

	// The read after the list of turns is the one that finds the rollout.
	f.proxy.Add(codextest.Rule{Method: "thread/turns/list", Before: func(codextest.Call) {
		f.proxy.Add(codextest.Rule{Method: "thread/read", Fault: codextest.Refuse, Message: "no"})
	}})
	same(t, "the fate after a failed look", last().Delivery, model.InFlight)
	settled := last()
	same(t, "the fate", settled.Delivery, model.Delivered)
	same(t, "the status", settled.Status, codexsup.Interrupted)
	_, err := f.try(key, in)
	f.ok(err)
	f.say(key, "two")
	same(t, "the copies that the model gets", f.home.Model.Last().Count(in.Text), 1)
}

func TestMessageThatOnlyTheRolloutHasIsFoundBehindAForeignTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat("one")
	thread, in := f.halfWritten(key)
	codex := f.home.Dial(t)
	_, err := codextest.RunTurn(f.ctx, codex, thread, "from elsewhere")
	f.ok(err)
	f.ok(codex.Close())
	_, err = f.try(key, in)
	f.ok(err)
	f.say(key, "two")
	same(t, "the copies that the model gets", f.home.Model.Last().Count(in.Text), 1)
}

func TestForeignTurnWithTheSameTextDoesNotPassForALostMessage(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key, in := f.chat("one"), codexsup.Input{Text: "go on", IdempotencyKey: "k"}
	thread := f.unsettled(key, in)
	codex := f.home.Dial(t)
	_, err := codextest.RunTurn(f.ctx, codex, thread, in.Text)
	f.ok(err)
	f.ok(codex.Close())
	result, err := f.try(key, in)
	f.ok(err)
	same(t, "the repeat", result, codexsup.Result{Status: codexsup.Completed, Text: codextest.Echo(in.Text)})
}
