package sqlite_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

func probe(t *testing.T, s *sqlite.Store, owner string, want bool) {
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 20 {
				if s.Alive(owner) != want {
					t.Errorf("%q is alive: %t", owner, !want)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestAnOwnerDiesWithItsProcess(t *testing.T) {
	dir := t.TempDir()
	c, s := start(t, dir), open(t, dir)
	probed, forgotten := c.ask("own"), c.ask("own")
	probe(t, s, probed, true)
	probe(t, s, forgotten, true)
	c.kill()
	probe(t, s, probed, false)

	_, release, err := s.NewOwner()
	ok(t, err)
	release()
	if left, err := os.ReadDir(filepath.Join(dir, "owners")); err != nil || len(left) > 0 {
		t.Errorf("the sweep left %v (%v)", left, err)
	}
}

func TestProbesNeverKillAnOwnerThatIsBeingMade(t *testing.T) {
	dir := t.TempDir()
	maker, sweeper := open(t, dir), open(t, dir)
	done := make(chan struct{})
	var group sync.WaitGroup
	defer func() { close(done); group.Wait() }()
	group.Go(func() {
		for {
			entries, _ := os.ReadDir(filepath.Join(dir, "owners"))
			for _, entry := range entries {
				sweeper.Alive(entry.Name())
			}
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for range 2000 {
		owner, release, err := maker.NewOwner()
		ok(t, err)
		held := sweeper.Alive(owner)
		release()
		if !held || sweeper.Alive(owner) {
			t.Fatalf("alive while held: %t; after release: %t", held, sweeper.Alive(owner))
		}
	}
}

func TestAChildProcessDoesNotInheritAnOwner(t *testing.T) {
	dir := t.TempDir()
	owner, release, err := open(t, dir).NewOwner()
	ok(t, err)
	start(t, dir).expect(t, "write", "written")
	release()
	probe(t, open(t, dir), owner, false)
}

func TestAnOwnersNameIsNeverAPath(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	ok(t, s.Update(t.Context(), increment("x")))
	probe(t, s, "../chats.db", false)
	holds(t, open(t, dir), 1)
}
