package index

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"unicode"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/codexsup/go-sdk/internal/sqlitewipe"
)

// format changes with the schema, and with whatever else would store a rollout
// otherwise, such as the rules of package words.
const format = "5 " + unicode.Version

// FTS5 is set to merge seldom, which would take a fifth of its time in a first index.
const schema = `
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
INSERT INTO facts VALUES ('format', '` + format + `');
CREATE TABLE rollouts (
	id INTEGER PRIMARY KEY, name TEXT, size INT, modified INT, inode INT,
	source INT, cwd TEXT, parent TEXT, base TEXT, base_end INT, used INT, undone TEXT, title TEXT, ancestor TEXT
);
CREATE TABLE ledgers (id INTEGER PRIMARY KEY, ledger BLOB);
CREATE TABLE blocks (id INTEGER PRIMARY KEY, passages BLOB);
CREATE VIRTUAL TABLE terms USING fts5(text, content='', detail=none, columnsize=0, tokenize=ascii);
INSERT INTO terms (terms, rank) VALUES ('hashsize', 2097152), ('pgsz', 4000), ('automerge', 24), ('crisismerge', 48), ('secure-delete', 1);
`

// Blocks would fill smaller pages badly.
const pageSize = 16 << 10

// The sizes of SQLite's cache, in KiB. What is written is seldom read again soon.
const readingCache, writingCache = "PRAGMA cache_size=-2048", "PRAGMA cache_size=-512"

var errDamaged = errors.New("the search index is damaged or of another format")

// damaged reports whether building the index anew would help.
func damaged(err error) bool {
	return errors.Is(err, errDamaged) || errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB) ||
		errors.Is(err, sqlite3.IOERR_DATA) || errors.Is(err, sqlite3.IOERR_SHORT_READ) || errors.Is(err, sqlite3.ERROR)
}

// database is a connection to the index's file. Its user holds the file's lock.
type database struct {
	conn       *sqlite3.Conn
	file       fs.FileInfo
	statements map[string]*sqlite3.Stmt
}

func openDatabase(path string) (*database, error) {
	// SQLite would make the file with a wider mode. It gives its journal the file's.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	conn, err := sqlite3.OpenFlags(uriOf(path), sqlite3.OPEN_READWRITE|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	db := &database{conn: conn, file: info, statements: map[string]*sqlite3.Stmt{}}
	if err := db.prepare(); err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *database) prepare() error {
	if err := fts5.Register(db.conn); err != nil {
		return err
	}
	// There is no write-ahead log, in which deleted text would linger.
	if err := db.conn.Exec(sqlitewipe.Pragma + `; PRAGMA synchronous=NORMAL; PRAGMA temp_store=MEMORY; ` + readingCache); err != nil {
		return err
	}
	if db.file.Size() == 0 {
		if err := db.conn.Exec("PRAGMA page_size=" + strconv.Itoa(pageSize)); err != nil {
			return err
		}
		// A flipped bit must be an error, and not a thread that is never found again.
		if err := db.conn.EnableChecksums("main"); err != nil {
			return err
		}
		return db.conn.Exec("BEGIN;" + schema + "COMMIT")
	}
	found, err := db.fact("format")
	if err == nil && found != format {
		return errDamaged
	}
	return err
}

// close also undoes a transaction that is under way.
func (db *database) close() {
	for _, statement := range db.statements {
		_ = statement.Close() // It repeats the statement's last error.
	}
	_ = db.conn.Close()
}

// each calls visit for every row, until that returns false.
func (db *database) each(sql string, visit func(row *sqlite3.Stmt) bool, arguments ...any) (err error) {
	statement := db.statements[sql]
	if statement == nil {
		if statement, _, err = db.conn.Prepare(sql); err != nil {
			return err
		}
		db.statements[sql] = statement
	}
	for i, argument := range arguments {
		switch argument := argument.(type) {
		case int64:
			err = statement.BindInt64(i+1, argument)
		case string:
			err = statement.BindText(i+1, argument)
		case []byte:
			err = statement.BindBlob(i+1, argument)
		default:
			panic("index: an argument of another type")
		}
		if err != nil {
			return err
		}
	}
	for statement.Step() && visit(statement) {
	}
	return statement.Reset()
}

func (db *database) exec(sql string, arguments ...any) error {
	return db.each(sql, func(*sqlite3.Stmt) bool { return true }, arguments...)
}

// first calls read with the first row, which must exist.
func (db *database) first(sql string, read func(row *sqlite3.Stmt) error, arguments ...any) error {
	errRead := errDamaged
	err := db.each(sql, func(row *sqlite3.Stmt) bool {
		errRead = read(row)
		return false
	}, arguments...)
	if err != nil {
		return err
	}
	return errRead
}

// fact is empty if it was never set.
func (db *database) fact(name string) (value string, err error) {
	err = db.each(`SELECT value FROM facts WHERE name = ?`, func(row *sqlite3.Stmt) bool {
		value = row.ColumnText(0)
		return false
	}, name)
	return value, err
}

func (db *database) number(sql string) (n int64, err error) {
	err = db.first(sql, func(row *sqlite3.Stmt) error {
		n = row.ColumnInt64(0)
		return nil
	})
	return n, err
}
