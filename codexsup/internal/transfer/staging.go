package transfer

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// newStagingFile makes a private file that Codex can open by name. It is named
// for an owner in the store, so that one left by a crash is known and removed.
func (c *Carrier) newStagingFile() (file *os.File, discard func(), err error) {
	dir, err := filepath.Abs(filepath.Join(c.StateDir, "staging"))
	if err = cmp.Or(err, os.MkdirAll(dir, 0o700)); err != nil {
		return nil, nil, err
	}
	left, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range left {
		if owner, ours := strings.CutSuffix(entry.Name(), ".jsonl"); ours && !c.Store.Alive(owner) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // Another process may be first.
		}
	}
	owner, release, err := c.Store.NewOwner()
	if err != nil {
		return nil, nil, err
	}
	if file, err = os.OpenFile(filepath.Join(dir, owner+".jsonl"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		release()
		return nil, nil, err
	}
	return file, func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
		release()
	}, nil
}
