package codextest_test

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func TestCodexListsStoredThreadsAsDescribed(t *testing.T) {
	onBothVersions(t, func(t *testing.T, home *codextest.Home) {
		want := slices.Concat(home.AddSamples(), home.Generate(1, 60))
		child := home.Add(codextest.Thread{Parent: want[0].ID})
		archived := home.Add(codextest.Thread{Archived: true})
		conn := home.Dial(t)

		rows := must(conn.ListThreads(t.Context(), appserver.ListParams{Limit: 100})).Threads
		if len(rows) != len(want) {
			t.Fatalf("Codex lists %d threads, want %d", len(rows), len(want))
		}
		for _, row := range rows {
			w := want[slices.IndexFunc(want, func(w codextest.Thread) bool { return w.ID == row.ID })]
			got := []any{row.Name, row.Cwd, string(row.Source), row.ModelProvider, row.GitBranch, row.Path, row.UpdatedAt}
			if expected := []any{w.Name, w.Cwd, w.Source, w.Provider, w.Branch, w.Path, w.Time.Unix()}; !slices.Equal(got, expected) {
				t.Errorf("got  %v\nwant %v", got, expected)
			}
		}
		if got := must(conn.Descendants(t.Context(), want[0].ID)); len(got) != 1 || got[0].ID != child.ID {
			t.Errorf("descendants = %+v", got)
		}
		if got := must(conn.ListThreads(t.Context(), appserver.ListParams{Archived: true})).Threads; len(got) != 1 || got[0].ID != archived.ID {
			t.Errorf("archived = %+v", got)
		}
	})
}

func TestCodexReadsAndResumesStoredTurns(t *testing.T) {
	const pixel = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	onBothVersions(t, func(t *testing.T, home *codextest.Home) {
		thread := home.Add(codextest.Thread{Model: "stored-model", Turns: []codextest.Turn{
			{User: "look", Images: []string{pixel}, LocalImages: []string{"/a.png"}, Reasoning: "hmm", ToolOutput: "ok", Assistant: "seen"},
			{User: "stop", Status: codextest.Interrupted},
			{User: "crash", Status: codextest.Unfinished},
		}})
		conn := home.Dial(t)
		turns := must(conn.ListTurns(t.Context(), appserver.TurnsParams{ThreadID: thread.ID, Ascending: true})).Turns
		if len(turns) != 3 || turns[0].ID != thread.Turns[0].ID || turns[0].Status != appserver.TurnCompleted ||
			turns[1].Status != appserver.TurnInterrupted || turns[1].Unfinished() || !turns[2].Unfinished() {
			t.Fatalf("turns = %+v", turns)
		}
		if parts := must(turns[0].Items[0].Detail()).Content; len(parts) != 3 {
			t.Errorf("the user's message has the parts %+v", parts)
		}
		if got := textsOf(turns[0], appserver.ItemReasoning); !slices.Equal(got, []string{"hmm"}) {
			t.Errorf("reasoning = %q", got)
		}

		must(codextest.RunTurn(t.Context(), conn, thread.ID, "again"))
		last := home.Model.Last()
		if last.Model != "stored-model" || !slices.Equal(last.Texts("assistant"), []string{"seen"}) || !slices.Equal(last.ToolOutputs, []string{"ok"}) {
			t.Errorf("%s got %q and %q", last.Model, last.Texts("assistant"), last.ToolOutputs)
		}
	})
}

func TestVariedFollowsItsSeed(t *testing.T) {
	if !reflect.DeepEqual(codextest.Varied(1, 50), codextest.Varied(1, 50)) || reflect.DeepEqual(codextest.Varied(1, 50), codextest.Varied(2, 50)) {
		t.Error("the threads are not a function of the seed")
	}
}

func TestConfigurationMergesAndIsShared(t *testing.T) {
	home := codextest.NewHome(t)
	home.Configure("model = \"first\"\nsandbox_mode = \"workspace-write\"\n[sandbox_workspace_write]\nwritable_roots = [\n  '" + home.User + "',\n]")
	home.Configure("model = \"second\"\n[features]\nplugins = false\n[sandbox_workspace_write]\nnetwork_access = true")
	options := home.Options()
	options.Home = filepath.Join(home.User, "agent")
	home.ShareConfig(options.Home)
	config := must(codextest.Dial(t, options).ReadConfig(t.Context(), home.Work))
	if config.Model != "second" || !config.Sandbox.NetworkAccess || !slices.Contains(config.Sandbox.WritableRoots, home.User) {
		t.Errorf("config = %+v", config)
	}
}

func TestClientsOfAListenerShareOneServer(t *testing.T) {
	onBothVersions(t, func(t *testing.T, home *codextest.Home) {
		for _, transport := range []appserver.Transport{appserver.Unix, appserver.WebSocket} {
			options := home.Listen(t, transport)
			id := must(codextest.NewThread(t.Context(), codextest.Dial(t, options), "one"))
			if turn := must(codextest.RunTurn(t.Context(), codextest.Dial(t, options), id, "two")); turn.Status != appserver.TurnCompleted {
				t.Errorf("%s: the second client's turn ended %s", transport, turn.Status)
			}
		}
	})
}

func BenchmarkGenerate5000(b *testing.B) {
	for b.Loop() {
		codextest.NewHome(b).Generate(1, 5000)
	}
}
