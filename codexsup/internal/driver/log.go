package driver

import (
	"cmp"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Write makes the change to a Chat's log that the model has decided on.
func (l *ledger) Write(key string, change model.Change, content model.Content) {
	switch change {
	case model.Mirror:
		l.writeMirror(key, content.(*mirrored))
	case model.Prefix:
		l.copyPrefix(key)
	case model.Provenance:
		reported := content.(*store.Message)
		if m, found := l.sent(key, reported.Send); found {
			m.Turn, m.Item = reported.Turn, reported.Item
			l.ok(l.tx.Replace(key, m))
		}
	case model.Turns:
		l.writeTurns(key, content)
	case model.Unshown:
		chat, _ := l.record(key)
		if m, found := l.sent(key, chat.Flight); found {
			m.Turn, m.Item = "", ""
			l.ok(l.tx.Replace(key, m))
		}
	case model.Details:
		l.amend(key, touch)
		if l.o.Change != nil {
			l.amend(key, l.o.Change)
		}
	case model.Blank:
		l.blank(key)
	}
}

func (l *ledger) append(key string, m store.Message) int64 {
	m.Time = cmp.Or(m.Time, time.Now().UnixMilli())
	id, err := l.tx.Append(key, m)
	l.ok(err)
	return id
}

func (l *ledger) messages(key string, after int64) []store.Message {
	messages, err := l.tx.Messages(key, after)
	l.ok(err)
	return messages
}

// writeMirror keeps the ids of the messages that stay, where it can.
func (l *ledger) writeMirror(key string, read *mirrored) {
	rows, had := read.rows, l.messages(key, 0)
	start := slices.IndexFunc(had, func(m store.Message) bool { return len(rows) > 0 && sameItem(m, rows[0]) })
	for i, m := range had {
		if start >= 0 && i >= start && len(rows) > 0 && sameItem(m, rows[0]) {
			rows = rows[1:]
			continue
		}
		if i >= start {
			start = -1
		}
		l.ok(l.tx.RemoveMessage(key, m.ID))
	}
	for _, m := range rows {
		l.append(key, m)
	}
	l.amend(key, func(d *store.Details) {
		d.Origin, d.Limit = read.origin, read.limit
		d.Title, d.Cwd = cmp.Or(d.Title, read.title), cmp.Or(d.Cwd, read.cwd)
	})
}

func sameItem(a, b store.Message) bool {
	return a.Turn == b.Turn && a.Item == b.Item && a.Status == b.Status && a.Text == b.Text
}

// copyPrefix gives a fork its parent's earlier messages, with their provenance
// and idempotency keys and under new ids.
func (l *ledger) copyPrefix(child string) {
	parent := l.o.Req.Key
	messages, err := l.tx.Page(parent, store.Range{Before: records.ParseMessageID(l.o.Req.Message)})
	l.ok(err)
	for _, m := range messages {
		if m.Reverted || m.Delivery == model.Queued {
			continue
		}
		l.append(child, m)
		for _, image := range m.Images {
			if data, err := l.tx.Note(parent, records.ImageKind, image.ID); l.ok(err) {
				l.ok(l.tx.PutNote(store.Note{Key: child, Kind: records.ImageKind, ID: image.ID, Value: data}))
			}
		}
	}
}

// blank keeps only the keys, so that a repeat of an old message runs no turn.
func (l *ledger) blank(key string) {
	for _, m := range l.messages(key, 0) {
		if m.Send != "" && m.Delivery != model.Undelivered {
			l.ok(records.Emptied.Put(l.tx, key, m.Send, records.SpentKey{Digest: records.DigestOf(m.Text, m.Images)}))
		}
	}
	l.ok(l.tx.RemoveMessages(key))
	l.ok(l.tx.RemoveNotes(key, records.ImageKind))
	l.amend(key, func(d *store.Details) { d.Last, d.LastNative = nil, "" })
}

// writeTurns takes what ReadTail gave, or the operation's own turn.
func (l *ledger) writeTurns(key string, content model.Content) {
	read, _ := content.(*arrival)
	if own, ok := content.(*run); ok {
		read = &arrival{rows: own.rows(), end: own.ended, native: own.native, usage: own.Progress().Usage}
	}
	if read == nil {
		return
	}
	if read.revertedAfter != nil {
		l.hideReverted(key, *read.revertedAfter, read.rows)
	}
	for provisional, native := range read.renamed {
		rows, err := l.tx.MessagesOfTurn(key, provisional)
		l.ok(err)
		for _, m := range rows {
			m.Turn = native
			l.ok(l.tx.Replace(key, m))
		}
	}
	var last int64
	for _, m := range read.rows {
		last = l.writeRow(key, m, last)
	}
	l.noteEnd(key, read)
}

// writeRow adds a message after the one with the id last, and returns its own.
// One that was sent from here is there already, and keeps its text and fate.
func (l *ledger) writeRow(key string, m store.Message, last int64) int64 {
	stored, found := l.sent(key, m.Send)
	if found && (stored.Reverted || stored.Status != "" && stored.Turn != "" && stored.Turn != m.Turn) {
		found, m.Send = false, "" // Codex has that client id twice
	}
	if !found {
		if m.Send != "" {
			m.Delivery = model.Delivered
		}
		return l.append(key, m)
	}
	m.ID, m.Text, m.Images, m.Time, m.Delivery = stored.ID, stored.Text, stored.Images, stored.Time, stored.Delivery
	if m.ID > last {
		l.ok(l.tx.Replace(key, m))
		return m.ID
	}
	l.ok(l.tx.RemoveMessage(key, m.ID))
	return l.append(key, m)
}

// noteEnd gives the turn in the record its end, even if Codex shows none of it.
func (l *ledger) noteEnd(key string, read *arrival) {
	chat, _ := l.record(key)
	end, native := read.end, read.native
	if m, found := l.sent(key, chat.Flight); found && m.Status == "" && end != nil {
		m.Status, m.Cause, m.Failure = string(end.Status), string(end.Cause), end.Failure
		l.ok(l.tx.Replace(key, m))
	}
	if end == nil && len(read.rows) > 0 {
		end, native = new(turns.EndingOf(read.rows)), read.rows[len(read.rows)-1].Turn
	}
	if end != nil {
		touch(&chat.Details)
		chat.Last = &api.TurnEnd{TurnID: chat.Running(), Status: end.Status, Cause: end.Cause, Failure: end.Failure, At: chat.UpdatedAt}
		chat.LastNative, chat.Usage = native, cmp.Or(read.usage, chat.Usage)
		l.save(chat)
	}
}

// hideReverted hides the turns after a message that the thread no longer has.
func (l *ledger) hideReverted(key string, after int64, present []store.Message) {
	for _, m := range l.messages(key, after) {
		kept := slices.ContainsFunc(present, func(other store.Message) bool { return other.Turn == m.Turn })
		if m.Turn != "" && m.Status != "" && !kept && !m.Reverted && !provisional(m.Turn) && ofOwnThread(l.o.Chat, m) {
			m.Reverted = true
			l.ok(l.tx.Replace(key, m))
		}
	}
}
