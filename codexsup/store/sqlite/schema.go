package sqlite

import (
	"fmt"

	"github.com/codexsup/go-sdk/codexsup/store"
)

// version is the format of the file. A record may gain members within one
// format. To rename a member or change the schema, raise the version, upgrade
// older files on open, and add a fixture beside those in testdata.
const version = 2

const schema = `
PRAGMA page_size=4096;

CREATE TABLE made (host TEXT, thread TEXT, PRIMARY KEY (host, thread)) WITHOUT ROWID;
CREATE TABLE revision (n INT);
INSERT INTO revision VALUES (0);
CREATE TRIGGER thread_made AFTER INSERT ON made BEGIN UPDATE revision SET n = n + 1; END;
` + recordTables

// recordTables is the part of the schema that differs from format 1. A record
// column is JSON, and the other columns are those that are searched or summed.
const recordTables = `
PRAGMA user_version=2;

CREATE TABLE chats (
	key TEXT PRIMARY KEY, host TEXT, connection TEXT, source TEXT, thread TEXT, intent TEXT, updated_at INT, record TEXT
);
CREATE INDEX chats_by_source ON chats (source);
CREATE INDEX chats_by_thread ON chats (thread);
CREATE INDEX chats_by_intent ON chats (intent);
CREATE TRIGGER chat_added AFTER INSERT ON chats BEGIN UPDATE revision SET n = n + 1; END;
CREATE TRIGGER chat_removed AFTER DELETE ON chats BEGIN UPDATE revision SET n = n + 1; END;
CREATE TRIGGER chat_moved AFTER UPDATE ON chats
	WHEN (old.host, old.connection, old.source, old.thread) != (new.host, new.connection, new.source, new.thread)
	BEGIN UPDATE revision SET n = n + 1; END;

CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, chat TEXT, turn TEXT, send TEXT, record TEXT, text TEXT);
CREATE INDEX messages_by_chat ON messages (chat);
CREATE INDEX messages_by_turn ON messages (chat, turn);
CREATE UNIQUE INDEX messages_by_send ON messages (chat, send) WHERE send != '';

CREATE TABLE notes (place INTEGER PRIMARY KEY, chat TEXT, kind TEXT, id TEXT, value BLOB, UNIQUE (chat, kind, id));
CREATE INDEX notes_by_chat ON notes (chat, kind);
CREATE INDEX notes_by_kind ON notes (kind);

CREATE TABLE holds (host TEXT, thread TEXT, record TEXT, PRIMARY KEY (host, thread)) WITHOUT ROWID;
CREATE TABLE changes (position INTEGER PRIMARY KEY, chat TEXT UNIQUE);
`

func (t *tx) format() (int64, error) { return scalar[int64](t, "PRAGMA user_version") }

// openFormat upgrades a file of format 1, and refuses any but the current one.
func (t *tx) openFormat() error {
	found, err := t.format()
	if err == nil && found == 1 {
		err = t.upgrade()
	}
	if err != nil {
		return err
	}
	return t.checkVersion()
}

func (t *tx) checkVersion() error {
	found, err := t.format()
	switch {
	case err != nil:
		return err
	case found > version:
		return t.fail(fmt.Errorf("%w: %s has format %d and this program reads format %d; upgrade codexsup",
			store.ErrNewer, t.store.path, found, version))
	case found < version:
		return t.fail(errForeign)
	}
	return nil
}

const errForeign = damage("the file is another program's database")
