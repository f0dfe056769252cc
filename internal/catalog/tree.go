package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// coarsest is the widest step of a file system's clock.
	coarsest = 2 * time.Second
	// copyWait is how long a new file may rest and still be only part of a copy.
	copyWait = 10 * time.Second
)

// stamp is the time of a folder when it was last looked at.
type stamp struct {
	modified time.Time
	// settled is false while another change could leave the same time.
	settled bool
}

// moved reports whether the folder may have changed since the last call.
func (s *stamp) moved(path string) bool {
	was := *s
	*s = stamp{settled: true}
	if info, err := os.Stat(path); err == nil {
		*s = stamp{info.ModTime(), time.Since(info.ModTime()).Abs() > coarsest}
	}
	return !was.settled || !was.modified.Equal(s.modified)
}

// tree remembers the names of a home's rollouts, and reads again only the
// folders that have changed.
type tree struct {
	root    folder
	scanned bool
	hasRow  func(id string) bool
	// arriving has the new files that have no row yet, and could still be growing.
	arriving map[File]arrival
}

type arrival struct {
	size int64
	at   time.Time
}

type folder struct {
	stamp
	rollouts []string // sorted
	folders  map[string]*folder
}

// rescan names the threads whose files came or went. The first finds no news.
func (t *tree) rescan(root string, n *news) {
	if !t.scanned {
		t.root.rescan(root, MaxDepth, func(File) {})
		t.scanned, t.arriving = true, map[File]arrival{}
		return
	}
	t.root.rescan(root, MaxDepth, func(file File) {
		n.name(file.ID(), file)
		t.arriving[file] = arrival{size: -1}
	})
	for file, was := range t.arriving {
		switch info, err := os.Stat(file.Path()); {
		case err != nil, t.hasRow(file.ID()), info.Size() == was.size && time.Since(was.at) > copyWait:
			delete(t.arriving, file)
		case info.Size() != was.size:
			t.arriving[file] = arrival{info.Size(), time.Now()}
			n.name(file.ID(), file)
		}
	}
}

func (f *folder) rescan(path string, depth int, changed func(File)) {
	if f.moved(path) {
		rollouts, folders := readFolder(path)
		for _, pair := range [][2][]string{{rollouts, f.rollouts}, {f.rollouts, rollouts}} {
			for _, name := range pair[0] {
				if _, both := slices.BinarySearch(pair[1], name); !both {
					changed(File{path, name})
				}
			}
		}
		was := f.folders
		f.rollouts, f.folders = slices.Clip(rollouts), nil
		if depth > 0 && len(folders) > 0 {
			f.folders = map[string]*folder{}
			for _, name := range folders {
				if f.folders[name] = was[name]; was[name] == nil {
					f.folders[name] = &folder{}
				}
				delete(was, name)
			}
		}
		for name, gone := range was {
			gone.each(filepath.Join(path, name), changed)
		}
	}
	for name, inner := range f.folders {
		inner.rescan(filepath.Join(path, name), depth-1, changed)
	}
}

func (f *folder) each(path string, visit func(File)) {
	for _, name := range f.rollouts {
		visit(File{path, name})
	}
	for name, inner := range f.folders {
		inner.each(filepath.Join(path, name), visit)
	}
}
