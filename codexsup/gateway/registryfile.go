package gateway

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/privatefile"
)

// registryFile keeps the registry for every process on one state folder.
type registryFile struct {
	path string
	// seen points to nil if there was no file.
	seen atomic.Pointer[fs.FileInfo]
}

func (f *registryFile) unchanged() bool {
	seen := f.seen.Load()
	now, err := os.Stat(f.path)
	if seen == nil || *seen == nil || err != nil {
		return seen != nil && *seen == nil && errors.Is(err, fs.ErrNotExist)
	}
	return os.SameFile(*seen, now) && now.ModTime().Equal((*seen).ModTime()) && now.Size() == (*seen).Size()
}

func (f *registryFile) read() (data []byte, adopted func(), err error) {
	info, err := os.Stat(f.path)
	if err == nil {
		data, err = os.ReadFile(f.path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, f.failure(err)
	}
	return data, func() { f.seen.Store(&info) }, nil
}

func (f *registryFile) update(edit func([]byte) ([]byte, error)) error {
	lock := flock.New(f.path + ".lock")
	if err := errors.Join(os.MkdirAll(filepath.Dir(f.path), 0o700), lock.Lock()); err != nil {
		return f.failure(err)
	}
	defer lock.Close()
	data, _, err := f.read()
	if err == nil {
		data, err = edit(data)
	}
	if err != nil {
		return err
	}
	if err := privatefile.Write(f.path, data); err != nil {
		return f.failure(err)
	}
	f.seen.Store(nil)
	return nil
}

// failure keeps the cause, which has paths in it, out of what callers are sent.
func (f *registryFile) failure(cause error) error {
	return errors.Join(codexsup.ErrUnavailable.Errorf(
		"%s in the state folder cannot be used; mend it, or remove it and pair again", filepath.Base(f.path)).Lasting(), cause)
}
