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

// leaveSubagent runs a turn that ends while its subagent is still working. Once
// released, that asks for an approval, and the Chat's next turn lasts until it
// has its answer.
func (f *fixture) leaveSubagent(key string, codex *appserver.Conn) (child *codextest.Held, status func() appserver.Status) {
	child = codextest.Hold(codextest.Command("touch from-child"))
	first, next := codextest.Hold(codextest.Say("done")), codextest.Hold(codextest.Say("done again"))
	f.home.Model.Script(func(r codextest.Request) codextest.Reply {
		switch isChild := r.Count("the child's task") > 0; {
		case isChild && !r.AfterTool:
			return child.Reply
		case isChild:
			next.Release()
			return codextest.Say("the child's answer")
		case r.UserText() == "a pause in which the Chat is idle":
			return codextest.Say("an aside")
		case r.Count("the second message") > 0:
			return next.Reply
		case !r.AfterTool:
			return codextest.SpawnAgent("the child's task")
		}
		return first.Reply
	})
	turn, err := f.sup().Send(f.ctx, key, codexsup.Input{Text: "delegate"})
	f.ok(err)
	<-child.Started
	thread := f.history(key).ThreadID
	status = func() appserver.Status {
		descendants, err := codex.Descendants(f.ctx, thread)
		if f.ok(err); len(descendants) == 0 {
			return appserver.Status{}
		}
		return descendants[0].Status
	}
	f.eventually("Codex lists the subagent", func() bool { return status().Type != "" })
	first.Release()
	_, err = turn.Wait(f.ctx)
	f.ok(err)
	return child, status
}

// approveSubagent runs the Chat's next turn, and calls started once it runs.
func (f *fixture) approveSubagent(key string, started func()) {
	turn, err := f.sup().Send(f.ctx, key, codexsup.Input{Text: "the second message", Interactive: true})
	f.ok(err)
	started()
	for event, err := range turn.Events(f.ctx) {
		if f.ok(err); event.Type == codexsup.EventRequest {
			f.ok(turn.Answer(f.ctx, event.Request.ID, codexsup.Answer{Decision: codexsup.Accept}))
		}
	}
	same(f.t, "the child's command ran", exists(filepath.Join(f.home.Work, "from-child")), true)
}

func TestIdleChatDoesNotCutItsSubagentShort(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.IdleRelease = time.Millisecond
	key := f.chat()
	child, _ := f.leaveSubagent(key, f.home.Dial(t))
	f.ask(key, "a pause in which the Chat is idle")
	f.approveSubagent(key, child.Release)
}

func TestSubagentsRequestBetweenTurnsGoesToTheNextTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("from the source")
	other := f.share()
	key := f.branch(source.ID).Key
	child, status := f.leaveSubagent(key, other)
	child.Release()
	f.eventually("the subagent asks", func() bool { return len(status().ActiveFlags) > 0 })
	f.history(key)
	f.approveSubagent(key, func() {})
}

func (f *fixture) ordinaryChat(agent string) string {
	f.t.Helper()
	chat, err := f.sup().NewChat(f.ctx, codexsup.ChatOptions{Agent: agent, Cwd: f.home.Work})
	f.ok(err)
	return chat.Key
}
