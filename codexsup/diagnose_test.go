package codexsup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// diagnoses checks that a diagnosis has a line with each of the texts, and
// returns its lines.
func (f *fixture) diagnoses(thread string, texts ...string) string {
	f.t.Helper()
	diagnosis, err := f.sup().Diagnose(f.ctx, codexsup.Ref{ThreadID: thread})
	f.ok(err)
	var report string
	for _, finding := range diagnosis.Findings {
		same(f.t, "whether there is advice with: "+finding.Message, finding.Advice != "", finding.Severity != codexsup.SeverityOK)
		report += fmt.Sprintln(finding.Severity, finding.Check, finding.Message, finding.Advice)
	}
	for _, text := range texts {
		if !strings.Contains(report, text) {
			f.t.Fatalf("the diagnosis lacks %q:\n%s", text, report)
		}
	}
	return report
}

func TestDiagnoseReportsAGapBetweenFilesAndDatabase(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.source("a")
	f.home.Add(codextest.Thread{Source: "exec"})
	healthy := f.diagnoses("", "ok codex", f.home.Codex, "lists 1 thread", "ok index", "ok store")
	same(t, "the lines that are not ok", strings.Count(healthy, "\n")-strings.Count("\n"+healthy, "\nok "), 0)
	restored := f.source("b")
	f.diagnoses("", "warning index", restored.ID)
	f.diagnoses("", "lists 2 threads", "ok index")

	_, err := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}}).Diagnose(f.ctx, codexsup.Ref{})
	f.refused(err, codexsup.ErrForbidden)
}

func TestDiagnoseWorksWithoutCodexOrItsHome(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Settings.AppServer.Command, f.opts.CodexHome = filepath.Join(f.home.Work, "no-codex"), filepath.Join(f.home.Work, "no-home")
	f.diagnoses("", "error codex Codex was not found", "npm install", "error home", "ok store")
	f.diagnoses("12345678", "error codex")
}

func TestDiagnoseSaysWhyAThreadIsMissingOrUnreadable(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	elsewhere := codextest.NewHome(t)
	f.opts.Settings.Homes = []codexsup.Home{{Path: elsewhere.Dir}}
	add := func(thread codextest.Thread) string { return f.home.Add(thread).ID }
	sound, gone, torn := f.source("a"), f.source("b"), f.source("c", "d")
	f.ok(os.WriteFile(torn.Path, []byte(strings.Replace(f.read(torn.Path), "}\n", "}\n{\"torn\n", 1)), 0o600))

	other := f.dial(f.home.Options())
	repeated, err := codextest.NewThread(f.ctx, other, "hello")
	f.ok(err)
	native, err := other.ReadThread(f.ctx, repeated)
	f.ok(err)
	f.ok(other.Close())
	f.ok(os.WriteFile(native.Path, []byte(strings.Replace(f.read(native.Path), `"ordinal":3,`, `"ordinal":2,`, 1)), 0o600))
	held, err := codextest.NewThread(f.ctx, f.dial(f.home.Options()), "hello")
	f.ok(err)
	f.ok(os.Remove(gone.Path))

	for id, text := range map[string]string{
		codexsup.ShortID(sound.ID):              "ok thread",
		gone.ID:                                 "error thread",
		torn.ID:                                 "error rollout",
		repeated:                                "ordinal",
		held:                                    "warning holder",
		f.copyPaginated():                       "codex resume",
		f.history(f.chat("go")).ThreadID:        "made for a Chat",
		elsewhere.Add(codextest.Thread{}).ID:    "its host, gateway:local:",
		add(codextest.Thread{Archived: true}):   "Unarchive it",
		add(codextest.Thread{Source: "exec"}):   `the source "exec"`,
		add(codextest.Thread{Parent: sound.ID}): "spawned by thread " + sound.ID,
		add(codextest.Thread{Cwd: filepath.Join(f.home.Work, "merged")}):      "warning folder",
		add(codextest.Thread{Turns: []codextest.Turn{{Assistant: "I see."}}}): "no prompt with text",
		"01900000-0000-7000-8000-000000000001":                                "No Codex home here has",
	} {
		f.diagnoses(id, text)
	}
}
