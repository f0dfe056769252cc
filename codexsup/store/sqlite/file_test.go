package sqlite_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
	"github.com/codexsup/go-sdk/model"
)

// saved returns the file of a closed store with one long message.
func saved(t *testing.T) (dir, path string) {
	dir = t.TempDir()
	s := open(t, dir)
	ok(t, s.Update(t.Context(), increment(strings.Repeat("x", 50_000))))
	ok(t, s.Close())
	return dir, filepath.Join(dir, "chats.db")
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	ok(t, err)
	return data
}

func alter(t *testing.T, path, sql string) {
	db, err := sqlite3.Open(path)
	ok(t, err)
	ok(t, db.Exec(sql))
	ok(t, db.Close())
}

func TestADamagedFileIsReportedAndLeftAlone(t *testing.T) {
	dir, path := saved(t)
	whole := read(t, path)
	other := filepath.Join(t.TempDir(), "other.db")
	alter(t, other, "CREATE TABLE notes (text)")
	for name, content := range map[string][]byte{
		"empty":           {},
		"text":            []byte("not a database"),
		"garbage":         bytes.Repeat([]byte("garbage!"), 1024),
		"one page":        whole[:4096],
		"a page short":    whole[:len(whole)-4096],
		"a byte short":    whole[:len(whole)-1],
		"another program": read(t, other),
	} {
		t.Run(name, func(t *testing.T) {
			ok(t, os.WriteFile(path, content, 0o600))
			_, err := sqlite.Open(t.Context(), dir)
			is(t, err, store.ErrDamaged)
			if !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), "restore") {
				t.Errorf("the error lacks the path or the next step: %v", err)
			}
			if !bytes.Equal(read(t, path), content) {
				t.Error("the file was changed")
			}
		})
	}
	ok(t, os.WriteFile(path, whole, 0o600))
	holds(t, open(t, dir), 1)
}

func TestTheLogOfADamagedOrMissingFileIsKept(t *testing.T) {
	dir, path := saved(t)
	c := start(t, dir)
	c.expect(t, "write", "written")
	c.kill()
	log := read(t, path+"-wal")
	for _, harm := range []func() error{
		func() error { return os.Truncate(path, 8192) },
		func() error { return os.Truncate(path, 0) },
		func() error { return os.Remove(path) },
	} {
		ok(t, harm())
		before, _ := os.ReadFile(path)
		_, err := sqlite.Open(t.Context(), dir)
		is(t, err, store.ErrDamaged)
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) || !bytes.Equal(read(t, path+"-wal"), log) {
			t.Fatal("the file or its log was changed")
		}
	}
}

func TestCheckFindsDamageThatOpenDoesNotRead(t *testing.T) {
	dir, path := saved(t)
	s := open(t, dir)
	holds(t, s, 1)
	content := read(t, path)
	clear(content[len(content)-3*4096:])
	ok(t, os.WriteFile(path, content, 0o600))
	is(t, s.Check(t.Context()), store.ErrDamaged)
}

func TestANewerFormatIsRefused(t *testing.T) {
	dir, path := saved(t)
	s := open(t, dir)
	alter(t, path, "PRAGMA user_version=1000")
	is(t, s.Update(t.Context(), increment("x")), store.ErrNewer)
	_, err := sqlite.Open(t.Context(), dir)
	is(t, err, store.ErrNewer)
}

func TestOnlyTheOwnerCanReadTheFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes")
	}
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	ok(t, open(t, dir).Close())
	s := open(t, dir)
	ok(t, s.Update(t.Context(), increment("x")))
	_, release, err := s.NewOwner()
	ok(t, err)
	defer release()
	ok(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestAnUpdateThatWritesNothingLeavesTheDiskAlone(t *testing.T) {
	dir, path := saved(t)
	ok(t, open(t, dir).Update(t.Context(), func(tx store.Tx) error {
		_, err := tx.Chats()
		return err
	}))
	if log := read(t, path+"-wal"); len(log) > 0 {
		t.Errorf("the log has %d bytes", len(log))
	}
}

// The fixture was written by the first format, and is never written again.
func TestTheFirstFormatOpensWhole(t *testing.T) {
	chat := store.Chat{
		Chat: model.Chat{
			Key: "agent:main:one", Agent: "main", Locked: true, State: model.Ready,
			Route:  model.Route{Host: "home", Connection: "stdio"},
			Source: "source", Thread: "thread", Intent: "intent", Claim: model.Claim{Owner: "OWNER", Brief: true},
			Flight: "send", Marker: "turn", Refreshed: "policy",
		},
		Details: store.Details{
			Title: "Büro", Cwd: "/project", Parent: "agent:main:zero", Tools: "tools", Model: "model",
			Fast: true, FullAccess: true, CreatedAt: 1, UpdatedAt: 2,
		},
	}
	messages := []store.Message{
		{ID: 1, Role: "assistant", Text: "a\x00\xff", Time: 3, Imported: true},
		{
			ID: 2, Role: "user", Text: "go on", Time: 4, Turn: "turn", Item: "item", Steered: true,
			Send: "send", Delivery: model.Delivered, Status: "failed", Failure: "why",
		},
	}
	place := model.Place{Host: "home", Thread: "thread"}

	dir := t.TempDir()
	ok(t, os.WriteFile(filepath.Join(dir, "chats.db"), read(t, "testdata/format1.db"), 0o600))
	s := open(t, dir)
	ok(t, s.Check(t.Context()))
	ok(t, s.Update(t.Context(), func(tx store.Tx) error {
		users, _ := tx.Users(place)
		log, _ := tx.Messages(chat.Key, 0)
		hold, _ := tx.Hold(place)
		made, _ := tx.Made(place)
		id, err := tx.Append(chat.Key, store.Message{})
		if !reflect.DeepEqual(users, []store.Chat{chat}) || !reflect.DeepEqual(log, messages) || hold != chat.Claim || !made || id != 3 {
			t.Errorf("got %+v, %+v, %+v, %t and the ID %d", users, log, hold, made, id)
		}
		return err
	}))
}
