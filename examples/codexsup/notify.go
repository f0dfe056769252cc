package main

import (
	"bytes"
	"context"
	"log/slog"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	// notifyLimit is how long one run of the command may take.
	notifyLimit = 30 * time.Second
	// notifyBacklog is how many events may wait for a slow command.
	notifyBacklog = 256
	notifyRetry   = 15 * time.Second
)

// notifier runs the configured command as work begins to wait, fails or finishes.
type notifier struct {
	service codexsup.Service
	log     *slog.Logger
	setting atomic.Pointer[config.Notify]
	// changed has a value after the setting has changed.
	changed chan struct{}
}

// startNotifier returns the way to give it another setting.
func (a *app) startNotifier(ctx context.Context, service codexsup.Service, setting config.Notify) (configure func(config.Notify)) {
	n := &notifier{service: service, log: a.logger(), changed: make(chan struct{}, 1)}
	n.setting.Store(&setting)
	a.background(ctx, n.run)
	return func(next config.Notify) {
		n.setting.Store(&next)
		syncx.Wake(n.changed)
	}
}

// run watches only while there is a command, and runs it for one event at a time, in order.
func (n *notifier) run(ctx context.Context) {
	events := make(chan codexsup.Work, notifyBacklog)
	var telling sync.WaitGroup
	defer telling.Wait()
	defer close(events)
	telling.Go(func() {
		for work := range events {
			if err := n.tell(ctx, work); err != nil && ctx.Err() == nil {
				n.log.Warn("notify.command failed", "state", work.State, "cause", err)
			}
		}
	})
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if len(n.setting.Load().Command) > 0 {
			if err := n.watch(ctx, events); err != nil {
				n.log.Warn("no notification can be given for now", "cause", err)
				retry = time.After(notifyRetry)
			}
		}
		select {
		case <-n.changed:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

func (n *notifier) watch(ctx context.Context, events chan<- codexsup.Work) error {
	for overview, err := range n.service.WatchStatus(ctx, codexsup.StatusQuery{}) {
		setting := n.setting.Load()
		if err != nil || len(setting.Command) == 0 {
			return err
		}
		for _, work := range overview.Changed {
			if !slices.Contains(setting.On, string(work.State)) {
				continue
			}
			select {
			case events <- work:
			default:
				n.log.Warn("notify.command is too slow, so an event was dropped", "state", work.State)
			}
		}
	}
	return nil
}

func (n *notifier) tell(ctx context.Context, work codexsup.Work) error {
	setting := n.setting.Load()
	if len(setting.Command) == 0 {
		return nil
	}
	if !setting.Detail {
		work.Detail = ""
	}
	event, err := jsonx.Marshal(work)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, notifyLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, setting.Command[0], setting.Command[1:]...)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(append(event, '\n')), time.Second
	return cmd.Run()
}
