package codexsup_test

import (
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func (f *fixture) carryOn(thread string, opts codexsup.ContinueOptions) (codexsup.Chat, error) {
	return f.sup().ContinueWith(f.ctx, codexsup.Ref{ThreadID: thread}, opts)
}

var (
	inFull  = codexsup.ContinueOptions{Mode: codexsup.ContinueFull}
	inPlace = codexsup.ContinueOptions{Mode: codexsup.ContinueInPlace}
)

// execThread is one that `codex exec` made on another model and provider, with a tool's output.
func (f *fixture) execThread() codextest.Thread {
	return f.home.Add(codextest.Thread{Source: "exec", Model: "old-model", Provider: codextest.OtherProvider, Turns: []codextest.Turn{
		{User: "one", ToolOutput: "the tool said so", Assistant: "1"}, {User: "two", Assistant: "2"},
	}})
}

func TestBothWholeModesTakeAnExecThreadAndAnotherModel(t *testing.T) {
	t.Parallel()
	for _, opts := range []codexsup.ContinueOptions{inFull, inPlace} {
		t.Run(string(opts.Mode), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			source := f.execThread()
			before := f.read(source.Path)
			same(t, "the way on from a branch", f.refused(expect.ErrOf(f.carryOn(source.ID, codexsup.ContinueOptions{})), codexsup.ErrIneligible).Next.Action, codexsup.StepContinueFull)

			chat := expect.Must(f.carryOn(source.ID, opts))(t)
			f.say(chat.Key, "three")
			request := f.home.Model.Last()
			same(t, "the model, and what it sees", request.Model+" "+strings.Join(request.ToolOutputs, ""), "old-model the tool said so")
			same(t, "instructions of ours", request.Count("run by codexsup"), 0)
			chat = expect.Must(f.sup().Chat(f.ctx, chat.Key))(t)
			same(t, "the provider", chat.Provider, codextest.OtherProvider)
			same(t, "it runs on the source", chat.ThreadID == source.ID, opts == inPlace)
			same(t, "the source is as it was", f.read(source.Path) == before, opts == inFull)

			opts.Model, opts.Effort = "new-model", "low"
			same(t, "the Chat", expect.Must(f.carryOn(source.ID, opts))(t).Key, chat.Key)
			f.restart()
			f.say(chat.Key, "/codex effort high")
			f.say(chat.Key, "four")
			request = f.home.Model.Last()
			same(t, "the new model and effort", request.Model+" "+request.Effort, "new-model high")
			same(t, "instructions of ours after a resume", request.Count("codexsup"), 0)
			sameList(t, "the prompts", f.said(chat.Key, "user"), "one", "two", "three", "four")

			// A fork from before one of the source's own messages loses nothing either.
			child := expect.Must(f.sup().Fork(f.ctx, chat.Key, f.history(chat.Key).Messages[2].ID))(t)
			f.say(child.Key, "instead")
			request = f.home.Model.Last()
			same(t, "what the fork's model sees", len(request.ToolOutputs) == 1 && request.Count("three") == 0 && child.Mode == codexsup.ContinueFull, true)
			f.refused(f.sup().Delete(f.ctx, chat.Key), codexsup.ErrChatLocked)
		})
	}
}

func TestEachModeHasAChatOfItsOwn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("one")
	full := expect.Must(f.carryOn(source.ID, inFull))(t)
	same(t, "a branch is the full Chat", f.branch(source.ID).Key == full.Key, false)
	f.refused(expect.ErrOf(f.carryOn(source.ID, codexsup.ContinueOptions{Model: "m"})), codexsup.ErrChatLocked)
	f.refused(expect.ErrOf(f.carryOn(source.ID, codexsup.ContinueOptions{Mode: "whole"})), codexsup.ErrInvalidArgument)
	expect.Must(expect.Must(f.sup().Ask(f.ctx, full.Key, codexsup.Input{Text: "aside"}))(t).Wait(f.ctx))(t)
	same(t, "the number of rollouts after a side question", len(f.rollouts()), 1)
}

func TestInPlaceTakesTurnsWithCodex(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source, desktop := f.source("one"), f.home.Dial(t)
	expect.Must(codextest.RunTurn(f.ctx, desktop, source.ID, "two"))(t)
	f.refused(expect.ErrOf(f.carryOn(source.ID, inPlace)), codexsup.ErrHeldElsewhere)
	f.ok(desktop.Close())

	writer := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}})
	f.refused(expect.ErrOf(writer.ContinueWith(f.ctx, codexsup.Ref{ThreadID: source.ID}, inPlace)), codexsup.ErrForbidden)
	chat := expect.Must(f.carryOn(source.ID, inPlace))(t)
	same(t, "the warning", chat.Warning, "")
	f.refused(expect.ErrOf(writer.Send(f.ctx, chat.Key, codexsup.Input{Text: "no"})), codexsup.ErrForbidden)
	f.refused(expect.ErrOf(writer.Patch(f.ctx, chat.Key, codexsup.ChatPatch{Cwd: &f.home.User})), codexsup.ErrForbidden)
	f.say(chat.Key, "three")

	desktop = f.home.Dial(t)
	f.eventually("the idle Chat lets go", func() bool { return expect.ErrOf(codextest.RunTurn(f.ctx, desktop, source.ID, "four")) == nil })
	f.ok(desktop.Close())
	f.say(chat.Key, "five")
	sameList(t, "the prompts", f.said(chat.Key, "user"), "one", "two", "three", "four", "five")
	f.refused(f.archive(source.ID), codexsup.ErrThreadActive)
	expect.Must(f.sup().CloseChat(f.ctx, chat.Key))(t)
	f.ok(f.archive(source.ID))
}

func TestAGoalAndAQueueAreToldOfInPlaceAndStayOutOfAFork(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source, other := f.source("one"), f.home.Dial(t)
	expect.Must(other.AddToQueue(f.ctx, nil, source.ID, "waiting", "q"))(t)
	f.ok(other.Write(f.ctx, nil, "thread/goal/set", map[string]string{"threadId": source.ID, "objective": "go on", "status": appserver.GoalActive}, nil))

	warning := expect.Must(f.carryOn(source.ID, inPlace))(t).Warning
	same(t, warning+" names both", strings.Contains(warning, "an active goal and a queued message"), true)
	same(t, "the number of model requests", f.home.Model.Count(), 0)
	f.say(expect.Must(f.carryOn(source.ID, inFull))(t).Key, "two")
	same(t, "the fork's model requests", f.home.Model.Count(), 1)
}
