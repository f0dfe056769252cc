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

// home confines every read to one folder.
type home struct {
	root *os.Root
	path string
}

// inHome calls use with the file's name within its home, under a time limit.
func inHome[T any](ctx context.Context, file File, limit time.Duration, use func(context.Context, home, string) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, ErrTimeout)
	defer cancel()
	name, err := file.nameInHome()
	if err != nil {
		return none, err
	}
	root, err := os.OpenRoot(file.Home)
	if err != nil {
		return none, withoutPath(err)
	}
	defer root.Close()
	return use(ctx, home{root, file.Home}, name)
}

func (f File) nameInHome() (string, error) {
	if f.Path == "" {
		return "", ErrNotFound
	}
	if name, err := filepath.Rel(f.Home, f.Path); err == nil && filepath.IsLocal(name) {
		return name, nil
	}
	// The two may spell the home differently, so find the folder that is the home.
	want, err := os.Stat(f.Home)
	if err != nil {
		return "", withoutPath(err)
	}
	for dir := filepath.Clean(f.Path); dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if got, err := os.Stat(dir); err == nil && os.SameFile(got, want) {
			if name, err := filepath.Rel(dir, f.Path); err == nil && filepath.IsLocal(name) {
				return name, nil
			}
		}
	}
	return "", ErrOutsideHome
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

// lstat refuses a link in any part of the name.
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

func (h home) stillInPlace() bool {
	opened, errOpened := h.root.Stat(".")
	named, errNamed := os.Stat(h.path)
	return errOpened == nil && errNamed == nil && os.SameFile(opened, named)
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
