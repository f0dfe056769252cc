package storetest

import (
	"errors"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

func copyReplacesEverything(s suite) {
	source := suite{s.T, s.open(s.T), nil}
	defer func() { s.ok(source.store.Close()) }()
	place := model.Place{Host: "here", Thread: "kept"}
	var first, second store.Message
	source.update(func(tx store.Tx) {
		s.ok(errors.Join(tx.PutChat(chat("a")), tx.MarkMade(place), tx.PutNote(note("", "token", "1")), tx.PutNote(note("a", "image", "1"))))
		s.ok(tx.RemoveMessage("a", s.add(tx, "a", store.Message{}).ID))
		first, second = s.add(tx, "a", store.Message{Text: "one", Send: "key"}), s.add(tx, "a", store.Message{Text: "two"})
	})
	s.update(func(tx store.Tx) {
		s.ok(errors.Join(tx.PutChat(chat("b")), tx.MarkMade(model.Place{Thread: "lost"}), tx.PutNote(note("", "home", "1"))))
	})

	refusal := errors.New("refused")
	s.is(store.Copy(s.Context(), s.store, source.store, func(store.Reader) error { return refusal }), refusal)
	s.view(func(r store.Reader) { expectAll(s, chat("b"))(r.Chats()) })

	s.ok(store.Copy(s.Context(), s.store, source.store, nil))
	s.update(func(tx store.Tx) {
		expectAll(s, chat("a"))(tx.Chats())
		expectAll(s, place)(tx.AllMade())
		expectAll(s, "image", "token")(tx.Kinds())
		expectAll(s, note("", "token", "1"))(tx.AllNotes("token"))
		expectAll(s, note("a", "image", "1"))(tx.AllNotes("image"))
		expectAll(s, first, second, s.add(tx, "a", store.Message{}))(tx.Messages("a", 0))
	})
}
