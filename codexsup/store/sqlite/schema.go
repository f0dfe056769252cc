package sqlite

import (
	"fmt"

	"github.com/codexsup/go-sdk/codexsup/store"
)

// version is the format of the file. To change the schema, raise it, upgrade
// older files on open, and add a fixture beside those in testdata.
const version = 1

const schema = `
PRAGMA page_size=4096;
PRAGMA user_version=1;

CREATE TABLE chats (
	key TEXT PRIMARY KEY, agent TEXT, locked INT, state TEXT, host TEXT, connection TEXT,
	source TEXT, thread TEXT, intent TEXT, owner TEXT, brief INT, flight TEXT, marker TEXT, briefed TEXT,
	title TEXT, cwd TEXT, parent TEXT, tools TEXT, model TEXT, fast INT, full_access INT,
	created_at INT, updated_at INT
);
CREATE INDEX chats_by_source ON chats (source);
CREATE INDEX chats_by_thread ON chats (thread);
CREATE INDEX chats_by_intent ON chats (intent);

CREATE TABLE messages (
	id INTEGER PRIMARY KEY AUTOINCREMENT, chat TEXT,
	role TEXT, time INT, imported INT, turn TEXT, item TEXT, steered INT,
	send TEXT, delivery TEXT, status TEXT, failure TEXT, text TEXT
);
CREATE INDEX messages_by_chat ON messages (chat);
CREATE INDEX messages_by_turn ON messages (chat, turn);
CREATE UNIQUE INDEX messages_by_send ON messages (chat, send) WHERE send != '';

CREATE TABLE holds (host TEXT, thread TEXT, owner TEXT, brief INT, PRIMARY KEY (host, thread)) WITHOUT ROWID;
CREATE TABLE made (host TEXT, thread TEXT, PRIMARY KEY (host, thread)) WITHOUT ROWID;

CREATE TABLE revision (n INT);
INSERT INTO revision VALUES (0);
CREATE TRIGGER chat_added AFTER INSERT ON chats BEGIN UPDATE revision SET n = n + 1; END;
CREATE TRIGGER chat_removed AFTER DELETE ON chats BEGIN UPDATE revision SET n = n + 1; END;
CREATE TRIGGER chat_moved AFTER UPDATE ON chats
	WHEN (old.host, old.connection, old.source, old.thread) != (new.host, new.connection, new.source, new.thread)
	BEGIN UPDATE revision SET n = n + 1; END;
CREATE TRIGGER thread_made AFTER INSERT ON made BEGIN UPDATE revision SET n = n + 1; END;
`

func (t *tx) checkVersion() error {
	found, err := scalar[int64](t, "PRAGMA user_version")
	switch {
	case err != nil:
		return err
	case found > version:
		return t.fail(fmt.Errorf("%w: %s has format %d and this program reads format %d; upgrade codexsup",
			store.ErrNewer, t.store.path, found, version))
	case found < version:
		return t.fail(damage("the file is another program's database"))
	}
	return nil
}
