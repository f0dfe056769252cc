package agenttools

import (
	"cmp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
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
	fork, err := c.duplicate(source.ID, attach)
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

// duplicate forks a thread, and may have the calling Chat run on the fork.
func (c threadsCall) duplicate(source string, attach bool) (appserver.Thread, error) {
	o := c.gated().OnThread(c.ctx, model.Duplicate, c.target(source))
	if attach {
		o.Req.Child = c.req.ChatKey
	}
	if err := o.Run(); err != nil {
		return appserver.Thread{}, err
	}
	fork := o.Seen()
	if !c.host.Shared() {
		fork.Status = appserver.Status{Type: appserver.StatusNotLoaded}
	}
	if !attach {
		return fork, nil
	}
	return fork, c.s.Driver.Attach(c.req.ChatKey, turns.Attachment{Route: o.Req.Route, Thread: fork.ID, Maker: o.Req.Owner, Gate: c.permitted})
}
