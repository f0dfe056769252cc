package agenttools

import (
	"cmp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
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
		return api.ErrInvalidArgument.Errorf("only a Chat can attach a fork; leave attach out")
	case c.chat.Locked:
		return api.ErrChatLocked.Errorf("this Chat is locked to its thread, and cannot attach a fork; pass attach: false")
	case c.agent.Ordinary != c.host.Home || c.settings().AppServer.HomeScope != api.UserHome:
		return api.ErrIneligible.Errorf(`this Chat does not run in the user's Codex home, where the fork would be; pass attach: false, or the owner can set appServer.homeScope to "user"`)
	case source.Status.Type == appserver.StatusActive:
		return explain.Refusal(model.ThreadActive, source.ID)
	}
	return nil
}

// detachedFork forks on the runner, since Codex subscribes whoever forks, and
// lets go at once. The fork is read-only, with the user's own approval policy:
// Codex would otherwise hand down the source's, or trust the folder in config.toml.
func (c threadsCall) detachedFork(source appserver.Thread) (appserver.Thread, error) {
	config, err := gatedRead(c.ctx, c.visit, c.reader.ReadConfig, source.Cwd)
	if err != nil {
		return appserver.Thread{}, explain.Native(err, source.ID)
	}
	params := appserver.ForkParams{ThreadID: source.ID, ThreadSource: "user"}
	params.Approval, params.Sandbox = config.Approval, appserver.SandboxReadOnly
	reviewer, _ := jsonx.Marshal(config.Reviewer)
	params.Config = map[string]jsonx.Raw{"approvals_reviewer": reviewer}

	o := c.s.Driver.NewOperation(c.ctx, c.agent, model.Request{Route: c.host.Route()})
	if err := o.Use(o.Req.Route, driver.Runner); err != nil {
		return appserver.Thread{}, err
	}
	defer o.DropLease()
	loaded, err := o.Lease.ForkThread(c.s.Life.Alive, c.fence(o.Lease), params)
	if err != nil {
		return appserver.Thread{}, explain.Write(err, source.ID)
	}
	o.Subscribed(model.Effect{Kind: model.ForkThread}, loaded, nil)
	if o.Unsubscribe(model.Effect{Thread: loaded.Thread.ID}).Err != nil {
		o.Retire() // closing the connection lets go too
	}
	if !c.host.Shared() {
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
			_, err = c.gated().Bind(c.s.Life.Alive, c.req.ChatKey, api.Ref{ThreadID: fork})
		}
		return c.discardOn(err, fork)
	}
	turn := c.s.Turns.FindRunning(c.req.ChatKey, "")
	if turn == nil {
		return bind()
	}
	return c.discardOn(turn.Rebinding.Reserve(bind), fork)
}

// discardOn archives a fork that was refused its attachment. It passes no gate,
// since a gate that has shut may be the very refusal.
func (c threadsCall) discardOn(refused error, fork string) error {
	if refused == nil {
		return nil
	}
	lease, err := c.host.Read(c.s.Life.Alive)
	if err == nil {
		defer lease.Release()
		err = lease.ArchiveThread(c.s.Life.Alive, func() error {
			return c.s.Store.View(c.s.Life.Alive, func(r store.Reader) error {
				users, err := r.Users(model.Place{Host: c.host.HomeID, Thread: fork})
				if len(users) > 0 {
					return explain.Refusal(model.ThreadBound, users[0].Key)
				}
				return err
			})
		}, fork)
	}
	if err != nil {
		return api.AsError(refused).While("the fork %s was not attached, and could not be archived", fork)
	}
	return api.AsError(refused).While("the fork %s was not attached, and has been archived", fork)
}
