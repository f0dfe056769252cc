package sqlite_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

const oldMessages = 5000

// format1 returns a folder whose store has the first format, many messages,
// and the remains of a removed one that had the highest ID.
func format1(t *testing.T) (dir, path string) {
	dir = t.TempDir()
	path = filepath.Join(dir, "chats.db")
	ok(t, os.WriteFile(path, read(t, "testdata/format1.db"), 0o600))
	alter(t, path, `PRAGMA secure_delete=OFF;
		WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
		INSERT INTO messages (chat, send, text) SELECT 'many', '', hex(randomblob(300)) FROM n;
		INSERT INTO messages (id, chat, text) VALUES (9000, 'many', replace(hex(zeroblob(9000)), '00', 'a secret'));
		DELETE FROM messages WHERE id = 9000`)
	return dir, path
}

func upgradedWhole(t *testing.T, dir string) {
	t.Helper()
	s := open(t, dir)
	ok(t, s.Check(t.Context()))
	ok(t, s.Update(t.Context(), func(tx store.Tx) error {
		messages, readErr := tx.Messages("many", 0)
		id, err := tx.Append("agent:main:one", store.Message{})
		if len(messages) != oldMessages || id <= 9000 {
			t.Errorf("got %d messages and the new ID %d", len(messages), id)
		}
		return errors.Join(readErr, err)
	}))
	if onDisk(t, dir, "a secret") {
		t.Error("removed text is still there")
	}
}

func TestProcessesUpgradeOneStoreAtOnce(t *testing.T) {
	dir, _ := format1(t)
	var group sync.WaitGroup
	for range 4 {
		c := start(t, dir)
		group.Go(func() { c.expect(t, "write", "written") })
	}
	group.Wait()
	holds(t, open(t, dir), 4)
	upgradedWhole(t, dir)
}

func TestAnUpgradeThatIsCutShortLosesNothing(t *testing.T) {
	dir, path := format1(t)
	// The log's size tells how far the upgrade has come. A kill that comes too late does no harm.
	for _, size := range []int64{1, 2 << 20, 5 << 20} {
		c, answered := start(t, dir), make(chan struct{})
		go func() { c.ask("own"); close(answered) }()
		for waiting := true; waiting; {
			select {
			case <-answered:
				waiting = false
			case <-time.After(time.Millisecond):
				log, err := os.Stat(path + "-wal")
				waiting = err != nil || log.Size() < size
			}
		}
		c.kill()
		<-answered
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if s, err := sqlite.Open(ctx, dir); err == nil {
		ok(t, s.Close())
	} else {
		is(t, err, context.DeadlineExceeded)
	}
	upgradedWhole(t, dir)
}

func TestAnotherProgramsFirstFormatIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	alter(t, filepath.Join(dir, "chats.db"), "CREATE TABLE chats (text); PRAGMA user_version=1")
	_, err := sqlite.Open(t.Context(), dir)
	is(t, err, store.ErrDamaged)
}
