package driver

import (
	"cmp"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
)

// ledger shows the model one store transaction. The first error is kept and
// rolls the whole step back, so the model need not look at each.
type ledger struct {
	o   *operation
	tx  store.Tx
	err error
}

// ok keeps err, and reports whether the record was found.
func (l *ledger) ok(err error) bool {
	if l.err == nil && !errors.Is(err, store.ErrNotFound) {
		l.err = err
	}
	return err == nil
}

func (l *ledger) Chat(key string) (model.Chat, bool) {
	chat, err := l.tx.Chat(key)
	if l.ok(err) && key == l.o.Req.Key {
		l.o.Chat = chat
	}
	return chat.Chat, err == nil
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
	chat, err := l.tx.Chat(next.Key)
	if !l.ok(err) {
		chat.Details = l.o.NewDetails
		chat.CreatedAt = time.Now().UnixMilli()
		chat.UpdatedAt = chat.CreatedAt
	}
	if next.Thread != chat.Thread {
		chat.Tools = ""
		if next.Thread == chat.Intent {
			chat.Tools = l.o.plan.declared
		}
	}
	chat.Chat = next
	l.save(chat)
}

func (l *ledger) save(chat store.Chat) {
	if l.ok(l.tx.PutChat(chat)) && chat.Key == l.o.Req.Key {
		l.o.Chat = chat
	}
}

// amend changes a Chat's details, and counts as a use of it.
func (l *ledger) amend(key string, change func(*store.Details)) {
	if chat, err := l.tx.Chat(key); l.ok(err) {
		chat.UpdatedAt = time.Now().UnixMilli()
		if change != nil {
			change(&chat.Details)
		}
		l.save(chat)
	}
}

func (l *ledger) Remove(key string) {
	if l.o.LastUsed != 0 {
		if chat, err := l.tx.Chat(key); l.ok(err) && chat.UpdatedAt != l.o.LastUsed {
			l.ok(api.ErrChatBusy.Errorf("the Chat has been used since it expired"))
		}
	}
	l.ok(l.tx.RemoveChat(key))
}

func (l *ledger) Hold(p model.Place) model.Claim {
	claim, err := l.tx.Hold(p)
	l.ok(err)
	return claim
}

func (l *ledger) PutHold(p model.Place, c model.Claim) { l.ok(l.tx.PutHold(p, c)) }

func (l *ledger) Alive(owner string) bool { return l.o.s.Store.Alive(owner) }

func (l *ledger) Made(p model.Place) bool {
	made, err := l.tx.Made(p)
	l.ok(err)
	return made
}

func (l *ledger) MarkMade(p model.Place) { l.ok(l.tx.MarkMade(p)) }

func (l *ledger) sent(key, send string) (store.Message, bool) {
	if send == "" {
		return store.Message{}, false
	}
	m, err := l.tx.MessageBySend(key, send)
	return m, l.ok(err)
}

func (l *ledger) Sent(key, send string) (model.Delivery, bool) {
	m, _ := l.sent(key, send)
	return m.Delivery, m.Text == l.o.text
}

func (l *ledger) Deliver(key, send string, fate model.Delivery) {
	m, found := l.sent(key, send)
	if fate != model.InFlight {
		if found {
			m.Delivery = fate
			l.ok(l.tx.Replace(key, m))
		}
		return
	}
	if found {
		l.ok(l.tx.RemoveMessage(key, m.ID))
	}
	l.append(key, store.Message{Role: mirror.User, Text: l.o.text, Send: send, Delivery: fate})
	l.amend(key, nil)
}

func (l *ledger) endUnshown(key string) {
	o := l.o
	l.annotate(key, mirror.Message{ClientID: o.kept, Status: string(api.Interrupted)})
	l.amend(key, nil)
	if o.kept == o.Req.Send && o.running != "" {
		o.ended = &turns.Ending{Result: api.Result{Status: api.Interrupted}}
	}
}

func (l *ledger) append(key string, m store.Message) {
	m.Time = cmp.Or(m.Time, time.Now().UnixMilli())
	_, err := l.tx.Append(key, m)
	l.ok(err)
}

func (l *ledger) Anchor(key, message string) model.Anchor {
	m, err := l.tx.Message(key, records.ParseMessageID(message))
	if !l.ok(err) {
		return model.Anchor{}
	}
	l.o.anchor = m
	return model.Anchor{Found: true, User: m.Role == mirror.User, Imported: m.Imported, Steered: m.Steered, Turn: m.Turn}
}
