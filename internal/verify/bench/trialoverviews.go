package main

import (
	"context"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// timeSearch looks for the words of one title, and leaves search on for the later steps.
func (t *trial) timeSearch(ctx context.Context) error {
	s, old := t.ours(), t.titled()
	if s.search == nil {
		return nil
	}
	// In their own order the words would be found without the index.
	words := strings.Fields(old.Name)
	slices.Reverse(words)
	search := func(ctx context.Context) error {
		found, err := s.search(ctx, strings.Join(words, " "))
		return expect(err, strings.Contains(found, codexsup.ShortID(old.ID)), "%q does not find its thread", old.Name)
	}
	if err := t.time(ctx, s, firstSearch, search); err != nil {
		return err
	}
	err := t.upTo(t.quickRepeat(), func(int) error { return t.time(ctx, s, searching, search) })
	if err != nil || s.server == 0 {
		return err
	}
	t.goIdle(ctx)
	return t.eachServer(func(s *side) { t.record(s, searchedOwn, s.server.itself().resident()) })
}

// timeOverviews runs the one turn of the home that counts its tokens. Status must show its reply.
func (t *trial) timeOverviews(ctx context.Context) error {
	const text, tokens = "Count this turn", 700
	s := t.ours()
	if s.status == nil || len(s.chats) == 0 {
		return nil
	}
	t.home.Model.Enqueue(codextest.Say(codextest.Echo(text)).WithUsage(tokens, 0, 1))
	if err := t.say(ctx, s.chats[0], text, "warming up"); err != nil {
		return err
	}
	return t.upTo(t.repeat, func(int) error {
		err := t.time(ctx, s, overview, func(ctx context.Context) error {
			shown, err := s.status(ctx, text)
			return expect(err, strings.Contains(shown, text), "the overview lacks the last turn")
		})
		if err != nil {
			return err
		}
		return t.time(ctx, s, counting, func(ctx context.Context) error {
			counted, err := s.usage(ctx)
			return expect(err, counted == tokens, "%d tokens were counted, not %d", counted, tokens)
		})
	})
}
