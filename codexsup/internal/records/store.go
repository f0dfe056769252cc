package records

import (
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

// Store is the store as long as the Supervisor is open. Its own methods give an *Error.
type Store struct {
	store.Store
	life *life.Life
	feed feed
}

// New does not take over the closing of db.
func New(l *life.Life, db store.Store) *Store { return &Store{Store: db, life: l} }

// Read reads the store, and gives an *Error.
func (c *Store) Read(ctx context.Context, read func(store.Reader) error) error {
	return c.admit(func() error { return c.View(ctx, read) })
}

// Write is Read for a change.
func (c *Store) Write(ctx context.Context, change func(store.Tx) error) error {
	return c.admit(func() error { return c.Update(ctx, change) })
}

// admit keeps the store open while it is used.
func (c *Store) admit(use func() error) error {
	leave, err := c.life.Enter()
	if err != nil {
		return err
	}
	defer leave()
	if err := use(); err != nil {
		return explain.Store(err)
	}
	return nil
}

// ChatIn reads a Chat, and says in a caller's words if there is none.
func ChatIn(r store.Reader, key string) (store.Chat, error) {
	chat, err := r.Chat(key)
	if errors.Is(err, store.ErrNotFound) {
		return chat, explain.Refusal(model.NoChat, textx.Clip(key, 200, "…"))
	}
	return chat, err
}

// Chat is [ChatIn] in a read of its own.
func (c *Store) Chat(ctx context.Context, key string) (chat store.Chat, err error) {
	err = c.Read(ctx, func(r store.Reader) error {
		chat, err = ChatIn(r, key)
		return err
	})
	return chat, err
}

// Amend changes details that neither the lock nor a claim guards, and gives the
// Chat as that leaves it.
func (c *Store) Amend(ctx context.Context, key string, change func(*store.Details)) (chat store.Chat, err error) {
	err = c.Write(ctx, func(tx store.Tx) error {
		if chat, err = ChatIn(tx, key); err != nil {
			return err
		}
		change(&chat.Details)
		chat.UpdatedAt = time.Now().UnixMilli()
		return tx.PutChat(chat)
	})
	return chat, err
}

// Inferred reports whether a description has bad news that the record does not:
// its owner has died, or its thread is gone. That was found after the record was
// read, and a turn that has ended well in between looks just the same.
func Inferred(record store.Chat, described api.Chat) bool {
	return described.State != record.State || described.Last != record.Last
}

// Overtaken reports whether a description must be made again, since it is
// [Inferred] from a record that has changed or gone. It reads the store.
func (c *Store) Overtaken(ctx context.Context, record store.Chat, described api.Chat) bool {
	if !Inferred(record, described) {
		return false
	}
	now, err := c.Chat(ctx, record.Key)
	return errors.Is(err, api.ErrNotFound) || err == nil && now.Chat != record.Chat
}
