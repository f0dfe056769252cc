package controlui

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
)

// sessions keeps the secrets of the browsers that are signed in.
type sessions interface {
	begin(ctx context.Context) (secret string, err error)
	lasts(ctx context.Context, secret string) bool
	// end is nil for a secret that is not known.
	end(ctx context.Context, secret string) error
	// cookieName differs between servers on one host's ports, which share their cookies.
	cookieName() string
}

func (p passes) begin(context.Context) (string, error)       { return p.issue(sessionPass) }
func (p passes) lasts(_ context.Context, secret string) bool { return p.valid(sessionPass, secret) }
func (p passes) cookieName() string                          { return "codexsup-" + digest(string(p))[:8] }

func (p passes) end(_ context.Context, secret string) error {
	if err := os.Remove(p.path(sessionPass, secret)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// storedSessions are known to every server of one store. As in [passes], only
// a secret's hash is kept.
type storedSessions struct{ store.Store }

// sessionExpiries are in Unix seconds.
var sessionExpiries = store.Notes[int64]{Kind: "signin"}

func (storedSessions) cookieName() string { return "codexsup-shared" }

func (s storedSessions) begin(ctx context.Context) (string, error) {
	secret, now := rand.Text(), time.Now()
	return secret, s.Update(ctx, func(tx store.Tx) error {
		kept, err := sessionExpiries.List(tx, "")
		for _, session := range kept {
			if err == nil && session.Value < now.Unix() {
				err = sessionExpiries.Remove(tx, "", session.ID)
			}
		}
		if err != nil {
			return err
		}
		return sessionExpiries.Put(tx, "", digest(secret), now.Add(sessionPass.life).Unix())
	})
}

func (s storedSessions) lasts(ctx context.Context, secret string) bool {
	var expiry int64
	err := s.View(ctx, func(r store.Reader) (err error) {
		expiry, _, err = sessionExpiries.Get(r, "", digest(secret))
		return err
	})
	return err == nil && time.Now().Unix() < expiry
}

func (s storedSessions) end(ctx context.Context, secret string) error {
	return s.Update(ctx, func(tx store.Tx) error { return sessionExpiries.Remove(tx, "", digest(secret)) })
}
