package rollout

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// threadFolders hold a home's rollouts. Each may be a link, as to another disk.
var threadFolders = []string{"archived_sessions", "sessions"}

// roots confines each name to its thread folder, or else to the home. It opens
// those as they are needed.
type roots struct {
	home   string
	opened map[string]*os.Root
}

// enter returns the root that a name lies in, and the name within that.
func (r roots) enter(name string) (*os.Root, string, error) {
	path := r.home
	if top, rest, _ := strings.Cut(name, string(filepath.Separator)); slices.Contains(threadFolders, top) {
		path, name = filepath.Join(path, top), filepath.Clean(rest)
	}
	if r.opened[path] == nil {
		root, err := os.OpenRoot(path)
		if err != nil {
			return nil, "", err
		}
		r.opened[path] = root
	}
	return r.opened[path], name, nil
}

func (r roots) Lstat(name string) (fs.FileInfo, error) {
	root, name, err := r.enter(name)
	if err != nil {
		return nil, err
	}
	return root.Lstat(name)
}

func (r roots) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	root, name, err := r.enter(name)
	if err != nil {
		return nil, err
	}
	return root.OpenFile(name, flag, perm)
}

// FS is only for finding names, and confines nothing.
func (r roots) FS() fs.FS { return os.DirFS(r.home) }

func (r roots) stillInPlace() bool {
	for path, root := range r.opened {
		opened, errOpened := root.Stat(".")
		named, errNamed := os.Stat(path)
		if errOpened != nil || errNamed != nil || !os.SameFile(opened, named) {
			return false
		}
	}
	return true
}

func (r roots) close() {
	for _, root := range r.opened {
		_ = root.Close()
	}
}
