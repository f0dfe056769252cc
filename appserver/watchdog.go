package appserver

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

const (
	// A silence is counted in steps and not by the clock, so that it takes no
	// account of time for which this program was itself stopped.
	silenceSteps = 20
	probeStep    = 5

	// probe is answered at once, however busy the server is. No call has its id.
	probe = `{"id":0,"method":"thread/loaded/list","params":{"limit":1}}` + "\n"
)

// watchdog ends a connection whose server owes a reply or runs a turn, and
// sends nothing even when asked. It has no timer while nothing is awaited.
type watchdog struct {
	heard atomic.Bool

	// The connection's lock guards these.
	timer  *time.Timer
	silent int
	// running has the threads whose turns have begun and not ended.
	running map[string]bool
	// verdict is why the connection ends, once the watchdog has decided that.
	verdict error
}

// listener tells a watchdog of every byte, since one message may take long.
type listener struct {
	io.Reader
	heard *atomic.Bool
}

func (l listener) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.heard.Store(true)
	return n, err
}

// Ping returns nil once the server has shown that it answers.
func (c *Conn) Ping(ctx context.Context) error {
	return c.Call(ctx, "thread/loaded/list", struct {
		Limit int `json:"limit"`
	}{1}, nil)
}

func (c *Conn) armLocked() {
	if c.dog.timer == nil && c.dog.running != nil && c.err == nil {
		c.dog.timer = time.AfterFunc(c.options.SilenceLimit/silenceSteps, c.step)
	}
}

// beginWatching comes after the handshake, before which Codex answers nothing.
func (c *Conn) beginWatching() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.options.SilenceLimit > 0 {
		c.dog.running = map[string]bool{}
	}
}

func (c *Conn) watchTurns(e *Event) {
	began := e.Method == EventTurnStarted
	ended := e.Method == EventTurnCompleted || e.Method == EventThreadClosed || e.Status != nil && e.Status.Type == StatusNotLoaded
	if !began && !ended {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if ended {
		delete(c.dog.running, e.ThreadID)
	} else if c.dog.running != nil {
		c.dog.running[e.ThreadID] = true
		c.armLocked()
	}
}

func (c *Conn) step() {
	c.mu.Lock()
	c.dog.timer = nil
	if c.dog.silent++; c.dog.heard.Swap(false) {
		c.dog.silent = 0
	}
	silent := c.dog.silent
	// A silence is followed to its end, though the call that met it may have given up.
	if silent >= silenceSteps {
		c.dog.verdict = fmt.Errorf("%w: it sent nothing for %s", ErrUnresponsive, c.options.SilenceLimit)
	} else if silent > 0 || len(c.pending) > 0 || len(c.dog.running) > 0 {
		c.armLocked()
	}
	c.mu.Unlock()

	switch silent {
	case probeStep:
		_ = c.post(context.Background(), []byte(probe), nil) // A failure ends the connection.
	case silenceSteps:
		// Its writer locks must be free before a caller hears of it and tries again.
		if own, ok := c.stream.(*child); ok {
			own.Kill()
			own.ExitsWithin(exitGrace)
		}
		c.end(nil)
	}
}
