package controlui

import (
	"context"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// obstacleEvery paces the look at a Chat that another Codex holds or that is
// blocked, since no watch tells when that ends.
const obstacleEvery = 2 * time.Second

// idleAfter is how long a Chat that nobody else holds rests before its thread is
// followed. That has Codex read it, which would slow a turn that comes at once.
const idleAfter = time.Second

// outside follows an idle Chat's thread, in which another Codex may run turns.
// The store has such a turn only once it has ended and the Chat is read again.
type outside struct {
	stop context.CancelFunc
	turn *turnLog
}

// watchOutside is called whenever the Chat has been read.
func (v *chatView) watchOutside() {
	switch wanted := !v.chat.Busy && v.chat.ThreadID != "" && v.chat.HostID != ""; {
	case !wanted && v.outside != nil:
		v.outside.stop()
		v.outside = nil
	case wanted && v.outside == nil:
		ctx, stop := context.WithCancel(v.tab.ctx)
		o, ref := &outside{stop: stop}, codexsup.Ref{HostID: v.chat.HostID, ThreadID: v.chat.ThreadID, Agent: v.chat.Agent}
		v.outside = o
		held := v.chat.HeldBy != nil
		v.tab.keepWatching(ctx, func() {
			if held || syncx.Sleep(ctx, idleAfter) == nil {
				v.followOutside(ctx, o, ref)
			}
		})
	}
}

// followOutside needs to report no failure, since the Chat says what is wrong with its thread.
func (v *chatView) followOutside(ctx context.Context, o *outside, ref codexsup.Ref) {
	for event, err := range v.tab.Service.Follow(ctx, ref) {
		v.tab.update(func() {
			switch {
			case err != nil, event.Type == codexsup.EventReverted:
				o.turn = nil
				v.nudge()
			case !v.stores(event.TurnID):
				if o.turn == nil || o.turn.id != event.TurnID {
					o.turn = &turnLog{id: event.TurnID, thread: ref}
				}
				if o.turn.take(event); event.Type == codexsup.EventStarted || event.Type == codexsup.EventDone {
					v.nudge()
				}
			}
		})
	}
}

func (v *chatView) stores(turnID string) bool {
	return slices.ContainsFunc(v.messages, func(m codexsup.Message) bool { return m.Turn == turnID })
}

func (v *chatView) appendOutside(log []block) []block {
	if v.outside == nil || v.outside.turn == nil || v.chat.HeldBy == nil || v.stores(v.outside.turn.id) {
		return log
	}
	turn := v.outside.turn
	if log = turn.appendTo(log, nil); turn.done {
		return log
	}
	return appendEnd(log, turn.id, &block{Kind: "working", Text: "Running in another Codex client"})
}

func (v *chatView) pollObstacle() {
	t := v.tab
	for syncx.Sleep(t.ctx, obstacleEvery) == nil {
		t.mu.Lock()
		if v.chat.HeldBy != nil || v.chat.State == model.Blocked && !onNode(v.chat.HostID) {
			v.nudge()
		}
		t.mu.Unlock()
	}
}
