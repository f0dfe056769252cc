package sqlite_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

func onDisk(t *testing.T, dir, text string) bool {
	path := filepath.Join(dir, "chats.db")
	return bytes.Contains(read(t, path), []byte(text)) || bytes.Contains(read(t, path+"-wal"), []byte(text))
}

// Chats that grow side by side share pages, which SQLite splits and merges.
func TestRemovedTextLeavesTheDisk(t *testing.T) {
	const chats = 20
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	s := open(t, dir)
	secret := func(chat int) string { return fmt.Sprintf("<secret %d>", chat) }
	text := func(chat int) string { return strings.Repeat(secret(chat), 1+random.IntN(1<<random.IntN(10))) }
	ok(t, s.Update(t.Context(), func(tx store.Tx) error {
		for range 2000 {
			chat := random.IntN(chats)
			key := fmt.Sprint(chat)
			ok(t, tx.PutChat(store.Chat{Chat: model.Chat{Key: key}, Details: store.Details{Title: text(chat)}}))
			ok(t, tx.PutNote(store.Note{Key: key, ID: fmt.Sprint(random.IntN(9)), Value: []byte(text(chat))}))
			id, err := tx.Append(key, store.Message{Text: text(chat)})
			ok(t, errors.Join(err, tx.Replace(key, store.Message{ID: id, Text: text(chat)})))
		}
		return nil
	}))
	for chat := range chats {
		if !onDisk(t, dir, secret(chat)) {
			t.Fatalf("the text of Chat %d was never there", chat)
		}
		ok(t, s.Update(t.Context(), func(tx store.Tx) error { return tx.RemoveChat(fmt.Sprint(chat)) }))
		ok(t, s.Check(t.Context()))
		if onDisk(t, dir, secret(chat)) {
			t.Errorf("the text of Chat %d is still there", chat)
		}
	}
}

func TestTextThatWasStillBeingReadLeavesWithTheNextCommit(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	ok(t, s.Update(t.Context(), increment("a secret")))
	ok(t, s.View(t.Context(), func(r store.Reader) error {
		_, err := r.Chats()
		return errors.Join(err, s.Update(t.Context(), func(tx store.Tx) error { return tx.RemoveChat("counter") }))
	}))
	ok(t, s.Update(t.Context(), increment("x")))
	if onDisk(t, dir, "a secret") {
		t.Error("the text is still there")
	}
}
