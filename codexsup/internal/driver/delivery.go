package driver

import (
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
)

func (l *ledger) sent(key, send string) (store.Message, bool) {
	if send == "" {
		return store.Message{}, false
	}
	m, err := l.tx.MessageBySend(key, send)
	return m, l.ok(err)
}

func (l *ledger) Sent(key, send string) (model.Delivery, bool) {
	in := l.o.Input
	if m, found := l.sent(key, send); found {
		return m.Delivery, m.Text == in.Text && slices.EqualFunc(m.Images, in.Images, func(a, b api.Image) bool { return a.ID == b.ID })
	}
	if send != l.o.Req.Send || send == "" {
		return "", false
	}
	spent, found, err := records.Spent(l.tx, key, send)
	if !l.ok(err) || !found {
		return "", false
	}
	return model.Delivered, spent.Digest == records.DigestOf(in.Text, in.Images)
}

func (l *ledger) Deliver(key, send string, fate model.Delivery) {
	m, found := l.sent(key, send)
	chat, _ := l.record(key)
	switch {
	case fate == model.InFlight:
		l.post(key, m, send, fate, send != chat.Flight)
	case !found || m.Delivery == fate:
		return
	case m.Delivery == model.Queued:
		l.post(key, m, send, fate, false)
	default:
		m.Delivery = fate
		l.ok(l.tx.Replace(key, m))
	}
	i := slices.IndexFunc(chat.Outbox, func(m store.Outgoing) bool { return m.Send == send })
	switch {
	case i >= 0 && fate == model.InFlight && send != chat.Flight:
		chat.Outbox[i].Fate = fate
	case i >= 0:
		chat.Outbox = slices.Delete(chat.Outbox, i, i+1)
	case fate != model.InFlight:
		return
	}
	touch(&chat.Details)
	l.save(chat)
}

// post puts a message at the end of the log: the stored one, or if that is zero
// the operation's own.
func (l *ledger) post(key string, stored store.Message, send string, fate model.Delivery, steers bool) {
	m := store.Message{Role: mirror.User, Text: stored.Text, Images: stored.Images, Send: send, Delivery: fate, Steered: steers}
	if stored.ID != 0 {
		l.ok(l.tx.RemoveMessage(key, stored.ID))
	} else {
		m.Text = l.o.Input.Text
		for _, image := range l.o.Input.Images {
			l.ok(l.tx.PutNote(store.Note{Key: key, Kind: records.ImageKind, ID: image.ID, Value: image.Data}))
			m.Images = append(m.Images, api.Image{ID: image.ID, Type: image.Type})
		}
	}
	l.append(key, m)
}

func (l *ledger) Enqueue(key string, waiting model.Waiting) {
	if waiting.Send == l.o.Req.Send {
		l.admitWaiting(key)
	}
	m, _ := l.sent(key, waiting.Send)
	l.post(key, m, waiting.Send, model.Queued, waiting.Steer)
	waiting.Fate = model.Queued
	l.amend(key, func(d *store.Details) {
		if i := slices.IndexFunc(d.Outbox, func(m store.Outgoing) bool { return m.Send == waiting.Send }); i >= 0 {
			d.Outbox[i].Waiting = waiting
		} else {
			d.Outbox = append(d.Outbox, store.Outgoing{Waiting: waiting, Interactive: l.o.Input.Interactive})
		}
	})
}

func (l *ledger) Outbox(key string) (outbox []model.Waiting) {
	chat, _ := l.record(key)
	for _, m := range chat.Outbox {
		outbox = append(outbox, m.Waiting)
	}
	return outbox
}

func (l *ledger) Anchor(key, message string) model.Anchor {
	m, err := l.tx.Message(key, records.ParseMessageID(message))
	if !l.ok(err) {
		return model.Anchor{}
	}
	return model.Anchor{
		Found: true, User: m.Role == mirror.User, Imported: m.Imported, Steered: m.Steered,
		Turn: m.Turn, Opener: model.Opener{Item: m.Item, Send: m.Send},
	}
}
