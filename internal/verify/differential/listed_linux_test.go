package differential

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// shown has a proof for each listed difference that is not an [addition]: Codex does one thing, and a Chat the other.
var shown = map[string]func(*world){
	"Client name": func(w *world) {
		conn := w.dial()
		bare, _ := w.bareTurn(conn, w.bareThread(conn, appserver.Overrides{}), first)
		sup, key := w.branch()
		chat := w.finish(sup.Send(w.Context(), key, say(first)))
		expect.Same(w, "who is named", [2]bool{bare.has("Originator: bare"), chat.has("Originator: codexsup")}, [2]bool{true, true})
	},
	"Model": func(w *world) {
		w.ran.Model = codextest.DefaultModel + "-before"
		sup, key := w.branch()
		expect.Same(w, "the Chat has the configured model", w.finish(sup.Send(w.Context(), key, say(first))).has(`model: "mock-model"`), true)
		conn, id := w.dial(), w.source().ThreadID
		expect.Same(w, "Codex's model", expect.Must(conn.ResumeThread(w.Context(), nil, appserver.ResumeParams{ThreadID: id}))(w).Model, w.ran.Model)
	},
	"Plan mode": func(w *world) {
		mode := func(s sent) (latest string) {
			for _, piece := range s {
				if strings.HasPrefix(piece, "developer: <collaboration_mode>") {
					latest = piece
				}
			}
			return latest
		}
		conn := w.dial()
		id := w.bareThread(conn, appserver.Overrides{})
		expect.Must(codextest.RunPlanning(w.Context(), conn, id, first))(w)
		bare, _ := w.bareTurn(conn, id, warm)
		expect.Contains(w, mode(bare), "# Plan Mode")
		expect.OK(w, conn.Close())
		ours := w.finish(w.open(w.TempDir()).Relay(w.Context(), codexsup.Ref{ThreadID: id}, say(cold)))
		expect.Same(w, "our turn is in Plan mode", strings.Contains(mode(ours), "# Plan Mode"), false)
	},
	"Trust": func(w *world) {
		w.home.Require(oneProfile)
		w.write("$WORK/AGENTS.md", "WORK AGENTS")
		w.write("$WORK/.codex/hooks.json", "{}")
		before := w.configText()
		sup, key := w.branch()
		chat := w.finish(sup.Send(w.Context(), key, say(first)))
		expect.Same(w, "config.toml", w.configText(), before)
		expect.Same(w, "a Chat under one required profile has AGENTS.md", chat.has("WORK AGENTS"), false)
		w.bareThread(w.dial(), appserver.Overrides{Cwd: w.cwd})
		expect.Contains(w, w.configText(), `trust_level = "trusted"`)
	},
	"Sandbox and approvals": func(w *world) {
		w.trust("trusted")
		conn := w.dial()
		id := w.bareThread(conn, appserver.Overrides{})
		sup, key := w.branch()
		expect.Contains(w, w.finish(sup.Send(w.Context(), key, say(first))).may(), "work")
		w.configure(`sandbox_mode = "read-only"`)
		bare, _ := w.bareTurn(conn, id, warm)
		expect.Contains(w, bare.may(), "work")
		expect.Same(w, "what the Chat may do now", w.finish(sup.Send(w.Context(), key, say(warm))).may(), "secret inherited")
	},
	"The source's limit": func(w *world) {
		w.configure("default_permissions = 'mine'\n[permissions.mine]\nextends = ':workspace'\nfilesystem = { '$WORK/secret' = 'deny' }")
		w.ran.Sandbox = appserver.SandboxReadOnly
		conn := w.dial()
		bare, _ := w.bareTurn(conn, w.bareThread(conn, appserver.Overrides{Sandbox: w.ran.Sandbox}), first)
		expect.Same(w, "what Codex may do when it is read-only", bare.may(), "secret inherited")
		sup, key := w.branch()
		chat := w.finish(sup.Send(w.Context(), key, say(first)))
		expect.Same(w, "the Chat asks first", chat.has("approvals: 1"), true)
		expect.Same(w, "what it may do once allowed", chat.may(), "work extra inherited")
		expect.Same(w, "what it shows", expect.Must(sup.Chat(w.Context(), key))(w).Policy, codexsup.Policy{Sandbox: "profile mine", Approval: "untrusted", Limited: true})
	},
	"Side questions": func(w *world) {
		w.trust("trusted")
		sup, key := w.branch()
		expect.Contains(w, w.finish(sup.Send(w.Context(), key, say(first))).may(), "work")
		side := w.finish(sup.Ask(w.Context(), key, say(aside)))
		expect.Same(w, "what a side question may do", side.may(), "secret inherited")
		expect.Same(w, "it has its rules", side.has("This is a side question."), true)
	},
	"Lasting approvals": func(w *world) {
		ctx, conn := w.Context(), w.dial()
		id := w.bareThread(conn, appserver.Overrides{})
		events := conn.Subscribe(id)
		w.home.Model.Enqueue(codextest.Command("touch made"), codextest.Command("touch made"))
		expect.Must(conn.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: id, Text: first}))(w)
		var offer jsonx.Raw
		for offer == nil {
			if event := expect.Must(events.Next(ctx))(w); event.Request != nil {
				offer = event.Params
			}
		}
		expect.Contains(w, string(offer), "acceptWithExecpolicyAmendment")
		expect.OK(w, conn.Close())

		sup, key := w.branch()
		turn := expect.Must(sup.Send(ctx, key, say(first)))(w)
		for event, err := range turn.Events(ctx) {
			if expect.OK(w, err); event.Request != nil {
				w.asked.Add(1)
				expect.Same(w, "the choices", event.Request.Decisions, []codexsup.Decision{codexsup.Accept, codexsup.AcceptForSession, codexsup.Decline, codexsup.Cancel})
				expect.OK(w, turn.Answer(ctx, event.Request.ID, codexsup.Answer{Decision: codexsup.AcceptForSession}))
			}
		}
		rules, _ := filepath.Glob(w.expand("$CODEX/rules/*"))
		expect.Same(w, "the approvals and the saved rules", [2]int{int(w.asked.Load()), len(rules)}, [2]int{1, 0})
	},
}

func (w *world) bareThread(conn *appserver.Conn, overrides appserver.Overrides) string {
	return expect.Must(conn.StartThread(w.Context(), nil, appserver.StartParams{Overrides: overrides}))(w).Thread.ID
}

func (w *world) branch() (sup *codexsup.Supervisor, key string) {
	source := w.source()
	sup = w.open(w.TempDir())
	return sup, expect.Must(sup.Continue(w.Context(), source))(w).Key
}

func TestEachListedDifferenceShows(t *testing.T) {
	for name, prove := range shown {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			prove(newWorld(t))
		})
	}
}

func TestTheManualListsTheseDifferencesAndNoOthers(t *testing.T) {
	known := slices.Collect(maps.Keys(shown))
	for _, a := range additions {
		known = append(known, a.name)
	}
	var listed []string
	page := string(expect.Must(os.ReadFile("../../../docs/differences.md"))(t))
	for _, row := range regexp.MustCompile(`(?m)^\| \*\*(.+?)\*\* \|(.*)\|$`).FindAllStringSubmatch(page, -1) {
		listed = append(listed, row[1])
		if cells := strings.Split(row[2], "|"); len(cells) != 3 || strings.TrimSpace(cells[2]) == "" {
			t.Errorf("%s has no reason", row[1])
		}
	}
	expect.Same(t, "the differences", slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(known)))
}
