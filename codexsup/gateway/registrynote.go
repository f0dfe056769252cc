package gateway

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
)

const (
	noteKind = "gateway"
	// storeTimeout keeps a handshake from waiting long on a database that is away.
	storeTimeout = 10 * time.Second
)

// InStore reports whether a Gateway keeps its tokens and pairings in a store.
func InStore(r store.Reader) (bool, error) {
	notes, err := r.Notes("", noteKind)
	return len(notes) > 0, err
}

// sharedNote is a value that the Gateways on one store have in common. Until
// it is first written, it reads as what the state folder has.
type sharedNote struct {
	store store.Store
	id    string
	local func() ([]byte, error)
}

// unchanged cannot be told more cheaply than by reading.
func (n sharedNote) unchanged() bool { return false }

func (n sharedNote) in(r store.Reader) ([]byte, error) {
	data, err := r.Note("", noteKind, n.id)
	if errors.Is(err, store.ErrNotFound) {
		return n.local()
	}
	return data, err
}

func (n sharedNote) read() (data []byte, adopted func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	err = n.store.View(ctx, func(r store.Reader) (err error) {
		data, err = n.in(r)
		return err
	})
	return data, func() {}, n.failure(err)
}

func (n sharedNote) update(edit func([]byte) ([]byte, error)) error {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	var refusal error
	err := n.store.Update(ctx, func(tx store.Tx) error {
		data, err := n.in(tx)
		if err != nil {
			return err
		}
		if data, refusal = edit(data); refusal != nil {
			return refusal
		}
		return tx.PutNote(store.Note{Kind: noteKind, ID: n.id, Value: data})
	})
	if refusal != nil {
		return refusal
	}
	return n.failure(err)
}

func (n sharedNote) failure(cause error) error {
	if cause == nil {
		return nil
	}
	return errors.Join(codexsup.ErrUnavailable.Errorf("the Gateway's %s in the store cannot be used; check the database", n.id), cause)
}

// shareOwner lets the token that this Gateway generated open the others on its
// store, in place of the one that it had before.
func (g *Gateway) shareOwner() error {
	machine, _ := os.Hostname() // the folder alone then names it
	machine += ":" + g.opts.StateDir
	return g.update(func(r *registry) error {
		if old := r.Owners[machine]; old != g.owner.hash {
			delete(r.Tokens, old)
			delete(r.IssuedAt, old)
			r.Owners[machine] = g.owner.hash
			r.Tokens[g.owner.hash], r.IssuedAt[g.owner.hash] = g.owner.caller.Scopes, time.Now().UnixMilli()
		}
		return nil
	})
}
