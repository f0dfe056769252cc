package driver

import (
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/model"
)

// wantedPoll is how often a process that keeps a thread warm looks whether another wants it.
const wantedPoll = 250 * time.Millisecond

// needsWriterLock has the verbs that another Codex's hold on the Chat's thread would refuse.
var needsWriterLock = []model.Verb{model.Send, model.Compact, model.Release, model.Close}

// askForThread has another process on the store let go of the Chat's idle
// thread. It comes before the Chat is claimed, since letting go takes that claim.
// If the thread stays held, as by Codex's own terminal, the model refuses.
func (o *operation) askForThread() {
	chat := o.Chat
	home, local := o.s.Homes.Current().ByConnection[chat.Route.Connection]
	if !slices.Contains(needsWriterLock, o.Req.Verb) || !local || home.Shared() || chat.Thread == "" || chat.Running() != "" {
		return
	}
	if o.s.Loaded.get(model.Place{Host: chat.Route.Host, Thread: chat.Thread}) != nil {
		return
	}
	// It asks at each look, since a holder whose turn is only just ending has not begun to listen.
	o.waitedInVain = o.poll(func() model.Result {
		if !holder.Of(home.Dir, chat.Thread).Held {
			return model.Result{}
		}
		_, err := o.s.Store.Amend(o.ctx, chat.Key, func(d *store.Details) { d.WantedAt = time.Now().UnixMilli() })
		result := failure(err)
		result.Seen.Held = true
		return result
	}).Seen.Held
}

// wanted reports whether another process has asked for a Chat's thread since then.
func (s *Driver) wanted(key string, since time.Time) bool {
	chat, err := s.Store.Chat(s.Life.Open, key)
	return err == nil && chat.WantedAt >= since.UnixMilli()
}
