package onboard

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
)

// machine makes a throwaway home the user's own.
func machine(t *testing.T) *codextest.Home {
	home := codextest.NewHome(t)
	for _, pair := range home.Env() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	t.Setenv("CODEX_BIN", home.Codex)
	return home
}

// options names a file with the text, or no file for none.
func options(t *testing.T, text string) Options {
	o := Options{ConfigPath: filepath.Join(t.TempDir(), "state", "config.json5"), DetectTimeout: time.Minute}
	if text != "" {
		o.ConfigPath = written(t, text, 0o600)
	}
	return o
}

func written(t *testing.T, text string, mode os.FileMode) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

// expect also holds every outcome but Enabled to leaving the file alone.
func expect(t *testing.T, o Options, want Outcome, apps ...string) (Report, codexsup.Settings) {
	t.Helper()
	before, _ := os.ReadFile(o.ConfigPath)
	report, err := run(t.Context(), o, apps)
	if err != nil || report.Outcome != want {
		t.Fatalf("got %+v and %v, want %s", report, err, want)
	}
	if after, _ := os.ReadFile(o.ConfigPath); (string(after) != string(before)) != (want == Enabled) {
		t.Fatalf("%s left the file as %q", want, after)
	}
	c, err := config.Load(o.ConfigPath)
	if err != nil {
		t.Fatal(err)
	}
	return report, c.Settings
}

func TestAWorkingCodexEnablesSupervisionOnce(t *testing.T) {
	home := machine(t)
	home.Add(codextest.Varied(1, 1)[0])
	o := options(t, "")
	report, settings := expect(t, o, Enabled)
	if report.Version == "" || report.Threads != 1 || report.BackupPath != "" || !strings.Contains(report.Diff, `+            "enabled": true`) {
		t.Errorf("got %+v", report)
	}
	if settings.Supervision != codexsup.On || settings.AllowRawTranscripts || settings.AllowWriteControls || settings.AppServer.Command != "" {
		t.Errorf("got %+v", settings)
	}
	expect(t, o, AlreadyOn)
	if calls := home.Model.Count(); calls != 0 {
		t.Errorf("the check called the model %d times", calls)
	}
}

func TestAnExplicitChoiceIsNeverOverridden(t *testing.T) {
	server := machine(t).Listen(t, appserver.Unix)
	reach := fmt.Sprintf(`config: {appServer: {transport: "unix", url: %q}`, server.URL)
	for text, want := range map[string]Outcome{
		`{plugins: {entries: {codex: {%s, supervision: {enabled: false}}}}}}`:        LeftOff,
		`{plugins: {entries: {codex: {%s}, enabled: false}}}}`:                       LeftOff,
		`{plugins: {entries: {codex: {%s}}}, enabled: false}}`:                       LeftOff,
		`{plugins: {entries: {codex: {%s}}}, deny: ["codex"]}}`:                      LeftOff,
		`{plugins: {entries: {codex: {%s}}}, allow: ["openai"]}}`:                    LeftOff,
		`{plugins: {entries: {codex: {%s}}, "codex-supervisor": {enabled: false}}}}`: NeedsMigration,
		`{plugins: {entries: {codex: {%s}}}}}`:                                       Enabled,
	} {
		expect(t, options(t, fmt.Sprintf(text, reach)), want)
	}
}

func TestACodexInADesktopAppIsRecorded(t *testing.T) {
	home := machine(t)
	t.Setenv("CODEX_BIN", "")
	t.Setenv("PATH", t.TempDir())
	o := options(t, "{}")
	expect(t, o, NotFound)
	if _, settings := expect(t, o, Enabled, filepath.Join(t.TempDir(), "codex"), home.Codex); settings.AppServer.Command != home.Codex {
		t.Errorf("the command is %q", settings.AppServer.Command)
	}
}

func TestABrokenCodexEnablesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	machine(t)
	for script, want := range map[string]Outcome{"exit 1": NotFound, "echo broken; exit 1": CheckFailed, "exit 0": CheckFailed} {
		t.Setenv("CODEX_BIN", written(t, "#!/bin/sh\n"+script, 0o700))
		if report, _ := expect(t, options(t, ""), want); report.Reason == "" {
			t.Errorf("%s: no reason is given", script)
		}
	}
	t.Setenv("CODEX_BIN", written(t, "#!/bin/sh\necho codex; exec sleep 600", 0o700))
	o := options(t, "")
	o.DetectTimeout = 50 * time.Millisecond
	expect(t, o, NotFound)
}
