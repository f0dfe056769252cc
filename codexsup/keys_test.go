package codexsup_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

func TestACommandOrASideQuestionRunsOnceForItsKey(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.ordinary("plain")
	old := codexsup.Input{Text: "before", IdempotencyKey: "old"}
	reset, aside := codexsup.Input{Text: "/new", IdempotencyKey: "reset"}, codexsup.Input{Text: "aside", IdempotencyKey: "aside"}
	f.ends(f.send(key, old))
	emptied := f.ends(f.send(key, reset))
	f.say(key, "after")
	answer := f.ends(expect.Must(f.sup().Ask(f.ctx, key, aside))(t))
	asked := f.home.Model.Count()

	f.restart()
	same(t, "the command's reply", f.ends(f.send(key, reset)), emptied)
	same(t, "the side answer", f.ends(expect.Must(f.sup().Ask(f.ctx, key, aside))(t)), answer)
	f.refused(expect.ErrOf(f.try(key, old)), codexsup.ErrUncertain)
	sameList(t, "the prompts", f.said(key, "user"), "after")
	same(t, "the model's requests", f.home.Model.Count(), asked)

	for _, in := range []codexsup.Input{{Text: "other", IdempotencyKey: "reset"}, {Text: "/codex detach", IdempotencyKey: "aside"}} {
		f.refused(expect.ErrOf(f.try(key, in)), codexsup.ErrInvalidArgument)
	}
}

func TestAKeyThatTheThreadHasIsSpentThoughTheStoreWasRestored(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key, in := f.chat("one"), codexsup.Input{Text: "two", IdempotencyKey: "k"}
	f.restart()
	backup := filepath.Join(t.TempDir(), "state")
	f.ok(os.CopyFS(backup, os.DirFS(f.opts.StateDir)))
	f.ends(f.send(key, in))
	f.restart()

	f.opts.StateDir = backup
	same(t, "the reply", f.ends(f.send(key, in)).Text, codextest.Echo("two"))
	same(t, "the model's requests", f.home.Model.Count(), 2)
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "one", "two")
}

func TestAMessageThatCannotBeLookedForIsUncertainAndNotSentAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	server := f.home.Listen(t, appserver.WebSocket)
	f.opts.Settings.AppServer = codexsup.AppServer{Transport: appserver.WebSocket, URL: server.URL, AuthToken: server.AuthToken}
	key, in := f.chat("one"), codexsup.Input{Text: "maybe", IdempotencyKey: "k"}
	f.restart()
	// This is what a host leaves when it dies as the message goes out.
	db := expect.Must(sqlite.Open(f.ctx, f.opts.StateDir))(t)
	f.ok(db.Update(f.ctx, func(tx store.Tx) error {
		chat, err := tx.Chat(key)
		chat.Flight = "k"
		_, appended := tx.Append(key, store.Message{Role: "user", Text: in.Text, Send: "k", Delivery: model.InFlight})
		return errors.Join(err, appended, tx.PutChat(chat))
	}))
	f.ok(db.Close())

	f.refused(expect.ErrOf(f.try(key, in)), codexsup.ErrUncertain)
	same(t, "the delivery", f.message(key, "maybe").Delivery, model.Uncertain)
	same(t, "the model's requests", f.home.Model.Count(), 1)
	f.say(key, "the Chat goes on")
}
