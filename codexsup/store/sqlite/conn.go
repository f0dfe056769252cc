package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/internal/sqlitewipe"
)

// forever is the wait for a lock that only its context ends.
const forever = math.MaxInt32 * time.Millisecond

// conn is a connection with its prepared statements.
type conn struct {
	db    *sqlite3.Conn
	stmts map[string]*sqlite3.Stmt
	// log is the log file that the connection has open.
	log fs.FileInfo
	// swollen is whether a large value has passed through. SQLite's memory is
	// given back only when its connection closes.
	swollen bool
}

func connect(ctx context.Context, path string) (*conn, error) {
	if err := inspect(path); err != nil {
		return nil, err
	}
	log, err := identify(path + "-wal")
	if err != nil {
		return nil, err
	}
	db, err := sqlite3.OpenFlags(sqlitewipe.URI(path), sqlite3.OPEN_READWRITE|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	db.SetInterrupt(ctx)
	if err := configure(db); err != nil {
		_ = db.Close()
		return nil, err
	}
	return &conn{db: db, stmts: map[string]*sqlite3.Stmt{}, log: log}, nil
}

func configure(db *sqlite3.Conn) error {
	// Closing would otherwise write into a file that turned out to be damaged.
	if _, err := db.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true); err != nil {
		return err
	}
	// The log files stay, and so keep the mode that we gave them.
	if _, err := db.FileControl("", sqlite3.FCNTL_PERSIST_WAL, true); err != nil {
		return err
	}
	if err := db.BusyTimeout(forever); err != nil {
		return err
	}
	return db.Exec(`PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA cache_size=-1024;
		PRAGMA journal_size_limit=4194304; PRAGMA temp_store=MEMORY; ` + sqlitewipe.Pragma)
}

func (c *conn) prepared(sql string) (*sqlite3.Stmt, error) {
	if stmt := c.stmts[sql]; stmt != nil {
		return stmt, nil
	}
	stmt, _, err := c.db.Prepare(sql)
	if err == nil {
		c.stmts[sql] = stmt
	}
	return stmt, err
}

// close with checkpoint lets the last connection fold the log into the file.
func (c *conn) close(checkpoint bool) error {
	c.db.SetInterrupt(context.Background())
	for _, stmt := range c.stmts {
		_ = stmt.Close() // It repeats the statement's last error.
	}
	_, err := c.db.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, !checkpoint)
	return errors.Join(err, c.db.Close())
}
