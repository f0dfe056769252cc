package config_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

var update = flag.Bool("update", false, "rewrite the migrated.json5 files in testdata")

// migrated holds the settings that each folder of testdata/migration comes to.
var migrated = map[string]codexsup.Settings{
	"commented": {Supervision: codexsup.On, AllowRawTranscripts: true, Endpoints: []codexsup.Endpoint{
		{ID: "local"},
		{ID: "Build-box", Label: "Build box", URL: "ws://127.0.0.1:4500", AuthTokenEnv: "BUILD_TOKEN"},
	}},
	"conflict":       {Supervision: codexsup.On},
	"strict-json":    {Supervision: codexsup.On, AllowWriteControls: true, AppServer: codexsup.AppServer{RequestTimeout: 5e9}},
	"denied":         {Supervision: codexsup.Off, AllowWriteControls: true},
	"disabled":       {Supervision: codexsup.Off, AllowRawTranscripts: true},
	"never-enabled":  {Supervision: codexsup.Off},
	"codex-disabled": {Supervision: codexsup.Off},
	"explicit-off":   {Supervision: codexsup.Off, Endpoints: []codexsup.Endpoint{{ID: "new"}}},
	"not-an-object":  {},
	"odd-spelling":   {Supervision: codexsup.On},
	"lists-only":     {},
	"windows":        {Supervision: codexsup.On, Endpoints: []codexsup.Endpoint{{ID: "B-ro", Label: "Büro"}}},
	"included":       {Supervision: codexsup.On, AllowWriteControls: true},
}

func legacyFile(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	expect.OK(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "migration", name))))
	return filepath.Join(dir, "openclaw.json")
}

func plan(t *testing.T, path string) config.Edit {
	t.Helper()
	edit, err := config.PlanMigration(path)
	expect.OK(t, err)
	return edit
}

func apply(t *testing.T, edit config.Edit) (backup string) {
	t.Helper()
	backup, err := edit.Apply()
	expect.OK(t, err)
	return backup
}

func TestLegacySupervisorConfigMigratesToTheCanonicalShape(t *testing.T) {
	for name, want := range migrated {
		t.Run(name, func(t *testing.T) {
			path := legacyFile(t, name)
			before := load(t, path)
			expect.Contains(t, strings.Join(before.Warnings, "\n"), "until the file is migrated")
			if before.Settings.Supervision == codexsup.On {
				t.Error("the retired plugin's entry was read before the migration")
			}

			edit := plan(t, path)
			original := read(t, edit.Path())
			same(t, read(t, apply(t, edit)), original)
			same(t, load(t, path).Settings, want)

			golden := filepath.Join("testdata", "migration", name, "migrated.json5")
			if *update {
				write(t, golden, read(t, edit.Path()))
			}
			same(t, read(t, edit.Path()), read(t, golden))

			again := plan(t, path)
			same(t, []any{again.Empty(), again.Diff(), apply(t, again)}, []any{true, "", ""})
		})
	}
}

const legacy = `{plugins: {entries: {"codex-supervisor": {enabled: true}}}}`

func TestAnEditKeepsTheModeAndTheLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	target, link := file(t, legacy), filepath.Join(t.TempDir(), "link.json5")
	expect.OK(t, os.Chmod(target, 0o640))
	expect.OK(t, os.Symlink(target, link))

	backup := apply(t, plan(t, link))
	same(t, load(t, target).Settings.Supervision, codexsup.On)
	_, err := os.Readlink(link)
	expect.OK(t, err)
	for _, path := range []string{target, backup} {
		info, err := os.Stat(path)
		expect.OK(t, err)
		same(t, info.Mode(), os.FileMode(0o640))
	}
	same(t, len(siblings(t, target)), 2)
}

func TestAnEditIsRefusedOnceItsFilesHaveChanged(t *testing.T) {
	for _, changed := range []string{"openclaw.json", "plugins.json5"} {
		path := legacyFile(t, "included")
		edit, before := plan(t, path), siblings(t, path)
		changed = filepath.Join(filepath.Dir(path), changed)
		write(t, changed, read(t, changed)+"// a later thought\n")
		want := read(t, edit.Path())

		if _, err := edit.Apply(); !errors.Is(err, config.ErrChanged) {
			t.Fatalf("got %v, want ErrChanged", err)
		}
		same(t, read(t, edit.Path()), want)
		same(t, siblings(t, path), before)
	}
}

func TestMigrationRespectsSettingsInOtherFiles(t *testing.T) {
	path := file(t, `{plugins: {entries: {"codex-supervisor": {enabled: true, config: {allowWriteControls: true}}, codex: {$include: "codex.json5"}}}}`)
	write(t, beside(path, "codex.json5"), `{config: {supervision: {enabled: false}}}`)
	apply(t, plan(t, path))
	same(t, load(t, path).Settings, codexsup.Settings{Supervision: codexsup.Off, AllowWriteControls: true})
}

func TestMigrationRefusesWhatNoOneFileHolds(t *testing.T) {
	for main, part := range map[string]string{
		`{plugins: {allow: ["codex-supervisor"], entries: {$include: "part.json5"}}}`:                   `{"codex-supervisor": {enabled: true}}`,
		`{plugins: {entries: {"codex-supervisor": {enabled: true, config: {$include: "part.json5"}}}}}`: `{endpoints: [{id: "a"}]}`,
	} {
		path := file(t, main)
		write(t, beside(path, "part.json5"), part)
		_, err := config.PlanMigration(path)
		expect.Contains(t, mistake(t, err).Problem, "into one file")
	}
}

func TestTheDiffShowsTheChangeAndNoSecret(t *testing.T) {
	diff := plan(t, file(t, "{\n  gateway: {auth: {token: 'hunter2'}},\n  plugins: {allow: [\n    \"codex-supervisor\",\n  ]},\n}\n")).Diff()
	expect.Contains(t, diff, "   gateway: {auth: {token: \"…\"}},\n")
	expect.Contains(t, diff, "-    \"codex-supervisor\",\n+    \"codex\",\n")
}

func TestEnablingEditsTheIncludedFileThatHoldsThePlugin(t *testing.T) {
	const main = `{plugins: {entries: {codex: {$include: "codex.json5"}}}}`
	path := file(t, main)
	write(t, beside(path, "codex.json5"), "{\n  // mine\n}\n")
	edit, err := config.PlanEnable(path, "")
	expect.OK(t, err)
	apply(t, edit)
	same(t, read(t, path), main)
	expect.Contains(t, read(t, edit.Path()), "// mine")
	same(t, load(t, path).Settings.Supervision, codexsup.On)
}

func TestANewFileDoesNotReplaceOneMadeSinceThePlan(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.json5")
	edit, err := config.PlanEnable(path, "")
	expect.OK(t, err)
	write(t, path, off)
	if _, err := edit.Apply(); !errors.Is(err, config.ErrChanged) {
		t.Fatalf("got %v, want ErrChanged", err)
	}
	same(t, read(t, path), off)
}
