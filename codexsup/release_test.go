package codexsup_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// freed waits until another Codex can take the thread.
func (f *fixture) freed(thread string) {
	f.t.Helper()
	codex := f.home.Dial(f.t)
	defer codex.Close()
	f.eventually("Codex can resume the thread", func() bool {
		_, err := codex.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: thread})
		if !errors.Is(err, appserver.ErrHeld) {
			f.ok(err)
		}
		return err == nil
	})
}

func TestThreadIsFreedThoughAnotherHostDeletedItsChat(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Settings.AppServer.HomeScope, f.opts.IdleRelease = codexsup.UserHome, 2*time.Second
	other, key := f.open(), f.ordinaryChat("")
	f.say(key, "one")
	thread := f.history(key).ThreadID
	f.ok(other.Delete(f.ctx, key))
	f.freed(thread)
}

func TestChatsOfARemovedAgentCanStillBeClearedAway(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Settings.Agents = []string{"old"}
	source := f.source("one")
	branch, err := f.sup().Continue(f.ctx, codexsup.Ref{Agent: "old", ThreadID: source.ID})
	f.ok(err)
	key := f.ordinaryChat("old")
	f.configure(func(s *codexsup.Settings) { s.Agents, s.Retention.MaxAge = nil, time.Nanosecond })

	_, err = f.try(branch.Key, codexsup.Input{Text: "must not run as another agent"})
	f.refused(err, codexsup.ErrInvalidArgument)
	deleted, err := f.sup().Prune(f.ctx)
	f.ok(err)
	sameList(t, "the deleted Chats", deleted, key)
	f.ok(f.sup().Abandon(f.ctx, branch.Key))
	f.ok(f.archive(source.ID))
}

// outlive runs a turn whose subagent still waits for an approval when it ends.
func (f *fixture) outlive(key string) (child string, answered chan struct{}) {
	parent, answered := codextest.Hold(codextest.Say("done")), make(chan struct{}, 1)
	f.home.Model.Script(func(r codextest.Request) codextest.Reply {
		switch child := r.Count("the child's task") > 0; {
		case child && !r.AfterTool:
			return codextest.Command("touch from-child")
		case child:
			answered <- struct{}{}
			return codextest.Say("the child's answer")
		case !r.AfterTool && r.UserText() == "delegate":
			return codextest.SpawnAgent("the child's task")
		}
		return parent.Reply
	})
	f.watch(key, codexsup.Input{Text: "delegate", Interactive: true}, func(_ codexsup.Turn, r codexsup.Request) {
		child = r.ThreadID
		parent.Release()
	})
	return child, answered
}

func TestSubagentThatOutlivesItsTurnIsDeclinedAndFreedWithItsParent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	child, answered := f.outlive(key)
	f.eventually("the subagent goes on", func() bool { return len(answered) > 0 })
	same(t, "the child's command ran", exists(filepath.Join(f.home.Work, "from-child")), false)
	_, err := f.sup().Release(f.ctx, key)
	f.ok(err)
	f.freed(child)
}

func TestSubagentBetweenTurnsKeepsItsChatLoadedAndAsksTheNextTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.IdleRelease = time.Millisecond
	key := f.chat()
	child, parent := codextest.Hold(codextest.Command("touch from-child")), codextest.Hold(codextest.Say("done"))
	next := codextest.Hold(codextest.Say("done again"))
	f.home.Model.Script(func(r codextest.Request) codextest.Reply {
		switch isChild := r.Count("the child's task") > 0; {
		case isChild && !r.AfterTool:
			return child.Reply
		case isChild:
			next.Release()
			return codextest.Say("the child's answer")
		case r.Count("the second message") > 0:
			return next.Reply
		case !r.AfterTool:
			return codextest.SpawnAgent("the child's task")
		}
		return parent.Reply
	})
	go func() {
		<-child.Started
		parent.Release()
	}()
	f.say(key, "delegate")
	turn, err := f.sup().Send(f.ctx, key, codexsup.Input{Text: "the second message", Interactive: true})
	f.ok(err)
	child.Release()
	for event, err := range turn.Events(f.ctx) {
		if f.ok(err); event.Type == codexsup.EventRequest {
			f.ok(turn.Answer(f.ctx, event.Request.ID, codexsup.Answer{Decision: codexsup.Accept}))
		}
	}
	same(t, "the child's command ran", exists(filepath.Join(f.home.Work, "from-child")), true)
}

func (f *fixture) ordinaryChat(agent string) string {
	f.t.Helper()
	chat, err := f.sup().NewChat(f.ctx, codexsup.ChatOptions{Agent: agent, Cwd: f.home.Work})
	f.ok(err)
	return chat.Key
}
