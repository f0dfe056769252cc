package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/codexsup/go-sdk/codexsup/store"
)

// version is the format of the tables. It is that of package sqlite.
const version = 2

// schema has bytea for all text, which may hold a NUL or be no UTF-8. Texts of
// any length are indexed by a hash. A record column is JSON.
const schema = `
CREATE TABLE codexsup_state (format int, revision bigint, position bigint, last_id bigint);
INSERT INTO codexsup_state VALUES (2, 0, 0, 0);

CREATE TABLE codexsup_chats (
	key bytea PRIMARY KEY, host bytea, connection bytea, source bytea, thread bytea, intent bytea, updated_at bigint, record bytea
);
CREATE INDEX ON codexsup_chats (sha256(source));
CREATE INDEX ON codexsup_chats (sha256(thread));
CREATE INDEX ON codexsup_chats (sha256(intent));

CREATE TABLE codexsup_messages (
	chat bytea REFERENCES codexsup_chats ON DELETE CASCADE, id bigint, turn bytea, send bytea, record bytea, text bytea,
	PRIMARY KEY (chat, id)
);
CREATE INDEX ON codexsup_messages (chat, sha256(turn));
CREATE INDEX ON codexsup_messages (chat, sha256(send));

CREATE TABLE codexsup_notes (
	chat bytea, kind bytea, id bytea, place bigint GENERATED ALWAYS AS IDENTITY, value bytea, PRIMARY KEY (chat, kind, id)
);
CREATE INDEX ON codexsup_notes (kind, place);

CREATE TABLE codexsup_holds (host bytea, thread bytea, record bytea, PRIMARY KEY (host, thread));
CREATE TABLE codexsup_made (host bytea, thread bytea, PRIMARY KEY (host, thread));
CREATE TABLE codexsup_changes (chat bytea PRIMARY KEY, position bigint);
CREATE INDEX ON codexsup_changes (position);
`

// setUp makes the tables unless they are there, one process at a time.
func setUp(ctx context.Context, db pgx.Tx) error {
	if _, err := db.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtext('codexsup'), 0)"); err != nil {
		return err
	}
	var exists bool
	const find = "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'codexsup_state')"
	if err := db.QueryRow(ctx, find).Scan(&exists); err != nil {
		return err
	}
	if !exists {
		_, err := db.Exec(ctx, schema)
		return err
	}
	var format int
	if err := db.QueryRow(ctx, "SELECT format FROM codexsup_state").Scan(&format); err != nil {
		return err
	}
	return checkFormat(format)
}

func checkFormat(found int) error {
	if found > version {
		return fmt.Errorf("%w: it has format %d and this program reads format %d; upgrade codexsup", store.ErrNewer, found, version)
	}
	return nil
}
