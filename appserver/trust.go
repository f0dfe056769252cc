package appserver

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// projects is the user's verdict on each folder.
type projects map[string]project

type project struct {
	Trust string `json:"trust_level"`
}

// find ignores case on Windows, where Codex writes its keys in lower case.
func (p projects) find(dir string) (project, bool) {
	found, ok := p[dir]
	if !ok && runtime.GOOS == "windows" {
		for _, key := range slices.Sorted(maps.Keys(p)) {
			if strings.EqualFold(key, dir) {
				return p[key], true
			}
		}
	}
	return found, ok
}

// trustOf returns trusted, untrusted or "". As in Codex, a verdict covers the
// folder itself, or the whole Git repository of which it is the root.
func (p projects) trustOf(cwd string) string {
	if cwd == "" {
		return ""
	}
	for _, dir := range []string{cwd, repositoryRoot(cwd)} {
		resolved, _ := filepath.EvalSymlinks(dir)
		for _, key := range []string{resolved, filepath.Clean(dir)} {
			if project, ok := p.find(key); ok && dir != "" {
				return project.Trust
			}
		}
	}
	return ""
}

// repositoryRoot returns the main checkout of the repository around dir, or "".
// A .git folder with no HEAD, such as a sandbox leaves behind, makes no repository.
func repositoryRoot(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git", "HEAD")); err == nil {
			return dir
		}
		if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil && !info.IsDir() {
			return mainCheckout(dir)
		}
	}
	return ""
}

// mainCheckout follows a worktree's link. The repository must link back, or
// any folder could borrow a trusted one's rights by naming it.
func mainCheckout(worktree string) string {
	marker := filepath.Join(worktree, ".git")
	entry := linkIn(marker, "gitdir:")
	if filepath.Base(filepath.Dir(entry)) != "worktrees" {
		return ""
	}
	named, _ := os.Stat(linkIn(filepath.Join(entry, "gitdir"), ""))
	actual, _ := os.Lstat(marker)
	if !os.SameFile(named, actual) {
		return ""
	}
	return filepath.Join(entry, "..", "..", "..")
}

// linkIn returns the path that one of Git's link files holds after prefix.
func linkIn(file, prefix string) string {
	text, _ := os.ReadFile(file)
	target := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if !filepath.IsAbs(target) {
		return filepath.Join(filepath.Dir(file), target)
	}
	return filepath.Clean(target)
}
