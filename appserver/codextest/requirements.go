package codextest

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Require puts the home's Codex under an administrator's requirements.toml. It
// works on Linux alone, and changes [Home.Codex], so call it before anything is
// started. A later call replaces the text, also for a Codex that runs.
//
// Codex reads that file only from /etc/codex, so it is given an /etc of its own.
func (h *Home) Require(toml string) {
	dir := filepath.Join(filepath.Dir(h.User), "managed")
	launcher := filepath.Join(dir, "bin", "codex")
	h.must(os.MkdirAll(filepath.Dir(launcher), 0o700))
	h.must(os.WriteFile(filepath.Join(dir, "requirements.toml"), []byte(toml), 0o600))
	if h.Codex == launcher {
		return
	}
	words := []string{filepath.Join(h.resources(), "bwrap"), "--dev-bind", "/", "/", "--tmpfs", "/etc"}
	for _, kept := range []string{"/etc/passwd", "/etc/group", "/etc/hosts"} {
		words = append(words, "--ro-bind-try", kept, kept)
	}
	words = append(words, "--ro-bind", dir, "/etc/codex", h.Codex)
	script := "#!/bin/sh\nexec"
	for _, word := range words {
		script += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	h.must(os.Symlink(h.resources(), filepath.Join(dir, "codex-resources")))
	h.must(writeLauncher(launcher, script+` "$@"`+"\n"))
	h.Codex = launcher
}

// writeLauncher keeps other goroutines from forking meanwhile: a child that
// inherited the open file would make the program too busy to run.
func writeLauncher(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o700) //nolint:gosec // it has to run
}
