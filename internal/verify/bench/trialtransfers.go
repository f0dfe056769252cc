package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// timeFullChats carries a thread on in full, and hands the fork back to Codex.
func (t *trial) timeFullChats(ctx context.Context) error {
	s := t.ours()
	if s.adoptFull == nil {
		return nil
	}
	return t.upTo((t.repeat+1)/2, func(i int) error {
		var key string
		err := t.timeRested(ctx, fullContinue, func(ctx context.Context) (err error) {
			key, err = s.adoptFull(ctx, t.source(i).ID)
			return expect(err, key != "", "there is no Chat")
		})
		if err != nil {
			return err
		}
		if err := t.say(ctx, key, "Carry on in full.", fullFirstTurn); err != nil {
			return err
		}
		return t.timeRested(ctx, closing, func(ctx context.Context) error {
			handoff, err := s.closeChat(ctx, key)
			return expect(err, strings.Contains(handoff, "codex resume "), "no thread was handed back")
		})
	})
}

// timeTransfers makes two threads from each source: one through a file, and one by a rescue.
func (t *trial) timeTransfers(ctx context.Context) error {
	s := t.ours()
	if s.export == nil {
		return nil
	}
	return t.upTo((t.repeat+1)/2, func(i int) error {
		var (
			source            = t.source(i)
			file              []byte
			imported, rescued string
		)
		for _, call := range []struct {
			feature feature
			do      func(context.Context) error
		}{
			{exporting, func(ctx context.Context) (err error) { file, err = s.export(ctx, source.ID); return err }},
			{importing, func(ctx context.Context) (err error) { imported, err = s.importFile(ctx, file, t.scratch); return err }},
			{rescuing, func(ctx context.Context) (err error) { rescued, err = s.rescue(ctx, source.ID); return err }},
		} {
			if err := t.timeRested(ctx, call.feature, call.do); err != nil {
				return err
			}
		}
		return expect(t.checkCopies(ctx, source, imported, rescued), imported != rescued, "the import and the rescue gave one thread")
	})
}

func (t *trial) checkCopies(ctx context.Context, source codextest.Thread, copies ...string) error {
	for _, id := range copies {
		_, err := timed(ctx, func(ctx context.Context) error { return t.ours().readLastPrompt(ctx, id, source) })
		if err := expect(err, id != source.ID, "there is no new thread"); err != nil {
			return fmt.Errorf("the copy of %s: %w", source.ID, err)
		}
	}
	return nil
}

func (t *trial) timeRename(ctx context.Context) error {
	s := t.ours()
	if s.rename == nil {
		return nil
	}
	return t.upTo(t.repeat, func(i int) error {
		id, name := t.newest(i).ID, fmt.Sprint("Renamed ", i)
		if err := t.timeRested(ctx, renaming, func(ctx context.Context) error { return s.rename(ctx, id, name) }); err != nil {
			return err
		}
		titles, err := catalog.Titles(t.home.Dir)
		return expect(err, titles[id] == name, "Codex has the name %q, not %q", titles[id], name)
	})
}
