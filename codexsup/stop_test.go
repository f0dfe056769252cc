package codexsup_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

func (f *fixture) message(key, text string) codexsup.Message {
	f.t.Helper()
	messages := f.history(key).Messages
	i := slices.IndexFunc(messages, func(m codexsup.Message) bool { return m.Text == text })
	if i < 0 {
		f.t.Fatalf("no message says %q: %+v", text, messages)
	}
	return messages[i]
}

func (f *fixture) send(key string, in codexsup.Input) codexsup.Turn {
	f.t.Helper()
	return expect.Must(f.sup().Send(f.ctx, key, in))(f.t)
}

func TestAStopEndsTheTurnsCommand(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("sandbox_mode = 'danger-full-access'")
	key, pidFile := f.chat(), filepath.Join(f.home.Work, "pid")
	f.home.Model.Enqueue(codextest.Exec("echo $$ > pid.new; mv pid.new pid; sleep 600; echo end >> f"))
	turn := f.send(key, codexsup.Input{Text: "wait"})
	f.eventually("the command runs", func() bool { return exists(pidFile) })
	for event, err := range turn.Events(f.ctx) {
		f.ok(err)
		if event.Entry != nil {
			break
		}
	}

	f.ok(turn.Interrupt(f.ctx))
	same(t, "the end", f.ends(turn), codexsup.Result{Status: codexsup.Interrupted, Cause: codexsup.CauseStopped})
	shell := expect.Must(os.FindProcess(expect.Must(strconv.Atoi(strings.TrimSpace(f.read(pidFile))))(t)))(t)
	f.eventually("the command has ended", func() bool { return shell.Signal(syscall.Signal(0)) != nil })
	m := f.message(key, "wait")
	same(t, "the stored cause", m.Cause, codexsup.CauseStopped)
	same(t, "the stored tool calls", len(m.Work), 1)
	same(t, "the command still shows as running", m.Work[0].Status == "inProgress", false)
}

func TestACommandThatNobodyApprovedIsNotSaidToRunOn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	f.home.Model.Enqueue(codextest.Command("touch x"))
	events := f.watch(key, codexsup.Input{Text: "ask", Interactive: true}, func(turn codexsup.Turn, _ codexsup.Request) { f.ok(turn.Interrupt(f.ctx)) })
	sameList(t, "the notices", textsOf(events, codexsup.EventNotice))
	same(t, "the command's status", f.message(key, "ask").Work[0].Status, "declined")
}

func TestATurnThatIsCutShortKeepsItsCauseItsCommandAndItsPartialReply(t *testing.T) {
	t.Parallel()
	for cause, cut := range map[codexsup.Cause]func(*fixture){
		codexsup.CauseShutdown: (*fixture).restart,
		codexsup.CauseLost:     func(f *fixture) { f.proxy.Kill() },
	} {
		t.Run(string(cause), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t).proxied()
			key := f.chat()
			f.home.Model.Enqueue(codextest.Command("echo ran"), codextest.HoldBetween("half a ", "thought").Reply)
			turn := f.send(key, codexsup.Input{Text: "work", Interactive: true})
			f.ok(turn.Answer(f.ctx, f.asks(turn).ID, codexsup.Answer{Decision: codexsup.Accept}))
			for event, err := range turn.Events(f.ctx) {
				f.ok(err)
				if event.Type == codexsup.EventDelta {
					break
				}
			}
			cut(f)
			result, _ := turn.Wait(f.ctx)
			same(t, "the result's cause", result.Cause, cause)

			f.restart()
			m := f.message(key, "work")
			sameList(t, "the end", []string{string(m.Status), string(m.Cause)}, "interrupted", string(cause))
			expect.Contains(t, m.Work[0].Title+m.Work[0].Status, "echo ran", "completed")
			same(t, "the reply is partial", f.message(key, "half a ").Partial, true)
			same(t, "the Chat's last cause", f.describe(key).Last.Cause, cause)
		})
	}
}

func TestAnotherProcessSeesAnswersAndStopsATurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key, other := f.chat(), f.open()
	held := codextest.HoldBetween("some of it", "the rest")
	f.home.Model.Enqueue(codextest.Command("touch approved"), held.Reply)
	own := f.send(key, codexsup.Input{Text: "work", Interactive: true})

	theirs := f.running(other, key)
	request := f.asks(theirs)
	sameList(t, "the requests", expect.Must(theirs.Requests(f.ctx))(t), f.asks(own))
	same(t, "the number that the Chat shows", expect.Must(other.Chat(f.ctx, key))(t).Waiting, 1)
	accept := codexsup.Answer{Decision: codexsup.Accept}
	f.refused(theirs.Answer(f.ctx, "0", accept), codexsup.ErrNotFound)
	f.refused(theirs.Answer(f.ctx, request.ID, codexsup.Answer{Decision: "maybe"}), codexsup.ErrInvalidArgument)

	outcomes := make(chan error, 2)
	for _, turn := range []codexsup.Turn{theirs, f.running(f.open(), key)} {
		go func() { outcomes <- turn.Answer(f.ctx, request.ID, accept) }()
	}
	first, second := <-outcomes, <-outcomes
	same(t, "one of two answers wins", (first == nil) != (second == nil), true)
	f.refused(errors.Join(first, second), codexsup.ErrNotFound)

	for event, err := range theirs.Events(f.ctx) {
		f.ok(err)
		if event.Type == codexsup.EventDelta {
			same(t, "the text so far", event.Text, "some of it")
			break
		}
	}
	same(t, "the command ran", exists(filepath.Join(f.home.Work, "approved")), true)
	f.stop(other, key)
	want := codexsup.Result{Status: codexsup.Interrupted, Cause: codexsup.CauseStopped}
	same(t, "the end here", f.ends(own), want)
	same(t, "the end there", f.ends(theirs), want)
	same(t, "whether there is more to stop", expect.Must(other.Stop(f.ctx, key))(t), false)
}

func TestAHookThatBlocksTheMessageFailsTheTurnWithItsReason(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	hooks := `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"if grep -q secret; then echo 'no secrets, please' >&2; exit 2; fi"}]}]}}`
	f.ok(os.WriteFile(filepath.Join(f.home.Dir, "hooks.json"), []byte(hooks), 0o600))
	var listed struct {
		Data []struct {
			Hooks []struct {
				Key  string `json:"key"`
				Hash string `json:"currentHash"`
			} `json:"hooks"`
		} `json:"data"`
	}
	f.ok(f.home.Dial(t).Call(f.ctx, "hooks/list", map[string][]string{"cwds": {f.home.Work}}, &listed))
	hook := listed.Data[0].Hooks[0]
	f.home.Configure(fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q", hook.Key, hook.Hash))

	key := f.chat("harmless")
	failure := f.refused(expect.ErrOf(f.try(key, codexsup.Input{Text: "the secret"})), codexsup.ErrTurnFailed)
	expect.Contains(t, failure.Message, "no secrets, please")
	m := f.message(key, "the secret")
	same(t, "the delivery", m.Delivery, model.Undelivered)
	expect.Contains(t, m.Failure, "no secrets, please")
	f.say(key, "harmless again")
}

func TestAnAnswerInPartsIsGivenWhole(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key, in := f.chat(), codexsup.Input{Text: "explain", IdempotencyKey: "k"}
	f.home.Model.Enqueue(codextest.SayInPhase(appserver.PhaseCommentary, "let me see").
		Then(codextest.SayInPhase(appserver.PhasePartialAnswer, "First,")).Then(codextest.SayInPhase(appserver.PhaseFinalAnswer, "and last.")))
	if f.home.Dial(t).Info().Version == codextest.OldestVersion {
		return // it knows no partial answers
	}
	same(t, "the answer", f.ends(f.send(key, in)).Text, "First,\n\nand last.")
	f.restart()
	same(t, "the answer of a repeat", f.ends(f.send(key, in)).Text, "First,\n\nand last.")
}

func TestAJoinedTurnsAnswerInPartsIsGivenWhole(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	if theirs.Info().Version == codextest.OldestVersion {
		return // it knows no partial answers
	}
	held := codextest.Hold(codextest.SayInPhase(appserver.PhasePartialAnswer, "First,").Then(codextest.SayInPhase(appserver.PhaseFinalAnswer, "and last.")))
	f.home.Model.Enqueue(held.Reply)
	thread := inDaemon(t, theirs, "explain")
	<-held.Started
	var answer string
	for event, err := range expect.Must(f.sup().Join(f.ctx, codexsup.Ref{ThreadID: thread}, ""))(t).Events(f.ctx) {
		if f.ok(err); event.Type == codexsup.EventStarted {
			held.Release()
		}
		answer = event.Text
	}
	same(t, "the answer", answer, "First,\n\nand last.")
}
