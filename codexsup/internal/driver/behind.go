package driver

import (
	"cmp"
	"context"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
)

// NoteBehind counts the turns that a started branch's source has gained. Unless
// it is to be thorough, it asks Codex only if the source's rollout has changed.
// A source that cannot be read keeps its last count.
func (s *Driver) NoteBehind(ctx context.Context, chat *store.Chat, thorough bool) {
	origin := chat.Origin
	if chat.State != model.Ready || chat.Source == "" || chat.Source == chat.Thread || chat.Parent != "" || !thorough && unchanged(origin) {
		return
	}
	err := s.countBehind(ctx, *chat, &origin)
	if err == nil && origin != chat.Origin {
		chat.Origin = origin
		err = s.Store.Update(ctx, func(tx store.Tx) error {
			now, err := tx.Chat(chat.Key)
			// The key may be another Chat's by now.
			if now.Origin = origin; err != nil || now.Thread != chat.Thread {
				return err
			}
			return tx.PutChat(now)
		})
	}
	if err != nil {
		s.Life.Log.Debug("the source's newer turns were not counted", "chat", chat.Key, "error", err)
	}
}

func (s *Driver) countBehind(ctx context.Context, chat store.Chat, origin *store.Origin) error {
	h, err := s.Homes.Current().Home(chat.Route)
	if err != nil {
		return err
	}
	if origin.Path != "" && stampOf(origin.Path) == "" && h.Dir != "" {
		return nil // it is archived or gone, and gains nothing
	}
	lease, err := h.Read(ctx)
	if err != nil {
		return err
	}
	defer lease.Release()
	source, err := h.ReadUnarchived(ctx, lease.Conn, chat.Source)
	if err != nil || source.Path == origin.Path && unchanged(*origin) {
		return err
	}
	origin.Path, origin.Stamp, origin.Behind = source.Path, stampOf(source.Path), 0
	mirrored, err := s.mirroredTurns(ctx, chat)
	for turn, failure := range homes.PageTurns(ctx, lease.Conn, appserver.TurnsParams{ThreadID: chat.Source, Limit: 10, ItemsView: homes.BareView}) {
		if err = cmp.Or(err, failure); err != nil || mirrored[turn.ID] {
			break
		}
		origin.Behind++
	}
	return err
}

// mirroredTurns has all of them, since the newest may have been reverted.
func (s *Driver) mirroredTurns(ctx context.Context, chat store.Chat) (map[string]bool, error) {
	known := map[string]bool{chat.Origin.Turn: true}
	return known, s.Store.View(ctx, func(r store.Reader) error {
		messages, err := r.Page(chat.Key, store.Range{Limit: mirror.MaxMessages})
		for _, m := range messages {
			known[m.Turn] = known[m.Turn] || m.Imported
		}
		return err
	})
}
