package codexsup

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

// Supervisor is the front of the catalog, the Chats and the archiver. It is
// safe for concurrent use, and several processes may share one state folder.
type Supervisor struct {
	*core
	caller Caller
	// gate, if set, is one more check before each native write.
	gate func() error
	// rebinding is set in the view that a turn gives its tools.
	rebinding *rebinding
}

var _ Service = (*Supervisor)(nil)

// core is what every view of one Supervisor shares.
type core struct {
	opts  Options
	store store.Store
	setup atomic.Pointer[setup]
	// configuring serializes the making of setups, and guards homes and endpoints.
	configuring sync.Mutex
	// homes is every home ever set up, since a replaced one may still run a turn.
	homes     []*home
	endpoints []*endpoint

	loaded    loadedThreads
	turns     turnTable
	listing   listing
	nodeWatch nodeWatch

	// open ends when Close begins, and refuses new work. life ends once running
	// turns have had their time to stop.
	open, life    context.Context
	shut, endLife context.CancelFunc
	entering      sync.RWMutex
	work          sync.WaitGroup
	close         func() error
}

// closeGrace is how long Close lets interrupted turns settle.
const closeGrace = 5 * time.Second

// Open returns a Supervisor whose caller is the owner. It never waits for
// Codex, and unless it is [Options.Resident] starts none until a call needs one.
func Open(ctx context.Context, opts Options) (*Supervisor, error) {
	if err := opts.fillDefaults(); err != nil {
		return nil, err
	}
	c := &core{opts: opts, store: opts.Store}
	c.life, c.endLife = context.WithCancel(context.Background())
	c.open, c.shut = context.WithCancel(c.life)
	c.close = sync.OnceValue(c.shutDown)
	s := c.owner()
	if c.store == nil {
		db, err := sqlite.Open(ctx, opts.StateDir)
		if err != nil {
			c.endLife()
			return nil, storeError(err)
		}
		c.store = db
	}
	if err := s.Configure(opts.Settings); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if opts.Resident {
		c.spawn(s.keepRetention)
	}
	return s, nil
}

func (c *core) owner() *Supervisor {
	return &Supervisor{core: c, caller: Caller{Scopes: []Scope{ScopeAdmin}}}
}

// As returns a view that has only the caller's rights. An adapter serves
// others through such views, and never lets them Configure or Close.
func (s *Supervisor) As(caller Caller) *Supervisor {
	return &Supervisor{core: s.core, caller: caller}
}

// Caller returns whom this view serves.
func (s *Supervisor) Caller() Caller { return s.caller }

// Close interrupts the running turns, records how they ended and stops Codex.
// It takes bounded time and leaves no goroutine or child.
func (s *Supervisor) Close() error { return s.close() }

func (c *core) shutDown() error {
	c.entering.Lock()
	c.shut()
	c.entering.Unlock()
	grace := time.AfterFunc(closeGrace, c.endLife)
	defer grace.Stop()
	c.work.Wait()
	c.endLife()
	c.loaded.clear()

	c.configuring.Lock()
	defer c.configuring.Unlock()
	var closing sync.WaitGroup
	for _, h := range c.homes {
		closing.Go(h.close)
	}
	for _, e := range c.endpoints {
		closing.Go(func() { _ = e.client.Close() })
	}
	closing.Wait()
	if c.opts.Store != nil {
		return nil
	}
	return c.store.Close()
}

func errClosed() *Error { return ErrUnavailable.Errorf("the Supervisor is closed") }

// enter admits one piece of work that Close must wait for.
func (c *core) enter() (leave func(), err error) {
	c.entering.RLock()
	defer c.entering.RUnlock()
	if c.open.Err() != nil {
		return nil, errClosed()
	}
	c.work.Add(1)
	return c.work.Done, nil
}

// spawn runs work on a goroutine that Close waits for, unless Close has begun.
// The work must end soon after c.open does.
func (c *core) spawn(work func()) bool {
	leave, err := c.enter()
	if err != nil {
		return false
	}
	go func() {
		defer leave()
		work()
	}()
	return true
}
