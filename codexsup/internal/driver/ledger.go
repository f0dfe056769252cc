package driver

import (
	"errors"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// condemned has the threads that are to be erased, by host and id.
var condemned = store.Notes[model.Binding]{Kind: "condemned"}

// ledger shows the model one store transaction. The first error is kept and
// rolls the whole step back, so the model need not look at each.
type ledger struct {
	o   *operation
	tx  store.Tx
	err error
	// rivals are the live owners that the step has met.
	rivals []string
}

// transact does not heed the caller's context: a commit that records what
// Codex has already done must go through.
func (l *ledger) transact(op model.Op) (next model.Op, effect model.Effect) {
	chat, child := l.o.Chat, l.o.Child
	err := l.o.s.Store.Update(l.o.s.Life.Alive, func(tx store.Tx) error {
		if err := l.o.lostOwner(); err != nil {
			return err
		}
		l.tx = tx
		next, effect = op.Step(model.Result{Ledger: l})
		return l.err
	})
	if err != nil {
		l.o.Chat, l.o.Child = chat, child
		return op.Step(failure(explain.Store(err)))
	}
	return next, effect
}

// awaitChange waits, taking no lock, until the step might end another way: one
// of its rivals has ended, or its Chat has changed.
func (l *ledger) awaitChange() error {
	o := l.o
	for pause := pollInterval; ; pause = min(2*pause, 10*pollInterval) {
		if err := syncx.Sleep(o.ctx, pause); err != nil {
			return err
		}
		if len(l.rivals) == 0 || slices.ContainsFunc(l.rivals, func(owner string) bool { return !o.s.Store.Alive(owner) }) {
			return nil
		}
		if o.Req.Key != "" {
			if now, _ := o.s.Store.Chat(o.ctx, o.Req.Key); now.Chat != o.Chat.Chat {
				return nil
			}
		}
	}
}

// ok keeps err, and reports whether the record was found.
func (l *ledger) ok(err error) bool {
	if l.err == nil && !errors.Is(err, store.ErrNotFound) {
		l.err = err
	}
	return err == nil
}

func (l *ledger) record(key string) (store.Chat, bool) {
	chat, err := l.tx.Chat(key)
	if l.ok(err) {
		l.remember(chat)
	}
	return chat, err == nil
}

func (l *ledger) remember(chat store.Chat) {
	switch chat.Key {
	case l.o.Req.Key:
		l.o.Chat = chat
	case l.o.Req.Child:
		l.o.Child = chat
	}
}

func (l *ledger) Chat(key string) (model.Chat, bool) {
	chat, found := l.record(key)
	return chat.Chat, found
}

func (l *ledger) Users(p model.Place) []model.Chat {
	users, err := l.tx.Users(p)
	l.ok(err)
	chats := make([]model.Chat, len(users))
	for i, user := range users {
		chats[i] = user.Chat
	}
	return chats
}

func (l *ledger) Put(next model.Chat) {
	chat, found := l.record(next.Key)
	if !found {
		if l.o.MayAdd != nil {
			l.ok(l.o.MayAdd(l.tx))
		}
		chat.Details = l.o.NewDetails
		chat.CreatedAt = time.Now().UnixMilli()
		chat.UpdatedAt = chat.CreatedAt
	}
	if next.Thread != chat.Thread {
		l.rebound(&chat, next.Thread)
	}
	if was, now := chat.Running(), next.Running(); was != now {
		l.ok(turns.Shared.Clear(l.tx, chat.Key))
		if chat.Since, chat.Requests = 0, 0; now != "" {
			l.beginsTurn(&chat)
		}
	}
	chat.Chat = next
	l.save(chat)
}

// rebound forgets what was known of the Chat's thread.
func (l *ledger) rebound(chat *store.Chat, thread string) {
	chat.Former = l.bindings(*chat)
	chat.Tools, chat.Rollout, chat.RunsOn, chat.Usage = "", "", model.Selection{}, nil
	if thread == chat.Intent && thread != "" {
		chat.Tools = l.o.plan.declared
		if made := l.o.taken; made != nil && made.place.Thread == thread {
			// A first turn notes its model as it begins, and tells of it if that is news.
			if chat.Rollout = made.path; l.o.Req.Verb == model.Fork {
				chat.RunsOn = made.selection
			}
		}
	}
}

// beginsTurn notes what the turn runs on and under.
func (l *ledger) beginsTurn(chat *store.Chat) {
	o := l.o
	chat.Since, chat.Interactive = time.Now().UnixMilli(), o.Input.Interactive
	l.noteGrant(*chat)
	l.dropLetters(chat.Key)
	if o.taken != nil && o.Req.Verb == model.Send {
		o.ranOn = chat.RunsOn
		chat.RunsOn, chat.Rollout, chat.Policy = o.taken.selection, o.taken.path, o.plan.shown()
	}
}

func (l *ledger) save(chat store.Chat) {
	if l.ok(l.tx.PutChat(chat)) {
		l.remember(chat)
	}
}

// amend changes a Chat's details.
func (l *ledger) amend(key string, change func(*store.Details)) {
	if chat, found := l.record(key); found {
		change(&chat.Details)
		l.save(chat)
	}
}

func touch(d *store.Details) { d.UpdatedAt = time.Now().UnixMilli() }

func (l *ledger) Remove(key string) {
	if chat, found := l.record(key); found && l.o.LastUsed != 0 && chat.UpdatedAt != l.o.LastUsed {
		l.ok(api.ErrChatBusy.Errorf("the Chat has been used since it expired"))
	}
	l.ok(l.tx.RemoveChat(key))
}

func (l *ledger) Bindings(key string) []model.Binding {
	chat, _ := l.record(key)
	return l.bindings(chat)
}

func (l *ledger) bindings(chat store.Chat) []model.Binding {
	if chat.Thread == "" || chat.Route.Remote() {
		return chat.Former
	}
	h, err := l.o.s.Homes.Current().Home(chat.Route)
	return append(slices.Clip(chat.Former), model.Binding{Route: chat.Route, Thread: chat.Thread, Private: err == nil && h.Private})
}

func (l *ledger) Hold(p model.Place) model.Claim {
	claim, err := l.tx.Hold(p)
	l.ok(err)
	return claim
}

func (l *ledger) PutHold(p model.Place, c model.Claim) { l.ok(l.tx.PutHold(p, c)) }

func (l *ledger) Alive(owner string) bool {
	alive := l.o.s.Store.Alive(owner)
	if alive && owner != l.o.Req.Owner {
		l.rivals = append(l.rivals, owner)
	}
	return alive
}

func (l *ledger) Made(p model.Place) bool {
	made, err := l.tx.Made(p)
	l.ok(err)
	return made
}

func (l *ledger) MarkMade(p model.Place) { l.ok(l.tx.MarkMade(p)) }

func (l *ledger) UnmarkMade(p model.Place) {
	l.ok(l.tx.UnmarkMade(p))
	l.ok(condemned.Remove(l.tx, "", p.Host+" "+p.Thread))
}

func (l *ledger) Condemn(b model.Binding) {
	l.ok(condemned.Put(l.tx, "", b.Route.Host+" "+b.Thread, b))
}

func (l *ledger) Condemned(p model.Place) bool {
	_, found, err := condemned.Get(l.tx, "", p.Host+" "+p.Thread)
	return l.ok(err) && found
}
