//go:build unix

package sqlite_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store"
)

func TestAStoreThatLostItsFileRefusesEverything(t *testing.T) {
	for name, harm := range map[string]func(t *testing.T, dir, path string) error{
		"folder deleted": func(_ *testing.T, dir, _ string) error { return os.RemoveAll(dir) },
		"folder moved":   func(t *testing.T, dir, _ string) error { return os.Rename(dir, filepath.Join(t.TempDir(), "moved")) },
		"file deleted":   func(_ *testing.T, _, path string) error { return os.Remove(path) },
		"log deleted":    func(_ *testing.T, _, path string) error { return os.Remove(path + "-wal") },
		"file replaced": func(t *testing.T, _, path string) error {
			_, other := saved(t)
			return os.Rename(other, path)
		},
		"folder made anew": func(t *testing.T, dir, _ string) error {
			return errors.Join(os.RemoveAll(dir), open(t, dir).Update(t.Context(), increment("x")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir, path := saved(t)
			s := open(t, dir)
			is(t, s.Update(t.Context(), func(tx store.Tx) error {
				return errors.Join(increment("x")(tx), harm(t, dir, path))
			}), store.ErrGone)
			is(t, s.Update(t.Context(), increment("x")), store.ErrGone)
			is(t, s.View(t.Context(), func(store.Reader) error { return nil }), store.ErrGone)
			is(t, s.Check(t.Context()), store.ErrGone)
		})
	}
}
