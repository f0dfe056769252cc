package storetest

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

func failedUpdateChangesNothing(s suite) {
	place := model.Place{Host: "here", Thread: "t"}
	var kept store.Message
	s.update(func(tx store.Tx) {
		s.ok(tx.PutChat(chat("a")))
		kept = s.add(tx, "a", store.Message{Text: "kept"})
	})
	scribble := func(tx store.Tx) {
		s.ok(tx.Replace("a", store.Message{ID: kept.ID, Text: "lost"}))
		s.add(tx, "a", store.Message{})
		s.ok(tx.RemoveChat("a"))
		s.ok(tx.PutChat(chat("b")))
		s.ok(tx.PutNote(store.Note{Kind: "lost"}))
		s.ok(tx.PutHold(place, model.Claim{Owner: "owner"}))
		s.ok(tx.MarkMade(place))
	}
	refusal := errors.New("refused")
	s.is(s.store.Update(s.Context(), func(tx store.Tx) error { scribble(tx); return refusal }), refusal)
	s.is(s.store.View(s.Context(), func(store.Reader) error { return refusal }), refusal)
	func() {
		defer func() { expect[any](s, refusal)(recover(), nil) }()
		s.update(func(tx store.Tx) { scribble(tx); panic(refusal) })
	}()
	s.update(func(tx store.Tx) {
		expectAll(s, chat("a"))(tx.Chats())
		expectAll(s, kept)(tx.Messages("a", 0))
		expect(s, model.Claim{})(tx.Hold(place))
		expect(s, false)(tx.Made(place))
		expectAll[store.Note](s)(tx.AllNotes("lost"))
		expectAll(s, "a")(tx.Changes(0))
	})
}

func updatesAreSerialized(s suite) {
	const writers, rounds = 8, 10
	s.update(func(tx store.Tx) { s.ok(tx.PutChat(chat("a"))) })
	increment := func(tx store.Tx) error {
		c, err := tx.Chat("a")
		c.UpdatedAt++
		return errors.Join(err, tx.PutChat(c), errOf(tx.Append("a", store.Message{Text: "x"})))
	}
	inStep := func(r store.Reader) error {
		c, chatErr := r.Chat("a")
		size, sizeErr := r.Size("a")
		if c.UpdatedAt != size {
			s.Errorf("a View saw %d increments and %d messages", c.UpdatedAt, size)
		}
		return errors.Join(chatErr, sizeErr)
	}
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for range rounds {
				if err := errors.Join(s.store.Update(s.Context(), increment), s.store.View(s.Context(), inStep)); err != nil {
					s.Error(err)
				}
			}
		})
	}
	group.Wait()
	want := chat("a")
	want.UpdatedAt = writers * rounds
	s.view(func(r store.Reader) { expect(s, want)(r.Chat("a")) })
}

func viewIsOneSnapshot(s suite) {
	s.view(func(r store.Reader) {
		expectAll[store.Chat](s)(r.Chats())
		s.update(func(tx store.Tx) { s.ok(tx.PutChat(chat("a"))) })
		expectAll[store.Chat](s)(r.Chats())
	})
	s.view(func(r store.Reader) { expectAll(s, chat("a"))(r.Chats()) })
}

func viewDoesNotWait(s suite) {
	s.update(func(tx store.Tx) {
		s.ok(tx.PutChat(chat("a")))
		s.view(func(r store.Reader) { expectAll[store.Chat](s)(r.Chats()) })
	})
}

func waitEndsWithContext(s suite) {
	ctx, cancel := context.WithTimeout(s.Context(), 20*time.Millisecond)
	defer cancel()
	ran := errors.New("the function ran")
	s.update(func(store.Tx) {
		s.is(s.store.Update(ctx, func(store.Tx) error { return ran }), context.DeadlineExceeded)
	})
	s.is(s.store.Update(ctx, func(store.Tx) error { return ran }), context.DeadlineExceeded)
	s.is(s.store.View(ctx, func(store.Reader) error { return ran }), context.DeadlineExceeded)
}

func ownerLivesUntilReleased(s suite) {
	alive := func(owner string, want bool) {
		s.Helper()
		expect(s, want)(s.store.Alive(owner), nil)
	}
	first, releaseFirst, err := s.store.NewOwner()
	s.ok(err)
	s.update(func(store.Tx) { alive(first, true) })
	s.view(func(store.Reader) { alive(first, true) })
	releaseFirst()

	second, releaseSecond, err := s.store.NewOwner()
	s.ok(err)
	defer releaseSecond()
	releaseFirst()
	alive(first, false)
	alive(second, true)
	alive("", false)
}
