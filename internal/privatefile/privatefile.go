// Package privatefile keeps small files that only their owner may read, and
// that no reader ever sees half written.
package privatefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces a file, and makes its folder if need be.
func Write(path string, data []byte) error { return place(path, data, os.Rename) }

// ReadOrCreate reads a file, and first gives it the data if it does not exist.
// Processes that race all read the same.
func ReadOrCreate(path string, data []byte) ([]byte, error) {
	if existing, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return existing, err
	}
	if err := place(path, data, os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.ReadFile(path)
}

func place(path string, data []byte, move func(from, to string) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return move(draft.Name(), path)
}
