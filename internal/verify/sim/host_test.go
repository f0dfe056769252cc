package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
)

// host is one process with a real Supervisor in it. It is also that
// Supervisor's store and log, which is how the simulation paces and kills it.
type host struct {
	store.Store
	slog.Handler
	w    *world
	name string
	sup  *codexsup.Supervisor

	dead       chan struct{}
	failCommit atomic.Bool
	// wide is whether its settings give full access, and not a read-only sandbox.
	wide   atomic.Bool
	mu     sync.Mutex
	owners []func()
}

// gate is an operation that waits to perform its next effect.
type gate struct {
	host                   *host
	op, verb, kind, thread string
	open                   chan struct{}
}

var errDead = errors.New("the process is dead")

func (w *world) newHost() *host {
	h := &host{Store: w.store, Handler: slog.DiscardHandler, w: w, name: fmt.Sprint("host ", w.next()), dead: make(chan struct{})}
	var settings codexsup.Settings
	if w.terminal != "" {
		settings.AppServer.Transport = appserver.Unix
	}
	var err error
	h.sup, err = codexsup.Open(context.Background(), codexsup.Options{
		Settings: settings, StateDir: w.home.Dir + "-state", CodexHome: w.home.Dir, Store: h, Fleet: w.node, Logger: slog.New(h),
		Agents: map[string]codexsup.Harness{"main": {Prompt: func(context.Context, codexsup.Chat, string) (string, error) {
			return fmt.Sprint("policy ", w.policy.Load()), nil
		}}},
		AppServer: func(o *appserver.Options) {
			o.Connect = func(context.Context) (io.ReadWriteCloser, error) {
				if h.isDead() {
					return nil, errDead
				}
				if w.terminal != "" {
					return w.home.ConnectShared(h.name), nil
				}
				return w.home.Connect(h.name), nil
			}
		},
	})
	must(err)
	return h
}

// reconfigure widens the host's sandbox, or tightens it again.
func (h *host) reconfigure() {
	settings := h.sup.Settings()
	settings.AppServer.Sandbox = appserver.SandboxFullAccess
	if h.wide.Load() {
		settings.AppServer.Sandbox = appserver.SandboxReadOnly
	}
	must(h.sup.Configure(settings))
	h.wide.Store(!h.wide.Load())
}

func (h *host) isDead() bool {
	select {
	case <-h.dead:
		return true
	default:
		return false
	}
}

// crash cuts the host off from everything at once. Its goroutines run on until
// they notice, but can no longer be seen or heard.
func (h *host) crash() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.w.home.Servers() {
		for _, c := range s.Conns() {
			if c.Owner == h.name {
				must(c.Close())
			}
		}
	}
	for _, release := range h.owners {
		release()
	}
	close(h.dead)
	h.w.clients.Go(func() { must(h.sup.Close()) })
}

func (h *host) NewOwner() (string, func(), error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.isDead() {
		return "", nil, errDead
	}
	owner, release, err := h.Store.NewOwner()
	h.owners = append(h.owners, release)
	return owner, release, err
}

func (h *host) Update(ctx context.Context, change func(store.Tx) error) error {
	if h.isDead() {
		return errDead
	}
	return h.Store.Update(ctx, func(tx store.Tx) error {
		if err := change(tx); err != nil || !h.failCommit.Swap(false) {
			return err
		}
		return errors.New("the disk is full")
	})
}

func (h *host) Enabled(context.Context, slog.Level) bool { return true }

// Handle holds each operation before each effect, until it is chosen.
func (h *host) Handle(_ context.Context, r slog.Record) error {
	if r.Message != "effect" {
		return nil
	}
	attrs := map[string]string{}
	for attr := range r.Attrs {
		attrs[attr.Key] = attr.Value.String()
	}
	g := &gate{h, attrs["op"], attrs["verb"], attrs["kind"], attrs["thread"], make(chan struct{})}
	h.w.mu.Lock()
	h.w.gates = append(h.w.gates, g)
	h.w.mu.Unlock()
	select {
	case <-g.open:
	case <-h.dead:
	}
	return nil
}
