package codexsup

import (
	"cmp"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/model"
)

func (c threadsCall) fork() (any, error) {
	attach := *cmp.Or(c.in.Attach, new(c.req.ChatKey != ""))
	source, err := c.find(c.ctx, c.in.ThreadID)
	if err == nil && attach {
		err = c.attachable(source.Thread)
	}
	if err != nil {
		return nil, err
	}
	fork, err := c.detachedFork(source.Thread)
	if err == nil && attach {
		err = c.attach(fork.ID)
	}
	return struct {
		Action   string     `json:"action"`
		SourceID string     `json:"sourceThreadId"`
		Thread   toolThread `json:"thread"`
		Attached bool       `json:"attached"`
	}{"fork", source.ID, c.show(fork), attach}, err
}

// attachable gives, before there is a fork, the refusals that can be foreseen.
func (c threadsCall) attachable(source appserver.Thread) error {
	switch {
	case c.req.ChatKey == "":
		return ErrInvalidArgument.Errorf("only a Chat can attach a fork; leave attach out")
	case c.chat.Locked:
		return ErrChatLocked.Errorf("this Chat is locked to its thread, and cannot attach a fork; pass attach: false")
	case c.agent.ordinary != c.host.home || c.settings().AppServer.HomeScope != UserHome:
		return ErrIneligible.Errorf(`this Chat does not run in the user's Codex home, where the fork would be; pass attach: false, or the owner can set appServer.homeScope to "user"`)
	case source.Status.Type == appserver.StatusActive:
		return refusal(model.ThreadActive, source.ID)
	}
	return nil
}

// detachedFork forks on the runner, since Codex subscribes whoever forks, and
// lets go at once. The fork is read-only, with the user's own approval policy:
// Codex would otherwise hand down the source's, or trust the folder in config.toml.
func (c threadsCall) detachedFork(source appserver.Thread) (appserver.Thread, error) {
	config, err := gatedRead(c.ctx, c.visit, c.reader.ReadConfig, source.Cwd)
	if err != nil {
		return appserver.Thread{}, nativeError(err, source.ID)
	}
	params := appserver.ForkParams{ThreadID: source.ID, ThreadSource: "user"}
	params.Approval, params.Sandbox = config.Approval, appserver.SandboxReadOnly
	reviewer, _ := jsonx.Marshal(config.Reviewer)
	params.Config = map[string]jsonx.Raw{"approvals_reviewer": reviewer}

	o := c.s.newOperation(c.ctx, c.agent, model.Request{Route: c.host.route()})
	if err := o.use(o.req.Route, runner); err != nil {
		return appserver.Thread{}, err
	}
	defer o.dropLease()
	loaded, err := o.lease.ForkThread(c.s.life, c.fence(o.lease), params)
	if err != nil {
		return appserver.Thread{}, writeError(err, source.ID)
	}
	o.subscribed(model.Effect{Kind: model.Fork}, loaded, nil)
	if o.unsubscribe(model.Effect{Thread: loaded.Thread.ID}).Err != nil {
		o.retire() // closing the connection lets go too
	}
	if !c.host.shared() {
		loaded.Thread.Status = appserver.Status{Type: appserver.StatusNotLoaded}
	}
	return loaded.Thread, nil
}

// attach binds the calling Chat to a fork, or archives the fork. A Chat cannot
// change threads in mid-turn, so a turn's own call takes effect as the turn ends.
func (c threadsCall) attach(fork string) error {
	bind := func() error {
		err := c.permitted()
		if err == nil {
			_, err = c.gated().Bind(c.s.life, c.req.ChatKey, Ref{ThreadID: fork})
		}
		return c.discardOn(err, fork)
	}
	if c.s.rebinding == nil {
		return bind()
	}
	return c.discardOn(c.s.rebinding.reserve(bind), fork)
}

// discardOn archives a fork that was refused its attachment. It passes no gate,
// since a gate that has shut may be the very refusal.
func (c threadsCall) discardOn(refused error, fork string) error {
	if refused == nil {
		return nil
	}
	lease, err := c.host.read(c.s.life)
	if err == nil {
		defer lease.Release()
		err = lease.ArchiveThread(c.s.life, func() error {
			return c.s.store.View(c.s.life, func(r store.Reader) error {
				users, err := r.Users(model.Place{Host: c.host.homeID, Thread: fork})
				if len(users) > 0 {
					return refusal(model.ThreadBound, users[0].Key)
				}
				return err
			})
		}, fork)
	}
	if err != nil {
		return AsError(refused).with("the fork %s was not attached, and could not be archived", fork)
	}
	return AsError(refused).with("the fork %s was not attached, and has been archived", fork)
}

// rebinding is the one change of thread that a turn's tools may ask for.
type rebinding struct {
	mu    sync.Mutex
	bind  func() error
	ended bool
}

func (b *rebinding) reserve(bind func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ended || b.bind != nil {
		return ErrChatBusy.Errorf("a turn can attach one fork, while it runs")
	}
	b.bind = bind
	return nil
}

// settle runs once the turn's claim is gone, and before anyone hears of its end.
func (b *rebinding) settle(turn *liveTurn) {
	b.mu.Lock()
	b.ended = true
	b.mu.Unlock()
	if b.bind == nil {
		return
	}
	if err := b.bind(); err != nil {
		turn.emit(Event{Type: EventNotice, Text: "This Chat stays on its thread: " + AsError(err).Message})
	}
}
