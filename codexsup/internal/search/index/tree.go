package index

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/codexsup/go-sdk/internal/catalog"
)

// stamp tells one state of a file from another. It is zero if there is no file.
type stamp struct{ size, modified, inode int64 }

func stampOf(info fs.FileInfo, err error) stamp {
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), inodeOf(info)}
}

// sighting is a rollout as it was last seen on disk.
type sighting struct {
	// name is its path within the home.
	name string
	stamp
}

func (s sighting) packed() bool { return strings.HasSuffix(s.name, ".zst") }

func (s sighting) archived() bool { return strings.HasPrefix(s.name, catalog.Archive) }

// outranks says which of a rollout's two places counts: the plain one, and then the one outside the archive.
func (s sighting) outranks(other sighting) bool {
	if s.packed() != other.packed() {
		return other.packed()
	}
	return !s.archived() && other.archived()
}

// tree is the files of a home.
type tree struct {
	home  string
	roots [2]*folder
	// names is the file of titles.
	names stamp
	// notices is nil where changes are not reported, and then every folder is read at each look.
	notices *notices
}

type folder struct {
	name     string
	inode    int64
	rollouts []sighting
	folders  []*folder
	// watch is what notices knows the folder by, or 0 if it does not.
	watch int
}

func newTree(home string, resident bool) *tree {
	// In this order a rollout that is being archived is seen at least once.
	t := &tree{home: home, roots: [2]*folder{{name: catalog.Sessions}, {name: catalog.Archive}}}
	if resident {
		t.notices = openNotices()
	}
	return t
}

func (t *tree) close() {
	t.notices.close()
	t.notices = nil
}

// look brings the tree up to date, and reports whether it may have changed.
func (t *tree) look() (changed bool) {
	quiet := t.notices.take()
	for _, root := range t.roots {
		// Nothing reports that a root was made, or that the home was swapped for another.
		now := stampOf(os.Stat(filepath.Join(t.home, root.name)))
		if now.inode != root.inode || now == (stamp{}) {
			changed = changed || len(root.rollouts)+len(root.folders) > 0
			*root = folder{name: root.name, inode: now.inode}
		}
		if now != (stamp{}) {
			changed = t.refresh(root, catalog.MaxDepth, quiet) || changed
		}
	}
	was := t.names
	t.names = stampOf(os.Stat(filepath.Join(t.home, catalog.NameFile)))
	return changed || t.names != was
}

func (t *tree) refresh(f *folder, depth int, quiet func(watch int) bool) (changed bool) {
	if changed = !quiet(f.watch); changed {
		t.read(f, depth)
	}
	for _, inner := range f.folders {
		changed = t.refresh(inner, depth-1, quiet) || changed
	}
	return changed
}

func (t *tree) read(f *folder, depth int) {
	path := filepath.Join(t.home, f.name)
	// The watch comes first, so that no write falls between the two.
	f.watch = t.notices.watch(path)
	entries, err := os.ReadDir(path)
	if err != nil {
		f.watch = 0
	}
	known := map[string]*folder{}
	for _, inner := range f.folders {
		known[inner.name] = inner
	}
	f.rollouts, f.folders = make([]sighting, 0, len(entries)), nil
	for _, entry := range entries {
		isFolder := entry.IsDir() && depth > 0
		if !isFolder && !catalog.IsRollout(entry) {
			continue
		}
		seen := sighting{f.name + string(filepath.Separator) + entry.Name(), stampOf(entry.Info())}
		switch inner := known[seen.name]; {
		case seen.stamp == stamp{}:
		case !isFolder:
			f.rollouts = append(f.rollouts, seen)
		case inner != nil && inner.inode == seen.inode:
			f.folders = append(f.folders, inner)
		default:
			f.folders = append(f.folders, &folder{name: seen.name, inode: seen.inode})
		}
	}
}

// each visits every rollout. One may be in two places for a moment.
func (t *tree) each(visit func(*sighting)) {
	var descend func(*folder)
	descend = func(f *folder) {
		for i := range f.rollouts {
			visit(&f.rollouts[i])
		}
		for _, inner := range f.folders {
			descend(inner)
		}
	}
	for _, root := range t.roots {
		descend(root)
	}
}
