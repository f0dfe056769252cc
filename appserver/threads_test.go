package appserver_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func TestRefusalsAreTyped(t *testing.T) {
	home, ctx := codextest.NewHome(t), t.Context()
	stored, archived := home.Add(codextest.Thread{}).ID, home.Add(codextest.Thread{Archived: true}).ID
	conn := home.Dial(t)
	empty := newSession(t, conn, home)
	held := newSession(t, home.Dial(t), home)
	held.send("hello")
	held.finish()

	resume := func(id string) error {
		return second(conn.ResumeThread(ctx, nil, appserver.ResumeParams{ThreadID: id}))
	}
	turn := func(id, text string) error {
		return second(conn.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: id, Text: text}))
	}
	for cause, errs := range map[error][]error{
		appserver.ErrNoThread: {
			second(conn.ReadThread(ctx, unknownID)), second(conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: unknownID})),
			resume(unknownID), conn.ArchiveThread(ctx, nil, unknownID), second(conn.UnarchiveThread(ctx, nil, stored)),
			conn.RenameThread(ctx, nil, unknownID, "name"),
		},
		appserver.ErrNotLoaded:       {turn(stored, "hi")},
		appserver.ErrArchived:        {resume(archived)},
		appserver.ErrHeld:            {resume(held.id), conn.ArchiveThread(ctx, nil, held.id)},
		appserver.ErrNotMaterialized: {second(conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: empty.id}))},
		appserver.ErrNoTurn: {
			second(conn.ForkThread(ctx, nil, appserver.ForkParams{ThreadID: held.id, BeforeTurnID: unknownID})),
			second(conn.ForkThread(ctx, nil, appserver.ForkParams{ThreadID: stored, BeforeTurnID: unknownID})),
		},
		appserver.ErrNoActiveTurn: {conn.SteerTurn(ctx, nil, empty.id, unknownID, "hi", ""), held.conn.InterruptTurn(ctx, nil, held.id, unknownID)},
		appserver.ErrInvalidCursor: {
			second(conn.ListThreads(ctx, appserver.ListParams{Cursor: "x"})),
			second(conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: stored, Cursor: "x"})),
			second(conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: held.id, Cursor: "x"})),
		},
		appserver.ErrInvalidID:     {second(conn.ReadThread(ctx, "x")), resume("x"), conn.ArchiveThread(ctx, nil, "x")},
		appserver.ErrInputTooLong:  {turn(empty.id, strings.Repeat("x", 1<<20+1))},
		appserver.ErrUnknownMethod: {conn.Call(ctx, "no/such", nil, nil)},
	} {
		for _, err := range errs {
			wantError(t, err, cause, appserver.Refused)
		}
	}
	if conn.Retired() {
		t.Error("a refusal retired the connection")
	}
}

func TestAThreadWhoseRolloutIsGoneIsNoThread(t *testing.T) {
	home, ctx := codextest.NewHome(t), t.Context()
	legacy := home.Add(codextest.Thread{})
	s := newSession(t, home.Dial(t), home)
	s.send("hello")
	s.finish()
	paginated := must(s.conn.ReadThread(ctx, s.id))
	s.conn.Close()

	conn := home.Dial(t)
	for id, path := range map[string]string{legacy.ID: legacy.Path, paginated.ID: paginated.Path} {
		check(os.Remove(path))
		for _, err := range []error{
			second(conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: id})),
			second(conn.ForkThread(ctx, nil, appserver.ForkParams{ThreadID: id})),
			second(conn.ResumeThread(ctx, nil, appserver.ResumeParams{ThreadID: id})),
			conn.ArchiveThread(ctx, nil, id),
		} {
			wantError(t, err, appserver.ErrNoThread, appserver.Refused)
		}
	}
}

func TestAThreadIsListedRenamedForkedAndArchived(t *testing.T) {
	home, ctx := codextest.NewHome(t), t.Context()
	source := home.Add(codextest.Thread{
		Source: "atlas", Provider: codextest.OtherProvider, Branch: "main",
		Turns: []codextest.Turn{{User: "one", Assistant: "1"}, {User: "two", Assistant: "2"}},
	})
	conn := home.Dial(t)
	check(conn.RenameThread(ctx, nil, source.ID, "Zählen"))
	row := must(conn.ListThreads(ctx, appserver.ListParams{})).Threads[0]
	if row.ID != source.ID || row.Name != "Zählen" || row.Source != appserver.SourceAtlas || row.GitBranch != "main" ||
		row.Preview != "" || !row.HasPreview || row.Status.Type != appserver.StatusNotLoaded || row.Archived() {
		t.Errorf("row: %+v", row)
	}

	newest := must(conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: source.ID, Limit: 1})).Turns[0]
	fork := must(conn.ForkThread(ctx, nil, appserver.ForkParams{ThreadID: source.ID, BeforeTurnID: newest.ID})).Thread
	turns := must(conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: fork.ID, Ascending: true})).Turns
	if fork.ForkedFromID != source.ID || len(turns) != 1 || must(turns[0].Items[0].Detail()).Text != "one" {
		t.Errorf("fork %+v has turns %+v", fork, turns)
	}
	var loaded []string
	for id, err := range conn.LoadedThreads(ctx) {
		loaded = append(loaded, must(id, err))
	}
	if !slices.Equal(loaded, []string{fork.ID}) {
		t.Errorf("loaded: %v", loaded)
	}
	if status := must(conn.Unsubscribe(ctx, nil, fork.ID)); status != "unsubscribed" {
		t.Errorf("unsubscribe: %s", status)
	}

	check(conn.ArchiveThread(ctx, nil, source.ID))
	if !must(conn.ReadThread(ctx, source.ID)).Archived() || must(conn.UnarchiveThread(ctx, nil, source.ID)).Archived() {
		t.Error("Archived does not follow the rollout")
	}
}

func TestDescendantsWithTiedTimesAreAllFound(t *testing.T) {
	home := codextest.NewHome(t)
	parent := home.Add(codextest.Thread{})
	family := make([]codextest.Thread, 230)
	for i := range family {
		family[i] = codextest.Thread{Parent: parent.ID, Time: time.Unix(1780000000, 0)}
	}
	check(home.Store(family))
	grandchild := home.Add(codextest.Thread{Parent: family[0].ID})

	found := must(home.Dial(t).Descendants(t.Context(), parent.ID))
	at := slices.IndexFunc(found, func(thread appserver.Thread) bool { return thread.ID == grandchild.ID })
	if len(found) != len(family)+1 || at < 0 || found[at].ParentThreadID != family[0].ID || found[at].Source != appserver.SourceSubAgent {
		t.Errorf("found %d of %d, the grandchild at %d", len(found), len(family)+1, at)
	}
}

func TestOversizedMessagesCostOnlyThemselves(t *testing.T) {
	home, ctx := codextest.NewHome(t), t.Context()
	huge := strings.Repeat(`a "b" \`, 40_000)
	big := home.Add(codextest.Thread{Turns: []codextest.Turn{{User: huge, Assistant: "ok"}}})
	o := home.Options()
	o.MaxFrame = 100_000
	s := newSession(t, codextest.Dial(t, o), home)

	wantError(t, second(s.conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: big.ID})), appserver.ErrTooLarge, appserver.Uncertain)
	if rows := must(s.conn.ListThreads(ctx, appserver.ListParams{})).Threads; len(rows) != 1 || !rows[0].HasPreview || rows[0].Path == "" {
		t.Errorf("a huge preview spoiled the list: %+v", rows)
	}

	home.Model.Enqueue(codextest.Stream(huge))
	started := s.send("talk")
	item := s.until(func(e appserver.Event) bool { return e.Method == appserver.EventItemCompleted && e.Truncated })
	if text := must(item.Item.Detail()).Text; text == "" || !strings.HasPrefix(huge, text) || item.TurnID != started.ID {
		t.Errorf("item of turn %q has text %.40q", item.TurnID, text)
	}
	if _, turn := s.finish(); turn.ID != started.ID || turn.Status != appserver.TurnCompleted || s.conn.Retired() {
		t.Errorf("turn: %+v", turn)
	}
}
