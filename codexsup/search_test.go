package codexsup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// hits are those of every host, none of which may fail.
func (f *fixture) hits(q codexsup.SearchQuery) (hits []codexsup.Hit) {
	f.t.Helper()
	for host, err := range f.sup().Search(f.ctx, q) {
		f.ok(err)
		f.ok(host.Error.Err())
		hits = append(hits, host.Hits...)
	}
	return hits
}

func (f *fixture) searchError(q codexsup.SearchQuery) error {
	for host, err := range f.sup().Search(f.ctx, q) {
		if err != nil {
			return err
		}
		return host.Error.Err()
	}
	return nil
}

func TestSearchFindsAChatsOwnTurnsAndNotItsMirror(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.ok(f.home.WriteConfig(filepath.Join(f.opts.StateDir, "agents", codexsup.MainAgent, "codex-home"), ""))
	source := f.source("about okapis")
	key := f.branch(source.ID).Key
	f.say(key, "about zebras")
	ordinary := expect.Must(f.sup().NewChat(f.ctx, codexsup.ChatOptions{Title: "Giraffe notes", Cwd: f.home.Work}))(t).Key
	f.say(ordinary, "about lions")
	for word, want := range map[string]string{"okapi": key, "zebra": key, "lion": ordinary, "giraffe": ordinary} {
		hits := f.hits(codexsup.SearchQuery{Text: word})
		if len(hits) != 1 || hits[0].SessionKey != want || (hits[0].ThreadID == source.ID) != (word == "okapi") {
			t.Errorf("%s gives %+v, want one hit in %s", word, hits, want)
		}
	}
	same(t, "the hits in the catalog alone", len(f.hits(codexsup.SearchQuery{Text: "about", CatalogOnly: true})), 1)
	f.ok(f.sup().Delete(f.ctx, ordinary))
	same(t, "the hits in a deleted Chat", len(f.hits(codexsup.SearchQuery{Text: "lion"})), 0)
}

func TestSearchStartsNoCodexAndRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Settings.AppServer.Command = filepath.Join(t.TempDir(), "no-codex")
	f.source("one needle", "two needles")
	var cursor string
	for host, err := range f.sup().Search(f.ctx, codexsup.SearchQuery{Text: "needle", Limit: 1}) {
		f.ok(err)
		cursor = host.NextCursor
	}
	at := func(cursor string) map[string]string { return map[string]string{codexsup.LocalHost: cursor} }
	same(t, "the hits on the next page", len(f.hits(codexsup.SearchQuery{Text: "needle", Cursors: at(cursor)})), 1)
	for _, text := range []string{`"`, `* OR (`, `NEAR(`, "a:b ^c -d", "\x00\xff", strings.Repeat("a ", 2000)} {
		same(t, "the hits of "+text, len(f.hits(codexsup.SearchQuery{Text: text, Prefix: true})), 0)
	}
	for _, q := range []codexsup.SearchQuery{
		{Text: " "}, {Text: strings.Repeat("x", codexsup.MaxSearchText+1)}, {Text: "x", Limit: codexsup.MaxPageHits + 1}, {Text: "x", In: []codexsup.HitKind{"output"}},
		{Text: "needle", Cursors: at("2" + cursor[1:])}, {Text: "other", Cursors: at(cursor)}, {Text: "x", Agent: "stranger"},
	} {
		f.refused(f.searchError(q), codexsup.ErrInvalidArgument)
	}
	f.refused(expect.ErrOf(f.sup().Usage(f.ctx, codexsup.UsageQuery{By: "moon"})), codexsup.ErrInvalidArgument)
	f.refused(expect.ErrOf(f.sup().Usage(f.ctx, codexsup.UsageQuery{HostIDs: []string{"node:absent"}})), codexsup.ErrNotFound)

	f.ok(os.RemoveAll(filepath.Join(f.opts.StateDir, "search")))
	f.ok(os.WriteFile(filepath.Join(f.opts.StateDir, "search"), nil, 0o600))
	f.refused(f.searchError(codexsup.SearchQuery{Text: "needle"}), codexsup.ErrUnavailable)
	f.configure(func(s *codexsup.Settings) {
		s.AppServer = codexsup.AppServer{Transport: appserver.WebSocket, URL: "ws://127.0.0.1:1"}
	})
	f.refused(f.searchError(codexsup.SearchQuery{Text: "needle"}), codexsup.ErrIneligible)
	f.configure(func(s *codexsup.Settings) { s.CatalogDisabled = true })
	f.refused(f.searchError(codexsup.SearchQuery{Text: "needle"}), codexsup.ErrCatalogDisabled)
}

func TestATranscriptOpensAtAnyTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var prompts []string
	for i := range 130 {
		prompts = append(prompts, fmt.Sprint("prompt ", i))
	}
	thread := f.source(prompts...)
	ref := codexsup.Ref{ThreadID: thread.ID}
	for at, newer := range map[int]string{129: "", 128: thread.Turns[129].ID, 30: thread.Turns[33].ID, 29: thread.Turns[32].ID, 2: thread.Turns[5].ID} {
		page := expect.Must(f.sup().Transcript(f.ctx, ref, codexsup.Page{Turn: codexsup.ShortTurnID(thread.Turns[at].ID), Limit: 3, Row: true}))(t)
		sameList(t, "the first and last turns, and the newer one", []string{page.Turns[0].ID, page.Turns[2].ID, page.Newer}, thread.Turns[at].ID, thread.Turns[at-2].ID, newer)
		same(t, "whether older turns follow", page.NextCursor != "", at > 2)
		same(t, "the opening", page.Session.Opening, "prompt 0")
	}
	f.refused(expect.ErrOf(f.sup().Transcript(f.ctx, ref, codexsup.Page{Turn: "deadbeef"})), codexsup.ErrNotFound)
	f.refused(expect.ErrOf(f.sup().Transcript(f.ctx, ref, codexsup.Page{Turn: "deadbeef", Cursor: "x"})), codexsup.ErrInvalidArgument)
}

func TestALaterRunAsksCodexOnlyForWhatChanged(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	threads := f.home.Generate(1, 450)
	f.home.Add(codextest.Thread{Source: "exec"})
	other := f.home.Dial(t)
	f.proxied()
	listed := func() (calls int) {
		t.Helper()
		var want, got []string
		for params := (appserver.ListParams{Limit: 100}); ; {
			page := expect.Must(other.ListThreads(f.ctx, params))(t)
			for _, thread := range page.Threads {
				want = append(want, fmt.Sprint(thread.ID, thread.Name))
			}
			if params.Cursor = page.NextCursor; params.Cursor == "" {
				break
			}
		}
		calls = -len(f.proxy.Calls("thread/list"))
		for _, row := range f.everyRow(codexsup.Query{}) {
			got = append(got, fmt.Sprint(row.ThreadID, row.Name))
		}
		f.restart()
		same(t, "the first row", got[0][:36], want[0][:36])
		slices.Sort(got)
		slices.Sort(want)
		sameList(t, "the rows", got, want...)
		return calls + len(f.proxy.Calls("thread/list"))
	}
	if calls := listed(); calls < 5 {
		t.Fatalf("the first run listed %d pages", calls)
	}

	f.ok(other.RenameThread(f.ctx, nil, threads[10].ID, "renamed"))
	f.ok(other.ArchiveThread(f.ctx, nil, threads[20].ID))
	f.ok(other.DeleteThread(f.ctx, nil, threads[30].ID))
	expect.Must(codextest.RunTurn(f.ctx, other, threads[40].ID, "again"))(t)
	for _, f.opts.Resident = range []bool{false, true} {
		if calls := listed(); calls > 4 {
			t.Fatalf("a later run listed %d pages", calls)
		}
	}

	kept := expect.Must(filepath.Glob(filepath.Join(f.opts.StateDir, "catalog", "*")))(t)[0]
	f.ok(os.WriteFile(kept, []byte(strings.Replace(f.read(kept), threads[50].ID, threads[20].ID, 1)), 0o600))
	if calls := listed(); calls < 5 {
		t.Fatalf("the run after damage listed %d pages", calls)
	}
}

func TestAnIndexCountsTheRowsOfAQuery(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Resident = true
	for _, name := range []string{"", "", "one", "one more", "two"} {
		f.home.Add(codextest.Thread{Name: name})
	}
	f.chat("its own thread is no row")
	f.everyRow(codexsup.Query{})
	for want, q := range map[int]codexsup.Query{6: {}, 2: {Search: "one"}, 3: {Untitled: true}} {
		q.Count, q.Limit = true, 1
		for host, err := range f.sup().List(f.ctx, q) {
			f.ok(err)
			same(t, fmt.Sprintf("the total of %+v", q), host.Total, want)
		}
	}
}
