package codexsup_test

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// joinWaiting joins the turn that the watch shows as waiting, and gives its one request.
func joinWaiting(t *testing.T, service codexsup.Service, watch *statusWatch, description string) (codexsup.Turn, codexsup.Request) {
	t.Helper()
	work := watch.until(description)
	turn := expect.Must(service.Join(t.Context(), codexsup.Ref{ThreadID: work.ThreadID}, ""))(t)
	same(t, "the turn", turn.ID(), work.TurnID)
	requests := expect.Must(turn.Requests(t.Context()))(t)
	same(t, "the number of requests", len(requests), 1)
	return turn, requests[0]
}

func decide(d codexsup.Decision) codexsup.Answer { return codexsup.Answer{Decision: d} }

func TestAnAnswerLetsTheRealTerminalGoOn(t *testing.T) {
	needTerminal(t)
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	f.home.Daemon(t)
	watch := watchStatus(f.ctx, t, f.sup())
	terminal := f.home.Terminal(t, "run echo once >> made")
	turn, request := joinWaiting(t, f.sup(), watch, "waiting")
	expect.Contains(t, request.Command, "echo once >> made")
	terminal.Await("it asks", terminal.Asking)

	// Listening and leaving decline nothing.
	for event, err := range turn.Events(f.ctx) {
		if f.ok(err); event.Type == codexsup.EventRequest {
			same(t, "the request's id", event.Request.ID, request.ID)
			break
		}
	}

	// Of two processes that answer at once, one wins and the other is told.
	var (
		answering sync.WaitGroup
		errs      [2]error
	)
	for i, sup := range []*codexsup.Supervisor{f.sup(), f.open()} {
		theirs := expect.Must(sup.Join(f.ctx, codexsup.Ref{ThreadID: watch.latest.Items[0].ThreadID}, turn.ID()))(t)
		answering.Go(func() { errs[i] = theirs.Answer(f.ctx, request.ID, decide(codexsup.Accept)) })
	}
	answering.Wait()
	if !slices.Contains(errs[:], nil) || !errors.Is(errors.Join(errs[:]...), codexsup.ErrNotFound) {
		t.Fatalf("the answers gave %v", errs)
	}
	terminal.AwaitText("All done.")
	terminal.Await("its prompt closes", func() bool { return !terminal.Asking() })
	same(t, "the command's output", f.read(filepath.Join(f.home.Work, "made")), "once\n")
	same(t, "the result", expect.Must(turn.Wait(f.ctx))(t), codexsup.Result{Status: codexsup.Completed, Text: "All done."})

	// The terminal takes the next prompt, and what was shown before answers nothing now.
	terminal.Submit("run touch never")
	next, second := joinWaiting(t, f.sup(), watch, "waiting, needs approval touch never")
	f.refused(next.Answer(f.ctx, request.ID, decide(codexsup.Accept)), codexsup.ErrNotFound)
	f.refused(turn.Answer(f.ctx, second.ID, decide(codexsup.Accept)), codexsup.ErrNotFound)
	f.ok(turn.Interrupt(f.ctx))
	same(t, "the requests that still wait", len(expect.Must(next.Requests(f.ctx))(t)), 1)
	f.ok(next.Interrupt(f.ctx))
	watch.until("finished, stopped")
	terminal.Await("its prompt closes", func() bool { return !terminal.Asking() })
	if _, err := os.Stat(filepath.Join(f.home.Work, "never")); err == nil {
		t.Error("the second command ran")
	}
}

func TestAJoinedTurnGivesItsEventsFromTheStart(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	watch := watchStatus(f.ctx, t, f.sup())
	inDaemon(t, theirs, "patch notes.txt")
	turn, request := joinWaiting(t, f.sup(), watch, "waiting")
	expect.Contains(t, request.Diff, "notes.txt", "+new line")
	f.refused(turn.Answer(f.ctx, request.ID, decide("perhaps")), codexsup.ErrInvalidArgument)

	var got []string
	for event, err := range turn.Events(f.ctx) {
		f.ok(err)
		same(t, "the event's turn", event.TurnID, turn.ID())
		switch event.Type {
		case codexsup.EventRequest:
			// Another terminal's spawned thread is none of this turn's business.
			inDaemon(t, theirs, "spawn run foreign")
			watch.until("waiting, needs approval foreign")
			f.ok(turn.Answer(f.ctx, event.Request.ID, decide(codexsup.Decline)))
		case codexsup.EventItem:
			event.Text = event.Entry.Type
		case codexsup.EventUsage, codexsup.EventNotice:
			continue
		}
		got = append(got, strings.TrimSpace(string(event.Type)+" "+event.Text))
	}
	sameList(t, "the events", got, "started", "item userMessage", "item fileChange", "request", "resolved", "item fileChange",
		"delta All", "delta done.", "item agentMessage", "done All done.")
}

func TestJoinReachesSpawnedThreadsAndEveryKindOfAnswer(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	watch := watchStatus(f.ctx, t, f.sup())
	ended := func(turn codexsup.Turn, want codexsup.Status) {
		t.Helper()
		same(t, "the end", expect.Must(turn.Wait(f.ctx))(t).Status, want)
		for slices.ContainsFunc(watch.latest.Items, func(w codexsup.Work) bool { return w.State != codexsup.WorkFinished }) {
			watch.read("the end")
		}
	}

	parent := inDaemon(t, theirs, "spawn run touch by-child")
	turn, request := joinWaiting(t, f.sup(), watch, "waiting")
	if request.ThreadID == "" || request.ThreadID == parent {
		t.Errorf("the request comes from %q", request.ThreadID)
	}
	f.ok(turn.Answer(f.ctx, request.ID, decide(codexsup.Accept)))
	ended(turn, codexsup.Completed)
	f.read(filepath.Join(f.home.Work, "by-child"))

	inDaemon(t, theirs, "ask Go on?")
	turn, request = joinWaiting(t, f.sup(), watch, "waiting, needs an answer")
	f.ok(turn.Answer(f.ctx, request.ID, codexsup.Answer{Decision: codexsup.Accept, Answers: map[string][]string{"q": {"By all means"}}}))
	ended(turn, codexsup.Completed)
	expect.Contains(t, strings.Join(f.home.Model.Last().ToolOutputs, ""), "By all means")

	for _, c := range []struct {
		prompt   string
		decision codexsup.Decision
		end      codexsup.Status
	}{
		{"ask Go on?", codexsup.Cancel, codexsup.Interrupted},
		{"run true", codexsup.Cancel, codexsup.Interrupted},
		{"patch file", codexsup.Cancel, codexsup.Interrupted},
		{"run true", codexsup.Decline, codexsup.Completed},
	} {
		inDaemon(t, theirs, c.prompt)
		turn, request = joinWaiting(t, f.sup(), watch, "waiting")
		f.ok(turn.Answer(f.ctx, request.ID, decide(c.decision)))
		ended(turn, c.end)
	}
}

func TestJoinLoadsNothingAndNeedsAnAdmin(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	held := obeyPrompts(f.home)
	stored, outside := f.source("stored").ID, f.source("outside").ID
	join := func(service codexsup.Service, id string) error {
		return expect.ErrOf(service.Join(f.ctx, codexsup.Ref{ThreadID: id}, ""))
	}
	f.refused(join(f.sup(), stored), codexsup.ErrNotFound)
	daemon := f.home.Daemon(t)
	theirs := codextest.Dial(t, daemon.Options)
	f.refused(join(f.sup(), stored), codexsup.ErrNotFound)
	if _, err := theirs.RejoinThread(f.ctx, nil, stored); appserver.OutcomeOf(err) != appserver.Refused {
		t.Errorf("rejoining a stored thread gave %v", err)
	}
	for id, err := range theirs.LoadedThreads(f.ctx) {
		f.ok(err)
		t.Errorf("%s is loaded", id)
	}
	expect.Must(f.home.Dial(t).ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: outside}))(t)
	f.refused(join(f.sup(), outside), codexsup.ErrHeldElsewhere)

	running := inDaemon(t, theirs, "hold on")
	<-held.Started
	f.refused(join(f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}}), running), codexsup.ErrForbidden)
	f.refused(expect.ErrOf(f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: running})), codexsup.ErrThreadActive)
	f.refused(f.archive(running), codexsup.ErrThreadActive)

	// A handle is worth no more than its caller's rights.
	authority, revoke := context.WithCancel(f.ctx)
	admin := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeAdmin}, Authority: authority})
	turn := expect.Must(admin.Join(f.ctx, codexsup.Ref{ThreadID: running}, ""))(t)
	next, stop := iter.Pull2(turn.Events(f.ctx))
	defer stop()
	_, err, _ := next()
	f.ok(err)
	revoke()
	for open := true; err == nil && open; {
		_, err, open = next()
	}
	f.refused(err, codexsup.ErrForbidden)
	f.refused(turn.Interrupt(f.ctx), codexsup.ErrForbidden)

	f.configure(func(s *codexsup.Settings) { s.DaemonDisabled = true })
	f.refused(join(f.sup(), running), codexsup.ErrForbidden)
	f.configure(func(s *codexsup.Settings) { s.DaemonDisabled = false })

	// The turn ends with its daemon.
	turn = expect.Must(f.sup().Join(f.ctx, codexsup.Ref{ThreadID: running}, ""))(t)
	var last codexsup.Event
	for last, err = range turn.Events(f.ctx) {
		f.ok(err)
		daemon.Kill()
	}
	same(t, "the end", last.Status, codexsup.Interrupted)
}
