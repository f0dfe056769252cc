package codexsup_test

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// obeyPrompts has the model act on a prompt's first word. "hold" waits for the reply that it returns.
func obeyPrompts(home *codextest.Home) *codextest.Held {
	held := codextest.Hold(codextest.Say("Let go."))
	home.Configure(`approval_policy = "on-request"`)
	home.Model.Script(func(r codextest.Request) codextest.Reply {
		verb, rest, _ := strings.Cut(r.UserText(), " ")
		switch {
		case r.AfterTool:
		case verb == "run":
			return codextest.Command(rest)
		case verb == "patch":
			return codextest.Patch(rest, "new line")
		case verb == "ask":
			return codextest.AskUser("q", rest, "Yes", "No")
		case verb == "spawn":
			return codextest.SpawnAgent(rest)
		case verb == "fail":
			return codextest.Fail(rest)
		case verb == "hold":
			return held.Reply
		}
		return codextest.Say("All done.")
	})
	return held
}

func needTerminal(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the test opens a pseudo-terminal as Linux does")
	}
}

func (f *fixture) status() codexsup.Overview {
	f.t.Helper()
	overview := expect.Must(f.sup().Status(f.ctx, codexsup.StatusQuery{}))(f.t)
	expect.Same(f.t, "the failed hosts", overview.Errors, nil)
	return overview
}

func describeWork(w codexsup.Work) string {
	return strings.TrimSpace(fmt.Sprintf("%s, %s %s", w.State, w.Doing, w.Detail))
}

// statusWatch reads a WatchStatus.
type statusWatch struct {
	t       testing.TB
	next    func() (codexsup.Overview, error, bool)
	latest  codexsup.Overview
	changed []codexsup.Work
}

func watchStatus(ctx context.Context, t testing.TB, service codexsup.Service) *statusWatch {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	next, stop := iter.Pull2(service.WatchStatus(ctx, codexsup.StatusQuery{}))
	t.Cleanup(stop)
	t.Cleanup(cancel)
	w := &statusWatch{t: t, next: next}
	w.read("its first overview")
	return w
}

func (w *statusWatch) read(awaited string) {
	w.t.Helper()
	overview, err, open := w.next()
	if expect.OK(w.t, err); !open {
		w.t.Fatalf("the watch ended before %s, with %+v", awaited, w.latest)
	}
	w.latest, w.changed = overview, append(w.changed, overview.Changed...)
}

// until waits for an item whose description begins so.
func (w *statusWatch) until(description string) codexsup.Work {
	w.t.Helper()
	for {
		if i := slices.IndexFunc(w.latest.Items, func(work codexsup.Work) bool { return strings.HasPrefix(describeWork(work), description) }); i >= 0 {
			return w.latest.Items[i]
		}
		w.read(description)
	}
}

// told checks the changes since the last check. How often a turn is seen working depends on timing.
func (w *statusWatch) told(want ...codexsup.WorkState) {
	w.t.Helper()
	var got []codexsup.WorkState
	for _, work := range w.changed {
		if work.State != codexsup.WorkWorking && work.State != codexsup.WorkUnknown {
			got = append(got, work.State)
		}
	}
	w.changed = nil
	sameList(w.t, "the changes", got, want...)
}

// inDaemon starts a thread on a connection that stands for a terminal, and leaves its first turn running.
func inDaemon(t testing.TB, conn *appserver.Conn, prompt string) string {
	t.Helper()
	id, _, err := codextest.BeginTurn(t.Context(), conn, "", prompt)
	expect.OK(t, err)
	return id
}

func TestStatusOfATerminalInTheDaemon(t *testing.T) {
	needTerminal(t)
	t.Parallel()
	f := newFixture(t)
	held := obeyPrompts(f.home)
	f.source("long ago")
	watch := watchStatus(f.ctx, t, f.sup())
	same(t, "the items at first", len(watch.latest.Items), 0)

	began := time.Now().Unix()
	daemon := f.home.Daemon(t)
	terminal := f.home.Terminal(t, "run touch made")
	waiting := watch.until("waiting, needs approval touch made")
	if waiting.HostID != codexsup.LocalHost || waiting.Cwd != f.home.Work || !waiting.Joinable || waiting.Since < began || waiting.Since > time.Now().Unix() {
		t.Errorf("the item is %+v", waiting)
	}
	fresh := expect.Must(f.open().Status(f.ctx, codexsup.StatusQuery{}))(t)
	same(t, "the items of another process", len(fresh.Items), 1)
	same(t, "its item", describeWork(fresh.Items[0]), describeWork(waiting))

	terminal.Await("it asks", terminal.Asking)
	terminal.AwaitText("Yes, proceed")
	terminal.Press("y")
	watch.until("finished, finished All done.")
	watch.told(codexsup.WorkWaiting, codexsup.WorkFinished)

	terminal.AwaitText("All done.")
	terminal.Submit("fail no credit")
	watch.until("failed, failed no credit")
	terminal.AwaitText("no credit")
	terminal.Submit("hold on")
	<-held.Started
	watch.until("working, thinking")
	terminal.Kill()
	daemon.Kill()
	watch.until("failed, its process ended in mid-turn")
	watch.told(codexsup.WorkFailed, codexsup.WorkFailed)
}

func TestStatusOfATerminalWithNoDaemon(t *testing.T) {
	needTerminal(t)
	t.Parallel()
	f := newFixture(t)
	held := obeyPrompts(f.home)
	watch := watchStatus(f.ctx, t, f.sup())
	terminal := f.home.Terminal(t, "hold on")
	<-held.Started
	same(t, "joinable", watch.until("working, thinking").Joinable, false)
	held.Release()
	watch.until("finished, finished Let go.")

	terminal.AwaitText("Let go.")
	terminal.Submit("run touch made")
	terminal.Await("it asks", terminal.Asking)
	unknown := watch.until("unknown, running a command, or needs approval touch made")
	fresh := expect.Must(f.open().Status(f.ctx, codexsup.StatusQuery{}))(t)
	same(t, "the item of another process", describeWork(fresh.Items[0]), describeWork(unknown))
	terminal.AwaitText("Yes, proceed")
	terminal.Press("y")
	watch.until("finished, finished All done.")

	terminal.AwaitText("All done.")
	terminal.Submit("ask Which one?")
	watch.until("waiting, needs an answer")
	terminal.Kill()
	watch.until("failed, its process ended in mid-turn")
	watch.told(codexsup.WorkFinished, codexsup.WorkFinished, codexsup.WorkWaiting, codexsup.WorkFailed)

	// Loading the thread again does not bring its turn back to life.
	expect.Must(f.home.Dial(t).ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: unknown.ThreadID}))(t)
	fresh = expect.Must(f.open().Status(f.ctx, codexsup.StatusQuery{}))(t)
	same(t, "the reloaded item", describeWork(fresh.Items[0]), "failed, its process ended in mid-turn")
}

func TestStatusOrdersItemsAndCountsASpawnedThreadAsItsParent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	held := obeyPrompts(f.home)
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	watch := watchStatus(f.ctx, t, f.sup())
	finished := expect.Must(codextest.NewThread(f.ctx, theirs, "hello"))(t)
	watch.until("finished")
	failed := expect.Must(codextest.NewThread(f.ctx, theirs, "fail badly"))(t)
	working := inDaemon(t, theirs, "hold on")
	<-held.Started
	parent := inDaemon(t, theirs, "spawn run make")
	watch.until("waiting, needs approval make")
	var order []string
	for _, work := range f.status().Items {
		order = append(order, work.ThreadID)
	}
	sameList(t, "the order", order, parent, working, failed, finished)

	f.ok(theirs.RenameThread(f.ctx, nil, parent, "Renamed"))
	f.ok(theirs.ArchiveThread(f.ctx, nil, finished))
	for len(watch.latest.Items) != 3 || watch.latest.Items[0].Name != "Renamed" {
		watch.read("the rename and the archive")
	}

	f.configure(func(s *codexsup.Settings) { s.DaemonDisabled = true })
	same(t, "the thread without the daemon", watch.until("unknown, running a command, or needs approval make").ThreadID, parent)
}

func TestWatchTellsOfStepsOnlyIfAskedAndShowsTheDaemonsRowsAsActive(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	id := f.source("earlier").ID
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	watch := func(q codexsup.Query) func(until func(codexsup.Change) bool) {
		next, stop := iter.Pull2(f.sup().Watch(f.ctx, q))
		t.Cleanup(stop)
		first, err, _ := next()
		f.ok(err)
		same(t, "the first change", first.Type, codexsup.ChangeReady)
		return func(until func(codexsup.Change) bool) {
			for change, err, open := next(); !until(change); change, err, open = next() {
				if err != nil || !open || change.Type == codexsup.ChangeStatus && !q.Status {
					t.Fatalf("got %+v, %v", change, err)
				}
			}
		}
	}
	plain, bot := watch(codexsup.Query{}), watch(codexsup.Query{Status: true})
	step := func(state codexsup.WorkState) func(codexsup.Change) bool {
		return func(c codexsup.Change) bool { return c.Work != nil && c.ThreadID == id && c.Work.State == state }
	}

	events := theirs.Subscribe(id)
	expect.Must(theirs.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: id}))(t)
	expect.Must(theirs.StartTurn(f.ctx, nil, appserver.TurnParams{ThreadID: id, Text: "run true"}))(t)
	bot(step(codexsup.WorkWaiting))
	plain(func(c codexsup.Change) bool {
		return c.Session != nil && c.Session.Status == "active" && slices.Contains(c.Session.ActiveFlags, "waitingOnApproval") && !c.Session.CanContinue
	})
	for event := (appserver.Event{}); event.Request == nil || event.Request.Decline(f.ctx) != nil; {
		event = expect.Must(events.Next(f.ctx))(t)
	}
	bot(step(codexsup.WorkFinished))
	plain(func(c codexsup.Change) bool {
		return c.Session != nil && c.Session.Status == "notLoaded" && c.Session.CanContinue
	})
}

func TestStatusOfAServerWhoseFilesCannotBeSeen(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	server := f.home.Listen(t, appserver.WebSocket)
	f.opts.Settings.AppServer = codexsup.AppServer{Transport: server.Transport, URL: server.URL, AuthToken: server.AuthToken}
	watch := watchStatus(f.ctx, t, f.sup())
	inDaemon(t, codextest.Dial(t, server), "run true")
	turn := expect.Must(f.sup().Join(f.ctx, codexsup.Ref{ThreadID: watch.until("waiting, needs approval").ThreadID}, ""))(t)
	f.ok(turn.Answer(f.ctx, expect.Must(turn.Requests(f.ctx))(t)[0].ID, codexsup.Answer{Decision: codexsup.Accept}))
	watch.until("finished")
	watch.told(codexsup.WorkWaiting, codexsup.WorkFinished)
}

func TestStatusIsRefusedAsTheCatalogIs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	reader := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeRead}})
	f.refused(expect.ErrOf(reader.Status(f.ctx, codexsup.StatusQuery{})), codexsup.ErrForbidden)
	f.refused(expect.ErrOf(f.sup().Status(f.ctx, codexsup.StatusQuery{HostIDs: []string{"node:nobody"}})), codexsup.ErrNotFound)

	authority, revoke := context.WithCancel(f.ctx)
	writer := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}, Authority: authority})
	watch := watchStatus(f.ctx, t, writer)
	revoke()
	_, err, _ := watch.next()
	f.refused(err, codexsup.ErrForbidden)
}

func TestFollowTellsOfRevertedTurns(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	other := f.home.Dial(t)
	id := expect.Must(codextest.NewThread(f.ctx, other, "kept", "dropped"))(t)
	follow := f.followThread(id)
	follow("started", "item dropped", "item You said: dropped", "done completed You said: dropped")
	newest := expect.Must(other.ListTurns(f.ctx, appserver.TurnsParams{ThreadID: id, Limit: 1}))(t).Turns[0]
	f.ok(other.Write(f.ctx, nil, "thread/revert", map[string]string{"threadId": id, "beforeTurnId": newest.ID}, nil))
	follow("reverted", "started", "item kept", "item You said: kept", "done completed You said: kept")
	expect.Must(codextest.RunTurn(f.ctx, other, id, "next"))(t)
	follow("started", "item next")
}

func TestStatusShowsAChatOnceAndEachOfItsEnds(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	held := obeyPrompts(f.home)
	key := f.branch(f.source("earlier").ID).Key
	watch := watchStatus(f.ctx, t, f.open())
	began := time.Now().Unix()
	turn := expect.Must(f.sup().Send(f.ctx, key, codexsup.Input{Text: "run touch made", Interactive: true}))(t)
	waiting := watch.until("waiting, needs approval touch made")
	if len(watch.latest.Items) != 1 || waiting.SessionKey != key || waiting.TurnID != turn.ID() || waiting.Joinable || waiting.Since < began {
		t.Errorf("the items are %+v", watch.latest.Items)
	}

	// The queued turn begins as the first ends.
	queued := expect.Must(f.sup().Send(f.ctx, key, codexsup.Input{Text: "hold on", Queue: true}))(t)
	f.ok(turn.Answer(f.ctx, expect.Must(turn.Requests(f.ctx))(t)[0].ID, codexsup.Answer{Decision: codexsup.Accept}))
	<-held.Started
	for watch.latest.Items[0].TurnID != queued.ID() {
		watch.read("the queued turn")
	}
	watch.told(codexsup.WorkWaiting, codexsup.WorkFinished)
	held.Release()
	watch.until("finished, finished Let go.")
	_, err := f.try(key, codexsup.Input{Text: "fail no credit"})
	f.refused(err, codexsup.ErrTurnFailed)
	watch.until("failed, failed no credit")
	watch.told(codexsup.WorkFinished, codexsup.WorkFailed)

	// Once released, its thread shows what a terminal does with it.
	thread := expect.Must(f.sup().Release(f.ctx, key))(t).ThreadID
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	expect.Must(theirs.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: thread}))(t)
	expect.Must(theirs.StartTurn(f.ctx, nil, appserver.TurnParams{ThreadID: thread, Text: "run true"}))(t)
	if waiting = watch.until("waiting"); len(watch.latest.Items) != 1 || waiting.SessionKey != key || !waiting.Joinable {
		t.Errorf("the items are %+v", watch.latest.Items)
	}
	watch.told(codexsup.WorkWaiting)
}

// waits counts the changes that tell of a wait.
func (w *statusWatch) waits() (n int) {
	for _, work := range w.changed {
		if work.State == codexsup.WorkWaiting {
			n++
		}
	}
	return n
}

func TestEachRequestAndEndOfAChatIsToldOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	f.home.Model.Enqueue(codextest.Command("echo a").Then(codextest.Command("echo b")), codextest.Command("echo c"))
	key := f.branch(f.source("earlier").ID).Key
	watch := watchStatus(f.ctx, t, f.sup())
	turn := expect.Must(f.sup().Send(f.ctx, key, codexsup.Input{Text: "hello", Interactive: true}))(t)
	// The watch is not read in between, so it need never see the Chat at work.
	for _, wanted := range []int{2, 3} {
		for watch.waits() < wanted {
			watch.read("the next request")
		}
		for _, request := range expect.Must(turn.Requests(f.ctx))(t) {
			f.ok(turn.Answer(f.ctx, request.ID, decide(codexsup.Decline)))
		}
	}
	expect.Must(turn.Wait(f.ctx))(t)
	f.refused(expect.ErrOf(f.try(key, codexsup.Input{Text: "fail once"})), codexsup.ErrTurnFailed)
	expect.Must(f.try(key, codexsup.Input{Text: "again"}))(t)
	f.refused(expect.ErrOf(f.try(key, codexsup.Input{Text: "fail twice"})), codexsup.ErrTurnFailed)
	watch.until("failed, failed twice")
	watch.told(codexsup.WorkWaiting, codexsup.WorkWaiting, codexsup.WorkWaiting, codexsup.WorkFinished, codexsup.WorkFailed, codexsup.WorkFinished, codexsup.WorkFailed)
}

func TestARequestThatComesWhileATerminalsThreadWaitsIsToldOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	second := codextest.Hold(codextest.Exec("true").Then(codextest.Command("echo b")))
	f.home.Model.Enqueue(codextest.Command("echo a").Then(second.Reply))
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	watch := watchStatus(f.ctx, t, f.sup())
	id := inDaemon(t, theirs, "hello")
	watch.until("waiting, needs approval echo a")
	second.Release()
	for watch.waits() < 2 {
		watch.read("the second request")
	}
	same(t, "the second wait", watch.changed[len(watch.changed)-1].Detail, "echo b")
	f.ok(expect.Must(f.sup().Join(f.ctx, codexsup.Ref{ThreadID: id}, ""))(t).Interrupt(f.ctx))
	watch.until("finished")
	watch.told(codexsup.WorkWaiting, codexsup.WorkWaiting, codexsup.WorkFinished)
}

func TestTheWaitOfASecondSpawnedThreadIsToldOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	obeyPrompts(f.home)
	f.home.Model.Enqueue(codextest.SpawnAgent("run echo a").Then(codextest.SpawnAgent("run echo b")))
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	watch := watchStatus(f.ctx, t, f.sup())
	parent := inDaemon(t, theirs, "hello")
	for watch.waits() < 2 {
		watch.read("both requests")
	}
	f.ok(expect.Must(f.sup().Join(f.ctx, codexsup.Ref{ThreadID: parent}, ""))(t).Interrupt(f.ctx))
	watch.until("finished")
	same(t, "the waits that were told", watch.waits(), 2)
}

func TestTheTurnsThatAForkInheritsAreNotItsWork(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	held := obeyPrompts(f.home)
	theirs := codextest.Dial(t, f.home.Daemon(t).Options)
	finished := expect.Must(codextest.NewThread(f.ctx, theirs, "hello"))(t)
	working := inDaemon(t, theirs, "hold on")
	<-held.Started
	for _, id := range []string{finished, working} {
		expect.Must(theirs.ForkThread(f.ctx, nil, appserver.ForkParams{ThreadID: id}))(t)
		expect.Must(f.sup().Rescue(f.ctx, codexsup.Ref{ThreadID: id}, codexsup.RescueOptions{}))(t)
	}
	var shown []string
	for _, work := range f.status().Items {
		shown = append(shown, work.ThreadID)
	}
	sameList(t, "the threads", shown, working, finished)
}
