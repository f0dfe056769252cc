package homes

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/internal/holder"
)

const (
	// codexWait is how long we wait for Codex to let go of one of its databases.
	codexWait = 2 * time.Second
	// quickRewrite is the largest database that is rewritten under open threads.
	// Codex gives up on a write that has waited five seconds.
	quickRewrite = 64 << 20
)

// eachDatabase opens those of Codex's databases whose names match. It does
// nothing in any but an agent's home, which is ours to keep.
func (h *Home) eachDatabase(pattern string, use func(db *sqlite3.Conn, size int64) error) (err error) {
	if !h.Private {
		return nil
	}
	entries, _ := os.ReadDir(h.Dir) // A home that was never used has none.
	for _, entry := range entries {
		info, gone := entry.Info()
		if match, _ := filepath.Match(pattern, entry.Name()); !match || gone != nil {
			continue
		}
		db, failed := sqlite3.OpenFlags(filepath.Join(h.Dir, entry.Name()), sqlite3.OPEN_READWRITE)
		if failed == nil {
			failed = errors.Join(db.BusyTimeout(codexWait), use(db, info.Size()), db.Close())
		}
		err = errors.Join(err, failed)
	}
	return err
}

// Scrub rewrites the databases of an agent's home, where Codex leaves the text
// of a deleted thread in free space and in their logs. After an error some of it
// may be left, and a later call can do better.
func (h *Home) Scrub(ctx context.Context) error {
	return h.eachDatabase("*.sqlite", func(db *sqlite3.Conn, size int64) error {
		if size > quickRewrite && len(holder.All(h.Dir).Taken) > 0 {
			return errors.New("a large database is not rewritten while a thread is open")
		}
		db.SetInterrupt(ctx)
		if err := db.Exec("VACUUM"); err != nil {
			return err
		}
		_, _, err := db.WALCheckpoint("", sqlite3.CHECKPOINT_TRUNCATE)
		return err
	})
}
