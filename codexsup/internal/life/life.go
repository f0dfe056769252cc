package life

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// Life is the life of one Supervisor.
type Life struct {
	// Open ends when Close begins, and refuses new work. alive ends once running
	// turns have had their time to stop.
	Open, Alive context.Context
	Log         *slog.Logger

	shut, kill context.CancelFunc
	entering   sync.RWMutex
	work       sync.WaitGroup
}

// closeGrace is how long end lets interrupted turns settle.
const closeGrace = 5 * time.Second

// Begin begins a life.
func Begin(log *slog.Logger) *Life {
	c := &Life{Log: log}
	c.Alive, c.kill = context.WithCancel(context.Background())
	c.Open, c.shut = context.WithCancel(c.Alive)
	return c
}

// End refuses new work, and returns when all work has ended.
func (c *Life) End() {
	c.entering.Lock()
	c.shut()
	c.entering.Unlock()
	grace := time.AfterFunc(closeGrace, c.kill)
	defer grace.Stop()
	c.work.Wait()
	c.kill()
}

// Enter admits one piece of work that Close must wait for.
func (c *Life) Enter() (leave func(), err error) {
	c.entering.RLock()
	defer c.entering.RUnlock()
	if c.Open.Err() != nil {
		return nil, Closed()
	}
	c.work.Add(1)
	return c.work.Done, nil
}

// Spawn runs work on a goroutine that Close waits for, unless Close has begun.
// The work must end soon after c.open does.
func (c *Life) Spawn(work func()) bool {
	leave, err := c.Enter()
	if err != nil {
		return false
	}
	go func() {
		defer leave()
		work()
	}()
	return true
}

// Closed is the error for work that comes after Close.
func Closed() *api.Error { return api.ErrUnavailable.Errorf("the Supervisor is closed") }
