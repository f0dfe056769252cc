package sqlite

import (
	"time"

	"github.com/ncruces/go-sqlite3"
)

// scrubWait is how long a removal waits for those who still read what it removed.
const scrubWait = time.Second

// erase is write for a statement whose removed text must leave the disk.
func (t *tx) erase(key, sql string, args ...any) error {
	before := t.conn.db.TotalChanges()
	err := t.write(key, sql, args...)
	t.removed = t.removed || t.conn.db.TotalChanges() != before
	return err
}

// scrub empties the log into the file. SQLite overwrites removed text in the
// newest copy of a page, but the file and the log have older ones. If a reader
// is in the way, each later commit and Close try again.
func (s *Store) scrub(c *conn, wait time.Duration) {
	_ = c.db.BusyTimeout(wait) // It fails only on a closed connection.
	_, _, err := c.db.WALCheckpoint("", sqlite3.CHECKPOINT_TRUNCATE)
	_ = c.db.BusyTimeout(forever)
	s.unscrubbed.Store(err != nil)
}
