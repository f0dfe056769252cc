package storetest

import (
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

func feedNamesWhatChanged(s suite) {
	var position int64
	step := func(change func(store.Tx) error, want ...string) {
		s.Helper()
		s.ok(s.store.Update(s.Context(), change))
		s.view(func(r store.Reader) {
			expectAll(s, want...)(r.Changes(position))
			now, err := r.Position()
			expect(s, len(want) > 0)(now > position, err)
			position = now
		})
	}
	var m store.Message
	add := func(tx store.Tx) error { m = s.add(tx, "a", m); return nil }
	step(func(tx store.Tx) error {
		return errors.Join(tx.PutChat(chat("a")), tx.PutChat(chat("b")), tx.PutChat(chat("a")))
	}, "b", "a")
	step(add, "a")
	step(func(tx store.Tx) error { return tx.Replace("a", m) }, "a")
	step(func(tx store.Tx) error { return tx.RemoveMessage("a", m.ID) }, "a")
	step(add, "a")
	step(func(tx store.Tx) error { return tx.RemoveMessages("a") }, "a")
	step(func(tx store.Tx) error { return tx.PutNote(note("b", "kind", "1")) }, "b")
	step(func(tx store.Tx) error { return tx.RemoveNote("b", "kind", "1") }, "b")
	step(func(tx store.Tx) error { return tx.PutNote(note("", "kind", "1")) }, "")
	step(func(tx store.Tx) error { return tx.RemoveNotes("", "kind") }, "")
	step(func(tx store.Tx) error { return tx.RemoveChat("b") }, "b")
	step(func(tx store.Tx) error {
		return errors.Join(tx.RemoveChat("b"), tx.RemoveMessages("a"), tx.RemoveMessage("a", m.ID),
			tx.RemoveNote("a", "kind", "1"), tx.RemoveNotes("a", "kind"), tx.MarkMade(model.Place{Thread: "t"}))
	})
	s.view(func(r store.Reader) { expectAll(s, "a", "", "b")(r.Changes(0)) })
}

func watchersWake(s suite) {
	_, release, err := s.store.NewOwner()
	s.ok(err)
	defer release()
	for _, event := range []func(){release, func() { s.update(func(tx store.Tx) { s.ok(tx.PutChat(chat("a"))) }) }} {
		first, err := s.store.Watch(s.Context())
		s.ok(err)
		second, err := s.store.Watch(s.Context())
		s.ok(err)
		event()
		for _, woken := range []<-chan struct{}{first, second} {
			select {
			case <-woken:
			case <-time.After(time.Minute):
				s.Fatal("a watcher was not woken")
			}
		}
	}
}
