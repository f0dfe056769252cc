package sqlite_test

import (
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

func BenchmarkStore(b *testing.B) {
	dir := b.TempDir()
	s, other := open(b, dir), open(b, dir)
	owner, release, err := other.NewOwner()
	ok(b, err)
	defer release()
	run := func(name string, op func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := op(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("Open", func() error {
		s, err := sqlite.Open(b.Context(), dir)
		if err != nil {
			return err
		}
		return s.Close()
	})
	run("Revision", func() error {
		return s.View(b.Context(), func(r store.Reader) error {
			_, err := r.Revision()
			return err
		})
	})
	run("Update", func() error { return s.Update(b.Context(), increment("x")) })
	run("NewOwner", func() error {
		_, release, err := s.NewOwner()
		if err == nil {
			release()
		}
		return err
	})
	run("Alive", func() error {
		s.Alive(owner)
		return nil
	})
}
