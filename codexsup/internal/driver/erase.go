package driver

import (
	"context"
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
	for _, thread := range waiting {
		if err := s.cleanUp(model.Request{Verb: model.Erase, Route: thread.Value.Route, Thread: thread.Value.Thread}); err != nil {
			s.Life.Log.Debug("a deleted Chat's thread is kept for now", "thread", thread.Value.Thread, "error", err)
		}
	}
	return err
}
