package filewatch

import (
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// shared is the system watcher, while anything is watched.
var shared struct {
	// changing is held across calls to the system watcher, which on some
	// systems wait for its notices to be read.
	changing sync.Mutex
	system   *fsnotify.Watcher

	mu      sync.Mutex
	watches map[string]map[*Watch]bool
}

// Watch is one interest in one path.
type Watch struct {
	path   string
	notify func(name string)
}

// Start calls notify with the base name of whatever changes: the file at path,
// or an entry of the folder at path. The name is "" when notices were lost.
// notify must neither block nor use this package.
//
// A watch follows what is at path now, so start another once that is replaced.
func Start(path string, notify func(name string)) (*Watch, error) {
	if path == "" {
		return nil, fs.ErrNotExist
	}
	// The system reports a file under one name, however many lead to it.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	shared.changing.Lock()
	defer shared.changing.Unlock()
	if shared.system == nil {
		system, err := fsnotify.NewWatcher()
		if err != nil {
			return nil, err
		}
		shared.system = system
		go relay(system)
	}
	w := &Watch{path: path, notify: notify}
	shared.mu.Lock()
	if shared.watches == nil {
		shared.watches = map[string]map[*Watch]bool{}
	}
	if shared.watches[path] == nil {
		shared.watches[path] = map[*Watch]bool{}
	}
	shared.watches[path][w] = true
	shared.mu.Unlock()
	if err := shared.system.Add(path); err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

// Stop ends the watch. It may be called again, and on nil.
func (w *Watch) Stop() {
	if w != nil {
		shared.changing.Lock()
		defer shared.changing.Unlock()
		w.remove()
	}
}

func (w *Watch) remove() {
	shared.mu.Lock()
	others := shared.watches[w.path]
	last := others[w] && len(others) == 1
	if delete(others, w); last {
		delete(shared.watches, w.path)
	}
	idle := len(shared.watches) == 0
	shared.mu.Unlock()
	switch {
	case last && idle:
		_ = shared.system.Close()
		shared.system = nil
	case last:
		_ = shared.system.Remove(w.path) // A file that is gone has lost its watch already.
	}
}

func relay(system *fsnotify.Watcher) {
	for {
		select {
		case event, open := <-system.Events:
			if !open {
				return
			}
			shared.mu.Lock()
			for _, path := range []string{event.Name, filepath.Dir(event.Name)} {
				for w := range shared.watches[path] {
					w.notify(filepath.Base(event.Name))
				}
			}
			shared.mu.Unlock()
		case _, open := <-system.Errors:
			if !open {
				return
			}
			shared.mu.Lock()
			for _, watches := range shared.watches {
				for w := range watches {
					w.notify("")
				}
			}
			shared.mu.Unlock()
		}
	}
}
