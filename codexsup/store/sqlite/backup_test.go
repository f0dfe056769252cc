package sqlite_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

func TestABackupOfAStoreInUseRestoresWhatWasCommitted(t *testing.T) {
	dir, file := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	c := start(t, dir)
	c.expect(t, "write", "written")
	c.expect(t, "write", "written")
	c.expect(t, "stall", "stalled")
	s := open(t, dir)
	ok(t, sqlite.Backup(t.Context(), s, file))
	is(t, sqlite.Backup(t.Context(), s, file), fs.ErrExist)
	if beside, err := os.ReadDir(filepath.Dir(file)); len(beside) != 1 {
		t.Errorf("the backup's folder has %v (%v)", beside, err)
	}
	for _, source := range []string{file, filepath.Join(dir, "chats.db")} {
		restored := open(t, t.TempDir())
		ok(t, sqlite.Restore(t.Context(), restored, source, nil))
		holds(t, restored, 2)
	}

	c.kill()
	ok(t, s.Update(t.Context(), increment("x")))
	whole := read(t, file)
	ok(t, os.WriteFile(file+".cut", whole[:len(whole)-4096], 0o600))
	is(t, sqlite.Restore(t.Context(), s, file+".cut", nil), store.ErrDamaged)
	holds(t, s, 3)
	ok(t, errors.Join(sqlite.Restore(t.Context(), s, file, nil), s.Update(t.Context(), increment("x"))))
	holds(t, s, 3)
}
