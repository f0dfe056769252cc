package storetest

import (
	"bytes"

	"github.com/codexsup/go-sdk/codexsup/store"
)

func note(key, kind, id string) store.Note {
	return store.Note{Key: key, Kind: kind, ID: id, Value: []byte(key + kind + id)}
}

func notesKeepOrderAndChat(s suite) {
	z, y, other, wide, image := note("a", "queue", "z"), note("a", "queue", "y"), note("b", "queue", "z"), note("", "queue", "z"), note("a", "image", "z")
	s.update(func(tx store.Tx) {
		s.is(tx.PutNote(z), store.ErrNotFound)
		s.ok(tx.PutChat(chat("a")))
		s.ok(tx.PutChat(chat("b")))
		for _, n := range []store.Note{z, other, y, wide, image} {
			s.ok(tx.PutNote(n))
		}
	})
	s.update(func(tx store.Tx) {
		z.Value = []byte("again")
		s.ok(tx.PutNote(z))
		s.ok(tx.PutChat(chat("a")))
		expect(s, z.Value)(tx.Note("a", "queue", "z"))
		expectAll(s, z, y)(tx.Notes("a", "queue"))
		expectAll(s, wide)(tx.Notes("", "queue"))
		expectAll(s, z, other, y, wide)(tx.AllNotes("queue"))

		s.ok(tx.RemoveNote("a", "queue", "z"))
		s.ok(tx.RemoveNote("a", "queue", "z"))
		s.is(errOf(tx.Note("a", "queue", "z")), store.ErrNotFound)
		s.ok(tx.PutNote(z))
		s.ok(tx.RemoveMessages("a"))
		expectAll(s, y, z)(tx.Notes("a", "queue"))

		s.ok(tx.RemoveNotes("a", "queue"))
		expectAll(s, other, wide)(tx.AllNotes("queue"))
		expectAll(s, image)(tx.AllNotes("image"))

		s.ok(tx.RemoveChat("a"))
		s.ok(tx.RemoveChat(""))
		expectAll[store.Note](s)(tx.AllNotes("image"))
		expectAll(s, other, wide)(tx.AllNotes("queue"))
	})
}

func noteHoldsAnyBytes(s suite) {
	for _, value := range [][]byte{nil, []byte("\x00\xff"), bytes.Repeat([]byte("\x89PNG\x00"), 4<<20)} {
		given := bytes.Clone(value)
		s.update(func(tx store.Tx) { s.ok(tx.PutNote(store.Note{Kind: "image", Value: given})) })
		clear(given)
		s.view(func(r store.Reader) {
			got, err := r.Note("", "image", "")
			expect(s, true)(bytes.Equal(got, value), err)
		})
	}
}

func typedNotesComeBack(s suite) {
	type request struct{ Choices []string }
	requests, want := store.Notes[request]{Kind: "request"}, request{Choices: []string{"yes", "no"}}
	s.update(func(tx store.Tx) {
		s.ok(tx.PutChat(chat("a")))
		s.ok(requests.Put(tx, "a", "1", want))
		got, found, err := requests.Get(tx, "a", "1")
		expect(s, want)(got, err)
		expect(s, true)(found, nil)
		listed := store.Noted[request]{Key: "a", ID: "1", Value: want}
		expectAll(s, listed)(requests.List(tx, "a"))
		expectAll(s, listed)(requests.All(tx))

		s.ok(requests.Remove(tx, "a", "1"))
		_, found, err = requests.Get(tx, "a", "1")
		expect(s, false)(found, err)

		s.ok(tx.PutNote(note("a", "request", "not JSON")))
		s.is(errOf(requests.All(tx)), store.ErrDamaged)
		s.ok(requests.Clear(tx, "a"))
		expectAll[store.Noted[request]](s)(requests.All(tx))
	})
}
