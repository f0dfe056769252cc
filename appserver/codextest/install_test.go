//go:build unix

package codextest

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const nativeInPrefix = "node_modules/@openai/codex-any/vendor/any/bin/codex"

func writeProgram(t *testing.T, path, script string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestInstallIsWholeOrAbsentAndRunsOnce(t *testing.T) {
	root, bin := t.TempDir(), t.TempDir()
	t.Setenv("PATH", bin)
	expectFailure := func(version, want string) {
		t.Helper()
		if _, err := installUnder(t.Context(), root, version, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
	expectFailure("../latest", "not a Codex version")
	expectFailure("1.2.3", "npm is not on PATH")
	const unpack = `mkdir -p "$(dirname "$3/` + nativeInPrefix + `")" && touch "$3/` + nativeInPrefix + `"`
	writeProgram(t, filepath.Join(bin, "npm"), unpack+"; echo disk full; exit 1")
	expectFailure("1.2.3", "disk full")

	writeProgram(t, filepath.Join(bin, "npm"), unpack)
	var (
		notices    atomic.Int32
		installers sync.WaitGroup
	)
	for range 4 {
		installers.Go(func() {
			path, err := installUnder(t.Context(), root, "1.2.3", func(string) { notices.Add(1) })
			if err != nil || path != filepath.Join(root, "codex-1.2.3", nativeInPrefix) {
				t.Errorf("got %q, %v", path, err)
			}
		})
	}
	installers.Wait()
	if n := notices.Load(); n != 1 {
		t.Errorf("installed %d times", n)
	}
}

func TestFindPrefersTheUsersCodex(t *testing.T) {
	onPath := writeProgram(t, filepath.Join(t.TempDir(), "codex"), "")
	named := writeProgram(t, filepath.Join(t.TempDir(), "mine"), "")
	t.Setenv("CODEXSUP_TEST_CODEX", "")
	t.Setenv("PATH", filepath.Dir(onPath))
	for variable, want := range map[string]string{"": onPath, named: named, named + ".typo": ""} {
		t.Setenv("CODEX_BIN", variable)
		if got, err := Find(t.Context(), nil); got != want || (err != nil) != (want == "") {
			t.Errorf("with CODEX_BIN=%s: got %q, %v", variable, got, err)
		}
	}
}
