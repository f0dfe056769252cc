package main

import (
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestRestoreLeavesAStoreThatIsInUseOrWouldLoseSomething(t *testing.T) {
	ctx := t.Context()
	open := func(t *testing.T) store.Store {
		s := expect.Must(sqlite.Open(ctx, t.TempDir()))(t)
		t.Cleanup(func() { expect.OK(t, s.Close()) })
		return s
	}
	putChat := func(t *testing.T, s store.Store, owner string) {
		chat := store.Chat{}
		chat.Key, chat.Claim.Owner = "agent:main:one", owner
		expect.OK(t, s.Update(ctx, func(tx store.Tx) error { return tx.PutChat(chat) }))
	}
	backup := filepath.Join(t.TempDir(), "backup")
	expect.OK(t, sqlite.Backup(ctx, open(t), backup))
	for name, c := range map[string]struct {
		fill               func(*testing.T, store.Store)
		plain, withReplace *codexsup.Error
	}{
		"empty": {fill: func(*testing.T, store.Store) {}},
		"a serve elsewhere": {func(t *testing.T, s store.Store) {
			expect.Must(store.Lead(ctx, s, serveRole, func(error) {}))(t)
		}, codexsup.ErrIneligible, codexsup.ErrIneligible},
		"pairings": {func(t *testing.T, s store.Store) {
			g := expect.Must(gateway.Open(gateway.Options{StateDir: t.TempDir(), Store: s}))(t)
			expect.Must(g.NodeToken(ctx))(t)
			expect.OK(t, g.Close())
		}, codexsup.ErrConfirmationRequired, nil},
		"an idle Chat": {func(t *testing.T, s store.Store) { putChat(t, s, "") }, codexsup.ErrConfirmationRequired, nil},
		"a Chat in use": {func(t *testing.T, s store.Store) {
			owner, release, err := s.NewOwner()
			expect.OK(t, err)
			t.Cleanup(release)
			putChat(t, s, owner)
		}, codexsup.ErrConfirmationRequired, codexsup.ErrChatBusy},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			c.fill(t, s)
			for i, want := range []*codexsup.Error{c.plain, c.withReplace} {
				if err := (&restoreCommand{File: backup, Replace: i == 1}).fill(ctx, s); want == nil {
					expect.OK(t, err)
				} else {
					expect.Refused(t, err, want)
				}
			}
		})
	}
}
