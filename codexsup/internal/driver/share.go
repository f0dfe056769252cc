package driver

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

const (
	// shareDelay spares a short turn the commits, unless it waits for an answer.
	shareDelay = 100 * time.Millisecond
	// shareInterval is the least time between two snapshots that only add text. It
	// grows with their size, by as much again for each shareSize.
	shareInterval = 250 * time.Millisecond
	shareSize     = 128 << 10
	// maxSharedText bounds one message in a snapshot.
	maxSharedText = 256 << 10
)

// sharer keeps a running turn in the store, for other processes to show and for
// whoever settles it after a crash, and takes their letters.
type sharer struct {
	s    *Driver
	turn *turns.Live
	// native is nil while the turn has no id in Codex.
	native *atomic.Pointer[string]
	// requests are the ids of those in the last snapshot, and due the time for the next.
	requests []string
	due      time.Time
}

// share begins once the turn is in the record.
func (o *operation) share() {
	if run := o.run; run.shared == nil && o.Req.Key != "" && o.Chat.Running() == run.ID {
		run.shared = new(atomic.Pointer[string])
		sharing := &sharer{s: o.s, turn: run.Live, native: run.shared, due: time.Now().Add(shareDelay)}
		run.Helpers.Go(sharing.keep)
	}
	o.run.noteNative()
}

func (r *run) noteNative() {
	if r.shared != nil && r.native != "" {
		r.shared.Store(new(r.native))
	}
}

func (h *sharer) keep() {
	var letters <-chan struct{}
	timer, dirty := time.NewTimer(shareDelay), true
	defer timer.Stop()
	for {
		select {
		case <-h.turn.Ctx.Done():
			return
		case <-letters:
			h.takeLetters()
		case <-h.turn.Changed:
			dirty = true
		case <-timer.C:
		}
		if !dirty {
			continue
		}
		if wait := time.Until(h.due); wait > 0 && slices.Equal(requestIDs(h.turn.Waiting()), h.requests) {
			timer.Reset(wait)
			continue
		}
		var err error
		if letters == nil {
			if letters, err = h.s.Store.WatchChat(h.turn.Ctx, h.turn.Chat); err != nil {
				letters = nil
			}
		}
		// The commit wakes the watch too, so letters from before it are found.
		if dirty = errors.Join(err, h.publish()) != nil; dirty {
			timer.Reset(time.Until(h.due))
		}
	}
}

func requestIDs(requests []api.Request) (ids []string) {
	for _, request := range requests {
		ids = append(ids, request.ID)
	}
	return ids
}

func (h *sharer) publish() error {
	snapshot, size := turns.Snapshot{Progress: h.turn.Progress(), Native: *cmp.Or(h.native.Load(), new(""))}, 0
	for i := range snapshot.Steps {
		step := &snapshot.Steps[i]
		step.Text = textx.Clip(step.Text, maxSharedText, "")
		size += len(step.Text) + len(step.Diff) + len(step.Title)
	}
	h.requests, h.due = requestIDs(snapshot.Requests), time.Now().Add(shareInterval*time.Duration(1+size/shareSize))
	return h.s.Store.Update(h.turn.Ctx, func(tx store.Tx) error {
		chat, err := tx.Chat(h.turn.Chat)
		if err != nil || chat.Running() != h.turn.ID {
			return err
		}
		if chat.Requests != len(snapshot.Requests) {
			if chat.Requests == 0 {
				chat.WaitingSince = time.Now().UnixMilli()
			}
			chat.Requests = len(snapshot.Requests)
			err = tx.PutChat(chat)
		}
		snapshot.Cause = h.turn.Cause() // A stop may have been stored since the snapshot was taken.
		return errors.Join(err, turns.Shared.Put(tx, chat.Key, h.turn.ID, snapshot))
	})
}

// takeLetters does what other processes have asked for, and tells them the outcome.
func (h *sharer) takeLetters() {
	var letters []store.Noted[turns.Letter]
	err := h.s.Store.View(h.turn.Ctx, func(r store.Reader) error {
		chat, err := r.Chat(h.turn.Chat)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(chat.Outbox, func(m store.Outgoing) bool { return m.Steer && m.Fate == model.Queued }) {
			h.turn.Nudge()
		}
		letters, err = turns.Letters.List(r, h.turn.Chat)
		return err
	})
	for _, letter := range letters {
		if letter.Value.Turn == h.turn.ID && !letter.Value.Served {
			err = errors.Join(err, h.serve(letter))
		}
	}
	if err != nil && h.turn.Ctx.Err() == nil {
		h.s.Life.Log.Warn("another process's stop or answer was not served", "chat", h.turn.Chat, "error", err)
	}
}

func (h *sharer) serve(letter store.Noted[turns.Letter]) (err error) {
	alive, reply := h.s.Life.Alive, letter.Value
	if reply.Served = true; reply.Request != "" {
		err = h.turn.Answer(alive, reply.Request, reply.Answer)
	} else if reply.Served, err = h.turn.Stop(alive); !reply.Served {
		return err
	}
	if reply.Answer = (api.Answer{}); err != nil {
		reply.Error = api.AsError(err)
	}
	return h.s.Store.Update(alive, func(tx store.Tx) error { return turns.Letters.Put(tx, letter.Key, letter.ID, reply) })
}

// dropLetters comes as a turn begins. A letter whose writer has died would
// otherwise stop a later turn with the same id, as when its message is sent again.
func (l *ledger) dropLetters(key string) {
	letters, err := turns.Letters.List(l.tx, key)
	l.ok(err)
	for _, letter := range letters {
		if !letter.Value.Served {
			l.ok(turns.Letters.Remove(l.tx, key, letter.ID))
		}
	}
}
