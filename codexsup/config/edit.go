package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// ErrChanged means that a file is no longer what an [Edit] was planned on.
var ErrChanged = errors.New("the configuration changed since the edit was planned")

// Edit is a planned change to one file. The zero value changes nothing.
type Edit struct {
	path, after string
	// seen holds every file that the plan rests on.
	seen   map[string]string
	create bool
}

// Empty reports whether there is nothing to change.
func (e Edit) Empty() bool { return e.path == "" }

// Path is the file that changes, which may be an included one.
func (e Edit) Path() string { return e.path }

var secretMember = regexp.MustCompile(`(?i)((?:token|secret|password|key|authorization)["']?\s*:\s*)(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')`)

// Diff returns the change as a unified diff for people, with the values of
// tokens, keys and passwords hidden.
func (e Edit) Diff() string {
	shown := func(text string) []byte {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text)
		return []byte(secretMember.ReplaceAllString(text, `$1"…"`))
	}
	_, text, _ := strings.Cut(string(diff.Diff(e.path, shown(e.seen[e.path]), e.path, shown(e.after))), "\n")
	return text
}

// Apply replaces the file in one step, keeping its mode and any link to it. It
// returns the path of a copy of the old file, or "" if there was none.
func (e Edit) Apply() (backupPath string, err error) {
	if e.Empty() {
		return "", nil
	}
	if backupPath, err = e.write(); err != nil {
		return "", fmt.Errorf("%s was not changed: %w", e.path, err)
	}
	return backupPath, nil
}

func (e Edit) write() (backup string, err error) {
	target := e.path
	var old fs.FileInfo
	if e.create {
		err = os.MkdirAll(filepath.Dir(target), 0o700)
	} else if target, err = filepath.EvalSymlinks(target); err == nil {
		old, err = os.Stat(target)
	}
	if err != nil {
		return "", errors.Join(e.unchanged(), err)
	}
	draft, err := writeBeside(target, ".tmp", e.after, old)
	if err != nil {
		return "", err
	}
	defer os.Remove(draft)
	if !e.create {
		if backup, err = writeBeside(target, ".bak", e.seen[e.path], old); err != nil {
			return "", err
		}
	}
	// The check comes last, to leave another writer the least time.
	if err = e.unchanged(); err == nil {
		err = os.Rename(draft, target)
	}
	if err != nil && backup != "" {
		_ = os.Remove(backup)
	}
	return backup, err
}

func (e Edit) unchanged() error {
	_, err := os.Lstat(e.path)
	changed := e.create && err == nil
	for path, planned := range e.seen {
		now, err := readFile(path)
		changed = changed || err != nil || now != planned
	}
	if changed {
		return fmt.Errorf("%w; run the command again", ErrChanged)
	}
	return nil
}

// writeBeside makes a new file next to path, with the mode and owner of like.
func writeBeside(path, suffix, content string, like fs.FileInfo) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*"+suffix)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(content)
	if err == nil && like != nil {
		err = errors.Join(keepOwner(file, like), file.Chmod(like.Mode().Perm()))
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
