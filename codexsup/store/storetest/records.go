package storetest

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// samples is how many records everyFieldComesBack tries.
const samples = 7

func everyFieldComesBack(s suite) {
	for nth, text := range [samples]string{
		"00", "nul\x00inside", "nul\x00elsewhere", "bad \xff\xc3 bytes", "\ufeff日本語 🙂\r\n", `'"; DROP TABLE chats; --`,
		strings.Repeat("long ", 20_000),
	} {
		valid := strings.ToValidUTF8(text, "?")
		c, m := filled[store.Chat](valid, nth), filled[store.Message](valid, nth)
		c.Key, m.Text = text[:min(len(text), 500)], text
		s.update(func(tx store.Tx) {
			s.ok(tx.PutChat(chat(c.Key)))
			m = s.add(tx, c.Key, m)
			s.ok(tx.PutChat(c))
		})
		s.view(func(r store.Reader) {
			expect(s, c)(r.Chat(c.Key))
			expectAll(s, m)(r.Messages(c.Key, 0))
			expect(s, m)(r.MessageBySend(c.Key, m.Send))
			expect(s, int64(len(m.Text)))(r.Size(c.Key))
		})
	}
}

func missingIsNotFound(s suite) {
	s.update(func(tx store.Tx) {
		s.is(errOf(tx.Chat("a")), store.ErrNotFound)
		s.is(errOf(tx.Append("a", store.Message{})), store.ErrNotFound)
		s.is(errOf(tx.Message("a", 1)), store.ErrNotFound)
		s.is(errOf(tx.MessageBySend("a", "send")), store.ErrNotFound)
		s.is(tx.Replace("a", store.Message{ID: 1}), store.ErrNotFound)
		expectAll[store.Chat](s)(tx.Chats())
		expectAll[store.Message](s)(tx.Messages("a", 0))
		expect(s, int64(0))(tx.Size("a"))
		s.ok(tx.RemoveMessage("a", 1))
		s.ok(tx.RemoveMessages("a"))
		s.ok(tx.RemoveChat("a"))
	})
}

func chatsComeNewestFirst(s suite) {
	a, b, c := chat("a"), chat("b"), chat("c")
	a.UpdatedAt, b.UpdatedAt, c.UpdatedAt = 20, 100, 3
	s.update(func(tx store.Tx) {
		for _, each := range []store.Chat{a, b, c} {
			s.ok(tx.PutChat(each))
		}
		expectAll(s, b, a, c)(tx.Chats())
		c.UpdatedAt = 200
		s.ok(tx.PutChat(c))
		s.ok(tx.RemoveChat("b"))
	})
	s.view(func(r store.Reader) { expectAll(s, c, a)(r.Chats()) })
}

func usersAreFound(s suite) {
	source, bound, intent, both, far := chat("a"), chat("b"), chat("c"), chat("d"), chat("e")
	source.Source, bound.Thread, intent.Intent, both.Source, both.Thread = "t", "t", "t", "t", "t"
	far.Source, far.Route.Host = "t", "there"
	s.update(func(tx store.Tx) {
		users := func(host, thread string) ([]store.Chat, error) {
			chats, err := tx.Users(model.Place{Host: host, Thread: thread})
			slices.SortFunc(chats, func(a, b store.Chat) int { return strings.Compare(a.Key, b.Key) })
			return chats, err
		}
		for _, c := range []store.Chat{source, bound, intent, both, far, chat("f")} {
			s.ok(tx.PutChat(c))
		}
		expectAll(s, source, bound, intent, both)(users("here", "t"))
		expectAll(s, far)(users("there", "t"))
		expectAll[store.Chat](s)(users("here", ""))
		s.ok(tx.PutChat(chat(intent.Key)))
		expectAll(s, source, bound, both)(users("here", "t"))
	})
}

func holdsAndMadeArePerHost(s suite) {
	here, there := model.Place{Host: "here", Thread: "t"}, model.Place{Host: "there", Thread: "t"}
	claim := model.Claim{Owner: "second", Brief: true}
	s.update(func(tx store.Tx) {
		s.ok(tx.PutHold(here, model.Claim{Owner: "first"}))
		s.ok(tx.PutHold(here, claim))
		s.ok(tx.MarkMade(here))
		s.ok(tx.MarkMade(there))
		s.ok(tx.MarkMade(here))
		s.ok(tx.UnmarkMade(there))
		s.ok(tx.UnmarkMade(there))
	})
	s.view(func(r store.Reader) {
		expect(s, claim)(r.Hold(here))
		expect(s, model.Claim{})(r.Hold(there))
		expect(s, true)(r.Made(here))
		expect(s, false)(r.Made(there))
		expectAll(s, here)(r.AllMade())
	})
}

func revisionFollowsTheCatalog(s suite) {
	seen := map[int64]bool{}
	step := func(what string, changes bool, change func(store.Tx) error) {
		s.ok(s.store.Update(s.Context(), change))
		s.view(func(r store.Reader) {
			revision, err := r.Revision()
			s.ok(err)
			if seen[revision] == changes {
				s.Fatalf("%s: the revision is new: %t, want %t", what, !changes, changes)
			}
			seen[revision] = true
		})
	}
	c := chat("a")
	put := func(tx store.Tx) error { return tx.PutChat(c) }
	step("an empty store", true, func(store.Tx) error { return nil })
	step("a new Chat", true, put)
	c.Thread = "t"
	step("a binding", true, put)
	c.Route.Host = "there"
	step("another host", true, put)
	c.Route.Connection = "socket"
	step("another connection", true, put)
	c.Claim.Owner, c.Flight, c.Marker, c.UpdatedAt = "owner", "send", "turn", 1
	step("a turn", false, put)
	step("a message", false, func(tx store.Tx) error { return errOf(tx.Append("a", store.Message{})) })
	step("a hold", false, func(tx store.Tx) error { return tx.PutHold(model.Place{Thread: "t"}, c.Claim) })
	step("a made thread", true, func(tx store.Tx) error { return tx.MarkMade(model.Place{Thread: "t"}) })
	step("an unmarked thread", true, func(tx store.Tx) error { return tx.UnmarkMade(model.Place{Thread: "t"}) })
	step("a removed Chat", true, func(tx store.Tx) error { return tx.RemoveChat("a") })
}

func messagesKeepOrderAndChat(s suite) {
	var one, two, three, other store.Message
	s.update(func(tx store.Tx) {
		s.ok(tx.PutChat(chat("a")))
		s.ok(tx.PutChat(chat("b")))
		one = s.add(tx, "a", store.Message{Text: "één"})
		other = s.add(tx, "b", store.Message{Text: "other", Turn: "x"})
		two = s.add(tx, "a", store.Message{Text: "two", Turn: "y"})
		three = s.add(tx, "a", store.Message{Text: "three", Turn: "x"})
	})
	s.update(func(tx store.Tx) {
		one.Turn, one.Text = "x", "één!"
		s.ok(tx.Replace("a", one))
		expectAll(s, one, two, three)(tx.Messages("a", 0))
		expectAll(s, two, three)(tx.Messages("a", one.ID))
		expectAll(s, one, three)(tx.MessagesOfTurn("a", "x"))
		expect(s, two)(tx.Message("a", two.ID))
		expect(s, int64(14))(tx.Size("a"))

		s.is(errOf(tx.Message("a", other.ID)), store.ErrNotFound)
		s.is(tx.Replace("a", other), store.ErrNotFound)
		s.ok(tx.RemoveMessage("a", other.ID))
		s.ok(tx.RemoveMessage("a", two.ID))
		expectAll(s, one, three)(tx.Messages("a", 0))

		s.ok(tx.RemoveMessages("a"))
		expect(s, chat("a"))(tx.Chat("a"))
		expect(s, int64(0))(tx.Size("a"))
		expectAll(s, other)(tx.Messages("b", 0))

		s.ok(tx.RemoveChat("b"))
		s.ok(tx.PutChat(chat("b")))
		expectAll[store.Message](s)(tx.Messages("b", 0))
	})
}

func idsAreNeverReused(s suite) {
	var last int64
	for range 3 {
		s.update(func(tx store.Tx) {
			s.ok(tx.PutChat(chat("a")))
			id := s.add(tx, "a", store.Message{ID: 1}).ID
			if id <= last {
				s.Fatalf("got the ID %d after %d", id, last)
			}
			last = id
			s.ok(tx.RemoveChat("a"))
		})
	}
}

func sendIsUnique(s suite) {
	s.update(func(tx store.Tx) {
		s.ok(tx.PutChat(chat("a")))
		s.ok(tx.PutChat(chat("b")))
		sent := s.add(tx, "a", store.Message{Send: "key"})
		s.add(tx, "b", store.Message{Send: "key"})
		s.add(tx, "a", store.Message{})
		plain := s.add(tx, "a", store.Message{})
		s.is(errOf(tx.MessageBySend("a", "")), store.ErrNotFound)

		plain.Send = "key"
		if errOf(tx.Append("a", plain)) == nil || tx.Replace("a", plain) == nil {
			s.Fatal("two messages of a Chat have one Send")
		}
		sent.Delivery = model.Undelivered
		s.ok(tx.Replace("a", sent))
		expect(s, sent)(tx.MessageBySend("a", "key"))

		s.ok(tx.RemoveMessage("a", sent.ID))
		again := s.add(tx, "a", sent)
		expect(s, again)(tx.MessageBySend("a", "key"))
	})
}
