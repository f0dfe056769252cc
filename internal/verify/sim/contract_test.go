package sim

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/rollout"
)

// codex is the real or the simulated program, as the contract needs it.
type codex struct {
	*testing.T
	dir, cwd string
	add      func(prompts ...string) string
	// dial starts another process, and kill ends it without warning.
	dial func() (conn *appserver.Conn, kill func())
	// dialShared connects to the one App Server that all its callers share.
	dialShared func() *appserver.Conn
	// stall keeps the model from answering from now on.
	stall func()
}

func (c codex) ok(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c codex) is(err, want error) {
	c.Helper()
	if !errors.Is(err, want) {
		c.Fatalf("got %v, want %v", err, want)
	}
}

func (c codex) holds(claim string, ok bool) {
	c.Helper()
	if !ok {
		c.Fatal("it does not hold that " + claim)
	}
}

func (c codex) over(connect func(context.Context) (io.ReadWriteCloser, error)) *appserver.Conn {
	conn, err := appserver.Dial(c.Context(), appserver.Options{Connect: connect})
	c.ok(err)
	c.Cleanup(func() { _ = conn.Close() })
	return conn
}

func realCodex(t *testing.T) codex {
	home := codextest.NewHome(t)
	c := codex{T: t, dir: home.Dir, cwd: home.Work}
	home.Configure(`approval_policy = "on-request"`)
	home.Model.Script(func(r codextest.Request) codextest.Reply {
		if n := len(r.ToolOutputs); n < strings.Count(r.UserText(), asks) {
			return codextest.Command(Command(r.UserText(), n))
		}
		return codextest.Say(Reply(r.UserText()))
	})
	daemon := sync.OnceValue(func() *codextest.Daemon { return home.Daemon(t) })
	c.dialShared = func() *appserver.Conn { return codextest.Dial(t, daemon().Options) }
	c.add = func(prompts ...string) string {
		var thread codextest.Thread
		for _, prompt := range prompts {
			thread.Turns = append(thread.Turns, codextest.Turn{User: prompt, Assistant: Reply(prompt)})
		}
		return home.Add(thread).ID
	}
	c.dial = func() (*appserver.Conn, func()) {
		proxy := home.NewProxy(t, "-c", "thread_unload_delay_secs=0")
		return c.over(proxy.Connect), proxy.Kill
	}
	c.stall = func() {
		home.Model.Script(func(codextest.Request) codextest.Reply { return codextest.Hold(codextest.Say("never")).Reply })
	}
	return c
}

func simulatedCodex(t *testing.T) codex {
	home := NewHome(t.TempDir())
	c := codex{T: t, dir: home.Dir, cwd: t.TempDir()}
	var stalled atomic.Bool
	kills := make(chan *Server)
	c.add = func(prompts ...string) string { return home.Add(c.cwd, prompts...) }
	c.stall = func() { stalled.Store(true) }
	c.dial = func() (*appserver.Conn, func()) {
		conn := home.Connect("")
		return c.over(func(context.Context) (io.ReadWriteCloser, error) { return conn, nil }), func() { kills <- conn.Server; kills <- nil }
	}
	c.dialShared = func() *appserver.Conn {
		return c.over(func(context.Context) (io.ReadWriteCloser, error) { return home.ConnectShared(""), nil })
	}
	go func() {
		for {
			select {
			case <-t.Context().Done():
				return
			case server := <-kills:
				server.Kill(false)
				<-kills
			case <-time.After(time.Millisecond):
			}
			for _, s := range home.Servers() {
				if backlog := s.Backlog(); len(backlog.Writes) > 0 {
					backlog.Writes[0].Serve(0, Served)
				} else if len(backlog.Turns) > 0 && (!stalled.Load() || backlog.Turns[0].newest().Text == "") {
					s.Advance(backlog.Turns[0])
				}
			}
		}
	}()
	return c
}

func (c codex) await(events *appserver.Subscription, match func(appserver.Event) bool) appserver.Event {
	c.Helper()
	for {
		event, err := events.Next(c.Context())
		if c.ok(err); match(event) {
			return event
		}
	}
}

func named(method string) func(appserver.Event) bool {
	return func(e appserver.Event) bool { return e.Method == method }
}

func userItem(e appserver.Event) bool {
	return e.Method == appserver.EventItemCompleted && e.Item.Type == appserver.ItemUserMessage
}

func isRequest(e appserver.Event) bool { return e.Request != nil }

func commandEnd(e appserver.Event) bool {
	return e.Method == appserver.EventItemCompleted && e.Item.Type == appserver.ItemCommand
}

func (c codex) start(conn *appserver.Conn) (string, *appserver.Subscription) {
	loaded, err := conn.StartThread(c.Context(), nil, appserver.StartParams{Overrides: appserver.Overrides{Cwd: c.cwd}})
	c.ok(err)
	return loaded.Thread.ID, conn.Subscribe(loaded.Thread.ID)
}

func (c codex) begin(conn *appserver.Conn, thread, text string) string {
	turn, err := conn.StartTurn(c.Context(), nil, appserver.TurnParams{ThreadID: thread, Text: text, ClientID: "id of " + text})
	c.ok(err)
	return turn.ID
}

func (c codex) turns(conn *appserver.Conn, thread string) []appserver.Turn {
	page, err := conn.ListTurns(c.Context(), appserver.TurnsParams{ThreadID: thread})
	c.ok(err)
	return page.Turns
}

func (c codex) resume(conn *appserver.Conn, thread string) error {
	_, err := conn.ResumeThread(c.Context(), nil, appserver.ResumeParams{ThreadID: thread})
	return err
}

func (c codex) read(conn *appserver.Conn, thread string) appserver.Thread {
	read, err := conn.ReadThread(c.Context(), thread)
	c.ok(err)
	return read
}

var contract = map[string]func(codex){
	"an unknown thread is no thread": func(c codex) {
		const id = "01900000-0000-7000-8000-00000000ffff"
		conn, _ := c.dial()
		_, err := conn.ReadThread(c.Context(), id)
		c.is(err, appserver.ErrNoThread)
		c.is(c.resume(conn, id), appserver.ErrNoThread)
		c.is(conn.ArchiveThread(c.Context(), nil, id), appserver.ErrNoThread)
		_, err = conn.StartTurn(c.Context(), nil, appserver.TurnParams{ThreadID: id, Text: "x"})
		c.is(err, appserver.ErrNotLoaded)
		status, err := conn.Unsubscribe(c.Context(), nil, id)
		c.holds("it is not loaded", err == nil && status == appserver.StatusNotLoaded)
	},
	"turns come newest first, in pages": func(c codex) {
		id := c.add("one", "two", "three")
		conn, _ := c.dial()
		var prompts []string
		for params := (appserver.TurnsParams{ThreadID: id, Limit: 2}); len(prompts) == 0 || params.Cursor != ""; {
			page, err := conn.ListTurns(c.Context(), params)
			c.ok(err)
			for _, turn := range page.Turns {
				prompts = append(prompts, mirror.Visible(turn)[0].Text)
			}
			params.Cursor = page.NextCursor
		}
		c.holds("each comes once", slices.Equal(prompts, []string{"three", "two", "one"}))
	},
	"a probe has no file and no lock": func(c codex) {
		id := c.add("one")
		conn, _ := c.dial()
		probe, err := conn.ForkThread(c.Context(), nil, appserver.ForkParams{ThreadID: id, Ephemeral: true})
		c.ok(err)
		c.holds("it has the configured pair", probe.Model == Model && probe.ModelProvider == Provider)
		c.holds("it has no file", probe.Thread.Path == "")
		c.holds("nothing is locked", !holder.Of(c.dir, probe.Thread.ID).Held && !holder.Of(c.dir, id).Held)
	},
	"a thread has one writer, and no file before its first item": func(c codex) {
		first, _ := c.dial()
		second, _ := c.dial()
		id, events := c.start(first)
		c.is(c.resume(second, id), appserver.ErrNoThread)
		c.ok(first.InjectItems(c.Context(), nil, id, []appserver.Injected{{Role: "user", Text: "injected"}}))
		c.is(c.resume(second, id), appserver.ErrHeld)
		c.is(second.ArchiveThread(c.Context(), nil, id), appserver.ErrHeld)
		c.holds("the lock shows", holder.Of(c.dir, id).Held)
		c.holds("status is each process's own", c.read(first, id).Status.Type == appserver.StatusIdle && c.read(second, id).Status.Type == appserver.StatusNotLoaded)
		_, err := first.Unsubscribe(c.Context(), nil, id)
		c.ok(err)
		c.await(events, named(appserver.EventThreadClosed))
		c.ok(c.resume(second, id))
		c.holds("an injection is no turn", len(c.turns(second, id)) == 0)
	},
	"a turn keeps its ids, and a fork cuts before one": func(c codex) {
		conn, _ := c.dial()
		id, events := c.start(conn)
		var turns, items []string
		for _, text := range []string{"one", "two"} {
			turns = append(turns, c.begin(conn, id, text))
			c.await(events, named(appserver.EventTurnStarted))
			items = append(items, c.await(events, userItem).Item.ID)
			c.holds("it completes", c.await(events, named(appserver.EventTurnCompleted)).Turn.Status == appserver.TurnCompleted)
		}
		_, err := conn.ForkThread(c.Context(), nil, appserver.ForkParams{ThreadID: id, BeforeTurnID: id})
		c.is(err, appserver.ErrNoTurn)
		fork, err := conn.ForkThread(c.Context(), nil, appserver.ForkParams{ThreadID: id, BeforeTurnID: turns[1]})
		c.ok(err)
		kept, child := c.turns(conn, fork.Thread.ID), c.read(conn, fork.Thread.ID)
		c.holds("the fork has the first turn", child.ForkedFromID == id && len(kept) == 1 && kept[0].ID == turns[0])
		said := mirror.Visible(kept[0])
		c.holds("its messages are as they were", said[0].Item == items[0] && said[0].ClientID == "id of one" && said[1].Text == Reply("one"))
		selection, err := rollout.Observe(c.Context(), rollout.File{Home: c.dir, Path: child.Path, ThreadID: child.ID})
		c.holds("its rollout names the pair", err == nil && selection == rollout.Selection{Model: Model, Provider: Provider})
	},
	"only its own process sees a turn run": func(c codex) {
		runner, kill := c.dial()
		other, _ := c.dial()
		c.stall()
		id, events := c.start(runner)
		first := c.begin(runner, id, "one")
		c.await(events, userItem)
		c.holds("it is active", c.read(runner, id).Status.Type == appserver.StatusActive && c.turns(runner, id)[0].Status == appserver.TurnInProgress)
		c.ok(runner.InterruptTurn(c.Context(), nil, id, first))
		c.holds("it is interrupted", c.await(events, named(appserver.EventTurnCompleted)).Turn.Status == appserver.TurnInterrupted)
		c.holds("that is an end", !c.turns(other, id)[0].Unfinished())

		second := c.begin(runner, id, "two")
		c.await(events, userItem)
		c.holds("another start steers it", c.begin(runner, id, "three") == second)
		for range 2 {
			turn := c.turns(other, id)[0]
			c.holds("others see it unfinished", turn.ID == second && turn.Status == appserver.TurnInterrupted && turn.Unfinished())
			kill()
		}
		c.ok(c.resume(other, id))
	},
	"only a running turn can be steered, and it leaves no goal or command": func(c codex) {
		conn, _ := c.dial()
		c.stall()
		id, events := c.start(conn)
		turn := c.begin(conn, id, "one")
		c.await(events, userItem)
		c.is(conn.SteerTurn(c.Context(), nil, id, id, "lost", ""), appserver.ErrNoActiveTurn)
		c.ok(conn.SteerTurn(c.Context(), nil, id, turn, "also", "id of also"))
		c.ok(conn.InterruptTurn(c.Context(), nil, id, turn))
		c.await(events, named(appserver.EventTurnCompleted))
		c.is(conn.SteerTurn(c.Context(), nil, id, turn, "late", ""), appserver.ErrNoActiveTurn)
		goal, err := conn.ReadGoal(c.Context(), id)
		c.holds("it has no goal", err == nil && goal == appserver.Goal{})
		c.holds("none can be paused", appserver.OutcomeOf(conn.PauseGoal(c.Context(), nil, id)) == appserver.Refused)
		running, err := conn.ListBackgroundTerminals(c.Context(), id)
		c.holds("nothing runs", err == nil && len(running) == 0)
		c.ok(conn.TerminateBackgroundTerminal(c.Context(), nil, id, "1"))
	},
	"a thread that nobody else holds can be deleted, once": func(c codex) {
		held, archived := c.add("one"), c.add("two")
		conn, _ := c.dial()
		other, _ := c.dial()
		c.ok(c.resume(conn, held))
		c.is(other.DeleteThread(c.Context(), nil, held), appserver.ErrHeld)
		c.ok(conn.ArchiveThread(c.Context(), nil, archived))
		for _, id := range []string{held, archived} {
			c.ok(conn.DeleteThread(c.Context(), nil, id))
			_, err := conn.ReadThread(c.Context(), id)
			c.is(err, appserver.ErrNoThread)
			c.is(conn.DeleteThread(c.Context(), nil, id), appserver.ErrNoThread)
		}
	},
	"a command waits for approval, and a cancel ends its turn": func(c codex) {
		conn, _ := c.dial()
		id, events := c.start(conn)
		turn := c.begin(conn, id, "one!!")
		first := c.await(events, isRequest).Request
		c.holds("the request names it", first.ID == "0" && first.TurnID == turn && api.Script(first.Command) == Command("one!!", 0))
		c.ok(first.Accept(c.Context(), false))
		c.holds("it is resolved", c.await(events, named(appserver.EventRequestResolved)).ResolvedID == first.ID)
		ran := api.Describe(*c.await(events, commandEnd).Item)
		c.holds("it has run", ran.ID == first.ItemID && ran.Status == "completed")
		c.ok(c.await(events, isRequest).Request.Cancel(c.Context()))
		c.holds("the turn ends", c.await(events, named(appserver.EventTurnCompleted)).Turn.Status == appserver.TurnInterrupted)
	},
	"a shared server keeps a request for whoever joins, and takes the first answer": func(c codex) {
		starter := c.dialShared()
		id, events := c.start(starter)
		turn := c.begin(starter, id, "one!")
		asked := c.await(events, isRequest).Request
		c.ok(starter.Close())
		var requests []*appserver.Request
		for range 2 {
			joiner := c.dialShared()
			c.holds("it is active for all", c.read(joiner, id).Status.Type == appserver.StatusActive)
			events = joiner.Subscribe(id)
			newest, err := joiner.RejoinThread(c.Context(), nil, id)
			c.holds("the turn runs on", err == nil && newest.ID == turn && newest.Status == appserver.TurnInProgress)
			requests = append(requests, c.await(events, isRequest).Request)
		}
		c.holds("it is the same request", requests[0].ID == asked.ID && requests[1].ItemID == asked.ItemID)
		c.ok(requests[0].Accept(c.Context(), false))
		c.await(events, named(appserver.EventRequestResolved))
		c.ok(requests[1].Cancel(c.Context()))
		c.holds("the late answer does nothing", c.await(events, named(appserver.EventTurnCompleted)).Turn.Status == appserver.TurnCompleted)
	},
	"a shared server keeps an idle thread, and a join loads none": func(c codex) {
		id := c.add("one")
		first, second := c.dialShared(), c.dialShared()
		_, err := first.RejoinThread(c.Context(), nil, id)
		c.holds("the join is refused", appserver.OutcomeOf(err) == appserver.Refused && c.read(first, id).Status.Type == appserver.StatusNotLoaded)
		c.ok(c.resume(first, id))
		_, err = first.Unsubscribe(c.Context(), nil, id)
		c.holds("it stays loaded", err == nil && c.read(second, id).Status.Type == appserver.StatusIdle && holder.Of(c.dir, id).Held)
		events := second.Subscribe(id)
		_, err = second.ResumeThread(c.Context(), nil, appserver.ResumeParams{ThreadID: id, Overrides: appserver.Overrides{Cwd: c.dir}})
		c.ok(err)
		c.await(events, func(e appserver.Event) bool { return e.Status != nil && e.Status.Type == appserver.StatusNotLoaded })
	},
	"an archived thread can only be read": func(c codex) {
		id := c.add("one")
		conn, _ := c.dial()
		c.ok(conn.ArchiveThread(c.Context(), nil, id))
		c.holds("its path says so", c.read(conn, id).Archived())
		c.is(conn.ArchiveThread(c.Context(), nil, id), appserver.ErrNoThread)
		c.is(c.resume(conn, id), appserver.ErrArchived)
		_, err := conn.ForkThread(c.Context(), nil, appserver.ForkParams{ThreadID: id, Ephemeral: true})
		c.is(err, appserver.ErrArchived)
	},
}

func TestRealAndSimulatedCodexKeepOneContract(t *testing.T) {
	for kind, program := range map[string]func(*testing.T) codex{"real": realCodex, "simulated": simulatedCodex} {
		for name, test := range contract {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(program(t))
			})
		}
	}
}
