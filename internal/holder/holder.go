// Package holder tells which process has a thread's writer lock, without ever
// keeping Codex from taking it.
package holder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Folder is where a Codex home keeps its writer locks.
const Folder = "thread-writer-locks"

const suffix = ".lock"

// State is what a thread's writer lock shows.
type State struct {
	// Known is false where the lock cannot be seen.
	Known, Held bool
	// PID is 0 if the holder cannot be named.
	PID     int
	Program string
}

var free = State{Known: true}

// Of looks at one thread of the Codex home in dir, which is "" for a home on
// another machine.
func Of(dir, thread string) State {
	if dir == "" {
		return State{}
	}
	return look(filepath.Join(dir, Folder, thread+suffix), newTable())
}

// Snapshot is every writer lock of a home at one moment. The zero value knows nothing.
type Snapshot struct {
	// Taken has each thread that is not known to be free.
	Taken map[string]State
	rest  State
}

// Of returns the state of one thread's lock.
func (s Snapshot) Of(thread string) State {
	if state, taken := s.Taken[thread]; taken {
		return state
	}
	return s.rest
}

// All looks at every thread of the Codex home in dir.
func All(dir string) Snapshot {
	if dir == "" {
		return Snapshot{}
	}
	files, err := os.ReadDir(filepath.Join(dir, Folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Snapshot{}
	}
	all, locks := Snapshot{Taken: map[string]State{}, rest: free}, newTable()
	for _, file := range files {
		thread, isLock := strings.CutSuffix(file.Name(), suffix)
		if !isLock || file.Name() == coordination {
			continue
		}
		if state := look(filepath.Join(dir, Folder, file.Name()), locks); state != free {
			all.Taken[thread] = state
		}
	}
	return all
}

// table finds a lock file among the system's locks. Its answer is not Known
// where the system does not show them all.
type table func(file fs.FileInfo) State

func look(path string, locks table) State {
	file, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return free
	case err != nil || !file.Mode().IsRegular():
		return State{}
	}
	// A killed process leaves its file behind, so that alone proves nothing.
	if state := locks(file); state.Known {
		return state
	}
	return probe(path)
}
