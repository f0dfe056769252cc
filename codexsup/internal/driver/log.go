package driver

import (
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
)

// Write makes the change to a Chat's log that the model has decided on.
func (l *ledger) Write(key string, content model.Content) {
	switch content {
	case model.Mirror:
		for _, m := range l.o.mirror {
			row := stored(m)
			row.Imported = true
			l.append(key, row)
		}
	case model.Prefix:
		l.copyPrefix(key)
	case model.Provenance:
		l.annotate(key, mirror.Message{ClientID: l.o.Req.Send, Turn: l.o.native, Item: l.o.acceptedItem})
	case model.Turns:
		l.appendArrived(key)
	case model.Unshown:
		l.endUnshown(key)
	case model.Details:
		l.amend(key, l.o.Change)
	case model.Blank:
		l.ok(l.tx.RemoveMessages(key))
	}
}

func stored(m mirror.Message) store.Message {
	return store.Message{
		Role: m.Role, Text: m.Text, Time: m.Time * 1000,
		Turn: m.Turn, Item: m.Item, Steered: m.Steered, Status: m.Status, Failure: m.Failure,
	}
}

// copyPrefix gives a fork its parent's earlier messages, with their provenance
// and idempotency keys and under new ids.
func (l *ledger) copyPrefix(child string) {
	messages, err := l.tx.Messages(l.o.Req.Key, 0)
	l.ok(err)
	for _, m := range messages {
		if m.ID < l.o.anchor.ID {
			l.append(child, m)
		}
	}
}

// annotate records the native identity of a message that was sent from here,
// and reports whether m is one. A row that names
// another turn is left as it is, and one that Codex no longer shows names none.
func (l *ledger) annotate(key string, m mirror.Message) bool {
	row, found := l.sent(key, m.ClientID)
	if !found || row.Turn != "" && m.Turn != "" && row.Turn != m.Turn {
		return false
	}
	row.Turn, row.Item, row.Steered = m.Turn, m.Item, m.Steered
	row.Delivery, row.Status, row.Failure = model.Delivered, m.Status, m.Failure
	return l.ok(l.tx.Replace(key, row))
}

func (l *ledger) appendArrived(key string) {
	for _, m := range l.o.arrived {
		if !l.annotate(key, m) {
			l.append(key, stored(m))
		}
	}
	if len(l.o.arrived) > 0 {
		l.amend(key, nil)
	}
}
