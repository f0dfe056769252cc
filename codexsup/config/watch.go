package config

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle lets the several steps of one save count as one edit.
const settle = 50 * time.Millisecond

// Watch calls changed with what the file at path holds now, and again whenever
// that changes, also through an include or a secret's file. It blocks until ctx
// ends and then returns nil; an error means that it cannot watch.
//
// When changed gets an error, the caller should keep its last good Config. A
// file that is removed is such an error, never a return to the defaults, and a
// file that is not there yet is waited for in silence.
func Watch(ctx context.Context, path string, changed func(Config, error)) error {
	notices, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch %s: %w", path, err)
	}
	defer notices.Close()
	w := watcher{notices: notices, changed: changed}
	due := time.After(0)
	for {
		var stale bool
		select {
		case <-ctx.Done():
			return nil
		case event := <-notices.Events:
			stale = w.paths[filepath.Clean(event.Name)]
		case lost := <-notices.Errors:
			stale = lost != nil // Any of the lost events may have been an edit.
		case <-due:
			due = nil
			if stale, err = w.reload(path); err != nil {
				return fmt.Errorf("cannot watch %s: %w", path, err)
			}
		}
		if stale && due == nil {
			due = time.After(settle)
		}
	}
}

type watcher struct {
	notices *fsnotify.Watcher
	changed func(Config, error)
	// paths are the files that matter and the folders above them.
	paths map[string]bool
	last  *reading
}

type reading struct {
	config  Config
	failure string
}

// reload is stale if it read a file before that file was watched.
func (w *watcher) reload(path string) (stale bool, _ error) {
	f := newFiles(path)
	config, loadErr := f.load()
	if stale, err := w.follow(f.wanted); stale || err != nil {
		return stale, err
	}
	if f.missing {
		if w.last == nil {
			return false, nil
		}
		config, loadErr = Config{}, fmt.Errorf("the configuration %s is gone (%w); write {} in it for the defaults", f.main, fs.ErrNotExist)
	}
	if now := (&reading{config, fmt.Sprint(loadErr)}); !reflect.DeepEqual(now, w.last) {
		w.last = now
		w.changed(config, loadErr)
	}
	return false, nil
}

// follow watches folders, since a save may replace a file. It reports whether
// anything new is watched.
func (w *watcher) follow(files map[string]bool) (grown bool, _ error) {
	paths, dirs := map[string]bool{}, map[string]bool{}
	for file := range files {
		trace(file, paths, dirs, 0)
	}
	// A folder that was removed and made again has lost its watch.
	watched := map[string]bool{}
	for _, dir := range w.notices.WatchList() {
		if watched[dir] = true; !dirs[dir] {
			_ = w.notices.Remove(dir) // It may be gone already.
		}
	}
	grown = !maps.Equal(paths, w.paths)
	w.paths = paths
	for dir := range dirs {
		if watched[dir] {
			continue
		}
		switch err := w.notices.Add(dir); {
		case err == nil, os.IsNotExist(err):
			grown = true
		case !os.IsPermission(err): // Load has said so, if it matters.
			return false, err
		}
	}
	return grown, nil
}

// trace follows path as the system would, and returns the folder it leads to. It notes
// each name on the way, and the folders in which the file, a link, or the first
// missing name may change. Those are real paths, as events have them.
func trace(path string, paths, dirs map[string]bool, links int) (folder string, exists bool) {
	const maxLinks = 40
	dir := filepath.Dir(path)
	if dir == path {
		return path, true
	}
	if dir, exists = trace(dir, paths, dirs, links); !exists {
		return "", false
	}
	path = filepath.Join(dir, filepath.Base(path))
	paths[path] = true
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return path, true
	}
	dirs[dir] = true
	link, err := os.Readlink(path)
	if err != nil || links == maxLinks {
		return "", false
	}
	if !filepath.IsAbs(link) {
		link = filepath.Join(dir, link)
	}
	return trace(filepath.Clean(link), paths, dirs, links+1)
}
