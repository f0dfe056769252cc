package proc

import (
	"os/exec"
	"sync"
	"time"
)

// pipeDelay bounds the wait for output pipes that a stray descendant keeps open.
const pipeDelay = time.Second

// Child is a running process and its descendants.
type Child struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error

	mu     sync.Mutex
	tree   tree
	exited bool
}

// Start starts cmd apart from the terminal's signals, with [FileLimit]. The
// Child waits for cmd, so the caller must not. It outlives this program until
// Tether is called.
func Start(cmd *exec.Cmd) (*Child, error) {
	isolate(cmd)
	FileLimit()
	cmd.WaitDelay = pipeDelay
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &Child{cmd: cmd, done: make(chan struct{})}
	c.tree.adopt(cmd.Process)
	go c.wait()
	return c, nil
}

// Tether ends the whole tree once this program is gone, however it died, and
// ends what is left of the tree once the child exits. On Unix the child first
// has grace to leave by itself. Call it at most once.
func (c *Child) Tether(grace time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.exited {
		return nil
	}
	return c.tree.tether(grace)
}

// PID is the child's process id.
func (c *Child) PID() int { return c.cmd.Process.Pid }

// Done is closed once the child has exited and been reaped.
func (c *Child) Done() <-chan struct{} { return c.done }

// Wait waits for the child and returns what [exec.Cmd.Wait] did.
func (c *Child) Wait() error {
	<-c.done
	return c.err
}

// ExitsWithin reports whether the child is gone before limit has passed.
func (c *Child) ExitsWithin(limit time.Duration) bool {
	select {
	case <-c.done:
		return true
	case <-time.After(limit):
		return false
	}
}

// Kill ends the whole tree at once. It does not wait.
func (c *Child) Kill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.exited {
		c.tree.kill()
	}
}

func (c *Child) wait() {
	c.err = c.cmd.Wait()
	c.mu.Lock()
	c.exited = true
	c.tree.release()
	c.mu.Unlock()
	close(c.done)
}
