package sqlite

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// owners keeps one file for each owner, who holds an exclusive lock on it.
// Probes take a shared lock, so one probe never mistakes another for the owner.
type owners struct {
	dir   string
	swept sync.Once
	// own also keeps the collector from closing a live owner's file.
	own sync.Map // name → *flock.Flock
}

func (o *owners) add() (string, func(), error) {
	o.swept.Do(o.sweep)
	for {
		name := rand.Text()
		lock := flock.New(filepath.Join(o.dir, name))
		locked, err := lock.TryLock()
		if errors.Is(err, fs.ErrNotExist) {
			if err = os.Mkdir(o.dir, 0o700); err == nil || errors.Is(err, fs.ErrExist) {
				locked, err = lock.TryLock()
			}
		}
		if err != nil {
			return "", nil, err
		}
		// Another process's sweep may meet the file before it is locked. The
		// name is not known to anyone yet, so we just take another.
		if !locked {
			continue
		}
		if _, err := os.Lstat(lock.Path()); errors.Is(err, fs.ErrNotExist) {
			_ = lock.Unlock()
			continue
		}
		o.own.Store(name, lock)
		return name, sync.OnceFunc(func() {
			discard(lock)
			o.own.Delete(name)
		}), nil
	}
}

func (o *owners) alive(name string) bool {
	if _, ok := o.own.Load(name); ok {
		return true
	}
	if name == "" || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "" {
		return false // add never gave this name, and it must not become a path.
	}
	probe := flock.New(filepath.Join(o.dir, name), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	if free {
		discard(probe)
		return false
	}
	return !errors.Is(err, fs.ErrNotExist)
}

// sweep removes the files of owners that died with their process.
func (o *owners) sweep() {
	entries, _ := os.ReadDir(o.dir) // What is missed here waits for the next sweep.
	for _, entry := range entries {
		o.alive(entry.Name())
	}
}

// discard removes the file while it is locked, which add relies on. The
// explicit unlock also frees a copy of the descriptor in a child between fork
// and exec.
func discard(lock *flock.Flock) {
	err := os.Remove(lock.Path())
	_ = lock.Unlock()
	if err != nil {
		_ = os.Remove(lock.Path()) // Windows removes only a file that nobody has open.
	}
}
