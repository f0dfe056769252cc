package rollout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const compressedSuffix = ".zst"

// File names a thread's rollout.
type File struct {
	Home     string // the Codex home, which may itself be a symbolic link
	Path     string // as Codex last reported it; its .zst sibling is read if it is absent
	ThreadID string
}

// home is a Codex home, for one read.
type home struct{ root roots }

// inHome calls use with the file's name within its home, under a time limit.
func inHome[T any](ctx context.Context, file File, limit time.Duration, use func(context.Context, home, string) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, ErrTimeout)
	defer cancel()
	name, err := file.nameInHome()
	if err != nil {
		return none, err
	}
	root := roots{home: file.Home, opened: map[string]*os.Root{}}
	defer root.close()
	return use(ctx, home{root}, name)
}

func (f File) nameInHome() (string, error) {
	if f.Path == "" {
		return "", ErrNotFound
	}
	if name, err := filepath.Rel(f.Home, f.Path); err == nil && filepath.IsLocal(name) {
		return name, nil
	}
	// The two may spell the home differently, or the path may have a link resolved.
	if _, err := os.Stat(f.Home); err != nil {
		return "", withoutPath(err)
	}
	for _, top := range append([]string{"."}, threadFolders...) {
		if name, found := nameBelow(filepath.Join(f.Home, top), f.Path); found {
			return filepath.Join(top, name), nil
		}
	}
	return "", ErrOutsideHome
}

// nameBelow finds which of the folders above path is the given one.
func nameBelow(folder, path string) (string, bool) {
	want, err := os.Stat(folder)
	for dir := filepath.Clean(path); err == nil && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if got, err := os.Stat(dir); err == nil && os.SameFile(got, want) {
			if name, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(name) {
				return name, true
			}
		}
	}
	return "", false
}

// locate picks the plain file, or its compressed sibling if there is none.
func (h home) locate(name string) (string, fs.FileInfo, error) {
	name = strings.TrimSuffix(name, compressedSuffix)
	info, err := h.lstat(name)
	if errors.Is(err, ErrNotFound) {
		name += compressedSuffix
		info, err = h.lstat(name)
	}
	if err == nil && !info.Mode().IsRegular() {
		err = ErrNotRegular
	}
	return name, info, err
}

// lstat refuses a link in any part of the name but its thread folder.
func (h home) lstat(name string) (fs.FileInfo, error) {
	if dir := filepath.Dir(name); dir != "." {
		if _, err := h.lstat(dir); err != nil {
			return nil, err
		}
	}
	info, err := h.root.Lstat(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	// A Windows junction shows as irregular.
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		return nil, ErrSymlink
	}
	return info, nil
}

func withoutPath(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNotFound
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%w: %w", ErrUnreadable, err)
}
