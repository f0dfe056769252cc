package chats

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

const (
	// keptKeys is how many commands and side questions a Chat remembers the keys of.
	keptKeys = 256
	// maxKeptReply bounds the reply that a repeat of one gets, in bytes.
	maxKeptReply = 64 << 10
)

// once runs a command or a side question, unless its caller's key has had its
// turn. The key is stored first, so a crash in between runs nothing twice.
func (s *Service) once(ctx context.Context, key string, in api.Input, keyed bool, run func() (api.Turn, error)) (api.Turn, error) {
	if !keyed {
		return run()
	}
	send, spent := in.IdempotencyKey, records.SpentKey{Digest: records.DigestOf(in.Text, in.Images)}
	fresh, err := s.spend(ctx, key, send, spent)
	if err != nil {
		return nil, err
	} else if !fresh {
		return s.attachTo(ctx, key, send, true)
	}
	turn, err := run()
	if err != nil {
		if !errors.Is(err, api.ErrUncertain) {
			s.noteKey(key, func(tx store.Tx) error { return records.Keys.Remove(tx, key, send) })
		}
		return nil, err
	}
	keep := func() {
		for event, err := range turn.Events(s.Life.Alive) {
			if err == nil && event.Type == api.EventDone {
				event.Text, spent.Done = textx.Clip(event.Text, maxKeptReply, "…"), &event
				s.noteKey(key, func(tx store.Tx) error { return records.Keys.Put(tx, key, send, spent) })
			}
		}
	}
	if s.Turns.FindRunning(key, send) == nil {
		keep()
	} else {
		s.Life.Spawn(keep)
	}
	return turn, nil
}

// spend reports whether the key was new.
func (s *Service) spend(ctx context.Context, key, send string, spent records.SpentKey) (fresh bool, err error) {
	err = s.Store.Write(ctx, func(tx store.Tx) error {
		if _, err := records.ChatIn(tx, key); err != nil {
			return err
		}
		earlier, found, err := records.Spent(tx, key, send)
		switch _, missing := tx.MessageBySend(key, send); {
		case err != nil:
			return err
		case missing == nil, found && earlier.Digest != spent.Digest:
			return explain.Refusal(model.KeyReused, send)
		case found:
			return nil
		}
		kept, err := tx.Notes(key, records.Keys.Kind)
		if fresh = true; len(kept) >= keptKeys {
			err = records.Keys.Remove(tx, key, kept[0].ID)
		}
		return errors.Join(err, records.Keys.Put(tx, key, send, spent))
	})
	return fresh, err
}

// noteKey may fail, as after a command that closed the Chat. A repeat of the key
// is then told that its end is not known.
func (s *Service) noteKey(key string, change func(store.Tx) error) {
	if err := s.Store.Update(s.Life.Alive, change); err != nil {
		s.Life.Log.Debug("the end of a command was not stored", "chat", key, "error", err)
	}
}
