package driver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Erase deletes the threads that deleted Chats have left in their agents' homes.
// Codex keeps one for as long as a fork refers to it, so the newest go first, and
// what is refused waits for the next call.
func (s *Driver) Erase(ctx context.Context) error {
	var waiting []store.Noted[model.Binding]
	err := s.Store.Read(ctx, func(r store.Reader) (err error) {
		waiting, err = condemned.List(r, "")
		return err
	})
	slices.SortFunc(waiting, func(a, b store.Noted[model.Binding]) int { return strings.Compare(b.Value.Thread, a.Value.Thread) })
	if err == nil && len(waiting) > 0 {
		err = s.noteUnscrubbed(ctx, waiting)
	}
	if err != nil {
		return err
	}
	for _, thread := range waiting {
		if err := s.cleanUp(model.Request{Verb: model.Erase, Route: thread.Value.Route, Thread: thread.Value.Thread}); err != nil {
			s.Life.Log.Debug("a deleted Chat's thread is kept for now", "thread", thread.Value.Thread, "error", err)
		}
	}
	return s.scrub(ctx)
}

// unscrubbed has the routes of the homes whose databases and search index may
// still hold the text of an erased thread.
var unscrubbed = store.Notes[model.Route]{Kind: "unscrubbed"}

func (s *Driver) noteUnscrubbed(ctx context.Context, threads []store.Noted[model.Binding]) error {
	return s.Store.Write(ctx, func(tx store.Tx) (err error) {
		for _, thread := range threads {
			err = cmp.Or(err, unscrubbed.Put(tx, "", thread.Value.Route.Host, thread.Value.Route))
		}
		return err
	})
}

// scrub leaves a home that it cannot finish to the next call.
func (s *Driver) scrub(ctx context.Context) error {
	var routes []store.Noted[model.Route]
	err := s.Store.Read(ctx, func(r store.Reader) (err error) {
		routes, err = unscrubbed.List(r, "")
		return err
	})
	for _, route := range routes {
		h, failed := s.Homes.Current().Home(route.Value)
		if failed != nil {
			continue // It may be another machine's.
		}
		if failed = errors.Join(h.Scrub(ctx), s.Erased(ctx, h)); failed != nil {
			s.Life.Log.Warn("a deleted Chat's text may stay in its agent's home until the next deletion or pruning", "error", failed)
			continue
		}
		err = cmp.Or(err, s.Store.Write(ctx, func(tx store.Tx) error { return unscrubbed.Remove(tx, "", route.ID) }))
	}
	return err
}
