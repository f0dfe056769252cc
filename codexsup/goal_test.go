package codexsup_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

// onEachServer runs a test on a private App Server and on a shared one.
func onEachServer(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	for _, transport := range []appserver.Transport{appserver.Stdio, appserver.Unix} {
		t.Run(string(transport), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			if transport == appserver.Unix {
				f.opts.Settings.AppServer = codexsup.AppServer{Transport: transport, URL: f.home.Listen(t, transport).URL}
			}
			test(t, f)
		})
	}
}

// running waits for the Chat's next turn, whoever begins it.
func (f *fixture) running(sup *codexsup.Supervisor, key string) (turn codexsup.Turn) {
	f.t.Helper()
	f.eventually("a turn runs", func() bool {
		turn, _ = sup.Attach(f.ctx, key, "")
		return turn != nil
	})
	return turn
}

// asks reads a turn up to its first request.
func (f *fixture) asks(turn codexsup.Turn) codexsup.Request {
	f.t.Helper()
	for event, err := range turn.Events(f.ctx) {
		if f.ok(err); event.Request != nil {
			return *event.Request
		}
	}
	f.t.Fatal("the turn ended with no request")
	return codexsup.Request{}
}

func (f *fixture) ends(turn codexsup.Turn) codexsup.Result {
	f.t.Helper()
	return expect.Must(turn.Wait(f.ctx))(f.t)
}

func (f *fixture) stop(sup *codexsup.Supervisor, key string) {
	f.t.Helper()
	same(f.t, "whether there was something to stop", expect.Must(sup.Stop(f.ctx, key))(f.t), true)
}

func (f *fixture) idle(key string) {
	f.t.Helper()
	f.eventually("the Chat is idle", func() bool { return !f.describe(key).Busy })
}

func TestAGoalsTurnsAreTheChatsAndAStopEndsTheirRun(t *testing.T) {
	onEachServer(t, func(t *testing.T, f *fixture) {
		key := f.chat()
		second := codextest.Hold(codextest.Say("never said"))
		f.home.Model.Enqueue(codextest.CreateGoal("tidy up"), codextest.Say("goal set"), codextest.Command("touch tidied"), codextest.Say("step one done"), second.Reply)
		f.say(key, "set a goal")

		turn := f.running(f.sup(), key)
		request := f.asks(turn)
		same(t, "the Chat is busy", f.describe(key).Busy, true)
		f.refused(expect.ErrOf(f.try(key, codexsup.Input{Text: "me first"})), codexsup.ErrChatBusy)
		f.ok(turn.Answer(f.ctx, request.ID, codexsup.Answer{Decision: codexsup.Accept}))
		same(t, "the reply", f.ends(turn).Text, "step one done")
		same(t, "the command ran", exists(filepath.Join(f.home.Work, "tidied")), true)

		<-second.Started
		f.says(key, "/codex stop", "Stopping")
		f.idle(key)
		chat := f.history(key)
		same(t, "the goal", expect.Must(f.home.Dial(t).ReadGoal(f.ctx, chat.ThreadID))(t).Status, "paused")
		sameList(t, "the replies", slices.DeleteFunc(f.said(key, "assistant"), func(s string) bool { return s == "" }), "re from the source", "goal set", "step one done")
		same(t, "the next reply", f.say(key, "carry on"), codextest.Echo("carry on"))
	})
}

func TestAStopBetweenTwoTurnsOfAGoalEndsItsRunToo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	f.home.Model.Enqueue(codextest.CreateGoal("go on for ever"))
	f.say(key, "set a goal")
	f.eventually("the goal has had some turns", func() bool { return f.home.Model.Count() > 4 })
	f.stop(f.sup(), key)
	f.idle(key)
	same(t, "the goal", expect.Must(f.home.Dial(t).ReadGoal(f.ctx, f.describe(key).ThreadID))(t).Status, "paused")
	f.eventually("a message gets a turn of its own", func() bool {
		result, _ := f.try(key, codexsup.Input{Text: "done?"})
		return result.Text == codextest.Echo("done?")
	})
}

func TestAMessageThatAnotherProcessQueuesRunsInTheChat(t *testing.T) {
	onEachServer(t, func(t *testing.T, f *fixture) {
		key := f.chat("one")
		held := codextest.Hold(codextest.Say("re queued"))
		f.home.Model.Enqueue(held.Reply)
		expect.Must(f.home.Dial(t).AddToQueue(f.ctx, nil, f.describe(key).ThreadID, "queued", "theirs"))(t)

		turn, elsewhere := f.running(f.sup(), key), f.running(f.open(), key)
		held.Release()
		same(t, "the reply", f.ends(turn).Text, "re queued")
		same(t, "the reply in another process", f.ends(elsewhere).Text, "re queued")
		f.say(key, "two")
		sameList(t, "the prompts", f.said(key, "user"), "from the source", "one", "queued", "two")
	})
}

func TestAMessageThatAnotherClientQueuesBehindATurnRunsInTheChat(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	server := f.home.Listen(t, appserver.Unix)
	f.opts.Settings.AppServer = codexsup.AppServer{Transport: appserver.Unix, URL: server.URL}
	key := f.chat()
	ours, first := f.hold(key, codexsup.Input{Text: "one"})
	second := codextest.Hold(codextest.Say("re queued"))
	f.home.Model.Enqueue(second.Reply)
	expect.Must(codextest.Dial(t, server).AddToQueue(f.ctx, nil, f.describe(key).ThreadID, "queued", "theirs"))(t)
	first.Release()
	f.ends(ours)

	var theirs codexsup.Turn
	f.eventually("the queued turn runs", func() bool {
		theirs, _ = f.sup().Attach(f.ctx, key, "")
		return theirs != nil && theirs.ID() != ours.ID()
	})
	second.Release()
	same(t, "the reply", f.ends(theirs).Text, "re queued")
}

func TestAMessageReachesAThreadWhoseLoadSetsOffItsGoal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	first := codextest.Hold(codextest.Say("never said"))
	f.home.Model.Enqueue(codextest.CreateGoal("go on for ever"), codextest.Say("goal set"), first.Reply)
	f.say(key, "set a goal")
	<-first.Started
	f.restart()

	f.say(key, "and this too")
	f.stop(f.sup(), key)
	f.idle(key)
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "set a goal", "and this too")
	same(t, "the delivery", f.message(key, "and this too").Delivery, model.Delivered)
}

func TestCancellingARequestEndsAGoalsRunToo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	f.home.Model.Enqueue(codextest.CreateGoal("tidy up"), codextest.Command("true"), codextest.Hold(codextest.Say("never said")).Reply)
	turn := f.send(key, codexsup.Input{Text: "set a goal", Interactive: true})
	f.ok(turn.Answer(f.ctx, f.asks(turn).ID, codexsup.Answer{Decision: codexsup.Cancel}))
	same(t, "the cause", f.ends(turn).Cause, codexsup.CauseStopped)
	same(t, "the goal", expect.Must(f.home.Dial(t).ReadGoal(f.ctx, f.describe(key).ThreadID))(t).Status, "paused")
}
