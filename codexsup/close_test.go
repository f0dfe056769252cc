package codexsup_test

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gofrs/flock"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

func TestCloseHandsTheThreadBackToCodexAndTheCatalog(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("mine")
	chat := f.describe(key)
	turn, held := f.hold(key, codexsup.Input{Text: "busy"})
	f.refused(expect.ErrOf(f.sup().CloseChat(f.ctx, key)), codexsup.ErrChatBusy)
	held.Release()
	f.ends(turn)

	writer := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}})
	f.refused(expect.ErrOf(writer.CloseChat(f.ctx, f.ordinary("plain"))), codexsup.ErrForbidden)
	same(t, "the handoff", expect.Must(writer.CloseChat(f.ctx, key))(t), codexsup.Handoff{ThreadID: chat.ThreadID, Command: "codex resume " + chat.ThreadID})
	f.refused(expect.ErrOf(f.sup().Chat(f.ctx, key)), codexsup.ErrNotFound)
	same(t, "the thread can be archived", f.rowFor(chat.ThreadID).CanArchive, true)
	f.inCodex(chat.ThreadID, "in Codex again")
	same(t, "the Chat's turn in the model's input", slices.Contains(f.home.Model.Last().Texts("user"), "mine"), true)
	same(t, "the source's next Chat", f.branch(chat.SourceThreadID).State, model.Pending)
}

func TestAChatThatCannotRunSaysWhyAndItsNextStepWorks(t *testing.T) {
	t.Parallel()
	inCodex := func(write func(*appserver.Conn, context.Context, appserver.Fence, string) error) func(*fixture, codexsup.Chat) {
		return func(f *fixture, chat codexsup.Chat) {
			f.ok(write(f.home.Dial(f.t), f.ctx, nil, cmp.Or(chat.ThreadID, chat.SourceThreadID)))
		}
	}
	for name, test := range map[string]struct {
		prompts []string
		event   func(*fixture, codexsup.Chat)
		state   model.State
		next    codexsup.Action
	}{
		"its thread is deleted":  {[]string{"one"}, inCodex((*appserver.Conn).DeleteThread), model.Dead, codexsup.StepClose},
		"its source is deleted":  {nil, inCodex((*appserver.Conn).DeleteThread), model.Dead, codexsup.StepClose},
		"its thread is archived": {[]string{"one"}, inCodex((*appserver.Conn).ArchiveThread), model.Blocked, codexsup.StepUnarchive},
		"its folder is renamed": {[]string{"one"}, func(f *fixture, chat codexsup.Chat) {
			f.ok(os.Rename(chat.Cwd, chat.Cwd+"-moved"))
		}, model.Blocked, codexsup.StepSetFolder},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			chat := f.describe(f.chat(test.prompts...))
			f.restart()
			test.event(f, chat)

			listed := expect.Must(f.sup().Chats(f.ctx))(t)[0]
			failure := codexsup.AsError(expect.ErrOf(f.try(chat.Key, codexsup.Input{Text: "go"})))
			for _, shown := range []codexsup.Chat{listed, f.describe(chat.Key), f.branch(chat.SourceThreadID)} {
				sameList(t, "what the Chat shows", []any{shown.State, shown.Cause, shown.Next}, any(test.state), any(failure.Message), any(failure.Next))
			}
			same(t, "the next step", failure.Next.Action, test.next)
			same(t, "whether a retry can help", failure.Retryable, false)

			switch test.next {
			case codexsup.StepClose:
				f.says(chat.Key, "/codex close", "closed")
				sameList(t, "the Chats", expect.Must(f.sup().Chats(f.ctx))(t))
				return
			case codexsup.StepUnarchive:
				expect.Must(f.home.Dial(t).UnarchiveThread(f.ctx, nil, failure.Next.Target))(t)
			case codexsup.StepSetFolder:
				same(t, "the folder", f.continueWith(chat.SourceThreadID, codexsup.ContinueOptions{Cwd: chat.Cwd + "-moved"}).Cwd, chat.Cwd+"-moved")
				f.home.Model.Enqueue(codextest.Exec("pwd"))
			}
			f.say(chat.Key, "go")
			if test.next == codexsup.StepSetFolder {
				expect.Contains(t, f.lastToolOutput(), chat.Cwd+"-moved")
			}
		})
	}
}

func TestAWarmChatWhoseRolloutIsRemovedRunsNoTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("one")
	f.ok(os.Remove(expect.Must(f.home.Dial(t).ReadThread(f.ctx, f.describe(key).ThreadID))(t).Path))
	failure := codexsup.AsError(expect.ErrOf(f.try(key, codexsup.Input{Text: "two"})))
	if failure == nil || failure.Next == nil || failure.Next.Action != codexsup.StepClose {
		t.Errorf("the send gives %+v", failure)
	}
	same(t, "the model got the message", slices.Contains(f.home.Model.Last().Texts("user"), "two"), false)
}

func TestAForkShowsItsModelBeforeItsFirstTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("one", "two")
	messages := expect.Must(f.sup().History(f.ctx, key, ""))(t).Messages
	fork := expect.Must(f.sup().Fork(f.ctx, key, messages[len(messages)-2].ID))(t)
	same(t, "the fork's model", fork.Model, "mock-model")
}

func TestReleaseSucceedsOnASharedAppServer(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	peer := f.share()
	handoff := expect.Must(f.sup().Release(f.ctx, f.chat("one")))(t)
	expect.Must(codextest.RunTurn(f.ctx, peer, handoff.ThreadID, "theirs"))(t)
}

func TestARowThatAChatIsBoundToOffersNoArchive(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	thread := f.source("one").ID
	expect.Must(f.sup().Bind(f.ctx, f.ordinary("plain"), codexsup.Ref{HostID: codexsup.LocalHost, ThreadID: thread}))(t)
	same(t, "the row offers Archive", f.rowFor(thread).CanArchive, false)
	f.refused(f.archive(thread), codexsup.ErrThreadActive)
	f.refused(expect.ErrOf(adapter.Of(f.sup()).Driver.ExecResume(f.ctx, codexsup.Ref{ThreadID: thread}, "go")), codexsup.ErrThreadActive)
}

func TestAnArchivedDescendantThatAnotherProcessHoldsBlocksArchive(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	parent := f.source("parent")
	child := f.home.Add(codextest.Thread{Parent: parent.ID, Archived: true})
	f.ok(os.MkdirAll(filepath.Join(f.home.Dir, "thread-writer-locks"), 0o700))
	lock := flock.New(filepath.Join(f.home.Dir, "thread-writer-locks", child.ID+".lock"))
	f.catalog()
	f.ok(lock.Lock())
	f.refused(f.archive(parent.ID), codexsup.ErrDescendantActive)
	f.ok(lock.Unlock())
	f.ok(f.archive(parent.ID))
}
