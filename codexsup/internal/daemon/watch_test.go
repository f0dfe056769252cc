package daemon_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup/internal/daemon"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// heard is all that a watch has told.
type heard struct {
	mu      sync.Mutex
	threads []appserver.Thread
}

func watch(t *testing.T, home *codextest.Home) *heard {
	h, ready := new(heard), make(chan struct{})
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() {
		daemon.Of(home.Options()).Watch(ctx, func(thread appserver.Thread) {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.threads = append(h.threads, thread)
		}, func() { close(ready) })
	})
	t.Cleanup(watching.Wait)
	t.Cleanup(stop)
	<-ready
	return h
}

// await waits until the latest word on some thread is that status or flag.
func (h *heard) await(t *testing.T, status string, match func(appserver.Thread) bool) (found appserver.Thread) {
	t.Helper()
	expect.Eventually(t, "a thread is "+status, func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, found = range slices.Backward(h.threads) {
			if match(found) {
				return found.Status.Type == status || slices.Contains(found.Status.ActiveFlags, status)
			}
		}
		return false
	})
	return found
}

func topLevel(thread appserver.Thread) bool { return thread.ParentThreadID == "" }

func newHome(t *testing.T) *codextest.Home {
	if testing.Short() {
		t.Skip("starts Codex")
	}
	home := codextest.NewHome(t)
	home.Configure("thread_unload_delay_secs = 0\napproval_policy = \"on-request\"")
	home.Model.Script(func(r codextest.Request) codextest.Reply {
		switch {
		case r.AfterTool:
		case r.UserText() == "ask":
			return codextest.Command("true")
		case r.UserText() == "spawn":
			return codextest.SpawnAgent("help")
		}
		return codextest.Say("done")
	})
	return home
}

func TestWatchFollowsADaemonThatComesAndGoes(t *testing.T) {
	home := newHome(t)
	told := watch(t, home)
	if _, err := os.Lstat(appserver.ControlSocket(home.Dir)); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("looking made a socket: %v", err)
	}
	for range 2 {
		server := home.Daemon(t)
		server.Options.ClientName = "their-terminal"
		theirs := codextest.Dial(t, server.Options)
		id := expect.Must(theirs.StartThread(t.Context(), nil, appserver.StartParams{}))(t).Thread.ID
		it := func(thread appserver.Thread) bool { return thread.ID == id }
		expect.Must(theirs.StartTurn(t.Context(), nil, appserver.TurnParams{ThreadID: id, Text: "ask"}))(t)
		waiting := told.await(t, "waitingOnApproval", it)
		expect.Same(t, "its folder", waiting.Cwd, home.Work)
		expect.Same(t, "active", daemon.Of(home.Options()).Active(t.Context(), id), true)

		expect.OK(t, theirs.RenameThread(t.Context(), nil, id, "Renamed"))
		told.await(t, "waitingOnApproval", func(thread appserver.Thread) bool { return it(thread) && thread.Name == "Renamed" })
		server.Kill()
		told.await(t, appserver.StatusNotLoaded, it)
		expect.Same(t, "active", daemon.Of(home.Options()).Active(t.Context(), id), false)
	}
}

func TestLookingNeitherRelabelsThreadsNorKeepsThemLoaded(t *testing.T) {
	home := newHome(t)
	server := home.Daemon(t)
	told := watch(t, home)
	server.Options.ClientName = "their-terminal"
	theirs := codextest.Dial(t, server.Options)
	id := expect.Must(codextest.NewThread(t.Context(), theirs, "spawn"))(t)
	spawned := func(thread appserver.Thread) bool { return thread.ParentThreadID == id }
	told.await(t, appserver.StatusIdle, spawned)
	if thread := told.await(t, appserver.StatusIdle, topLevel); !strings.HasPrefix(thread.Originator, "their-terminal") {
		t.Errorf("the thread's originator is %q", thread.Originator)
	}

	expect.OK(t, theirs.Close())
	told.await(t, appserver.StatusNotLoaded, topLevel)
	told.await(t, appserver.StatusNotLoaded, spawned)
}
