package codextest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

// Daemon is an App Server on the home's control socket, where a [Terminal]
// finds it. It is what Codex's terminal would start by itself, without the
// copy of Codex in the home and the updater that outlives it.
type Daemon struct {
	// Options reach the daemon.
	Options appserver.Options
	PID     int
	// Kill ends it at once, as a crash would. It may be called again.
	Kill func()
}

// Daemon starts the home's daemon, which runs until the test ends.
func (h *Home) Daemon(tb TB) *Daemon {
	tb.Helper()
	daemon, err := h.StartDaemon()
	if err != nil {
		tb.Fatalf("codextest: %v", err)
	}
	tb.Cleanup(daemon.Kill)
	return daemon
}

// StartDaemon is [Home.Daemon] outside a test. The caller kills it.
func (h *Home) StartDaemon() (*Daemon, error) {
	var log bytes.Buffer
	server := h.appServer("--listen", "unix://")
	server.Stderr, server.WaitDelay = &log, time.Second
	if err := server.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	socket := appserver.ControlSocket(h.Dir)
	d := &Daemon{Options: h.Options(), PID: server.Process.Pid}
	d.Options.Transport = appserver.Unix
	d.Kill = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		<-exited
		// The socket itself is outside the home, and would be left behind.
		if target, err := os.Readlink(socket); err == nil {
			_, _ = os.Remove(target), os.Remove(target+".lock")
		}
	})
	for deadline := time.After(patience); !h.hasDaemon(); {
		select {
		case <-exited:
			return nil, fmt.Errorf("the daemon exited before it listened:\n%s", &log)
		case <-deadline:
			d.Kill()
			return nil, fmt.Errorf("the daemon did not listen in %v:\n%s", patience, &log)
		case <-time.After(10 * time.Millisecond):
		}
	}
	return d, nil
}

func (h *Home) hasDaemon() bool {
	// Only what the link leads to is sure to fit a socket address.
	socket, err := filepath.EvalSymlinks(appserver.ControlSocket(h.Dir))
	return err == nil && accepts(socket)
}

// BeginTurn starts a thread on conn as a terminal would, with a title unless
// that is empty, and leaves its first turn running. It answers no request.
func BeginTurn(ctx context.Context, conn *appserver.Conn, title, prompt string) (threadID string, events *appserver.Subscription, err error) {
	started, err := conn.StartThread(ctx, nil, appserver.StartParams{})
	if err != nil {
		return "", nil, err
	}
	threadID = started.Thread.ID
	events = conn.Subscribe(threadID)
	if _, err = conn.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: threadID, Text: prompt}); err == nil && title != "" {
		err = conn.RenameThread(ctx, nil, threadID, title)
	}
	return threadID, events, err
}
