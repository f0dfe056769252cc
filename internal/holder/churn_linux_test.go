package holder

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

func TestHeldLocksShowWhileOthersComeAndGo(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, Folder), 0o700); err != nil {
		t.Fatal(err)
	}
	const held = 30
	for i := range held {
		lock := flock.New(filepath.Join(dir, Folder, fmt.Sprint(i, suffix)))
		if err := lock.Lock(); err != nil {
			t.Fatal(err)
		}
		defer lock.Close()
	}
	var churn sync.WaitGroup
	done := make(chan struct{})
	defer churn.Wait()
	defer close(done)
	churn.Go(func() {
		for lock := flock.New(filepath.Join(dir, "other")); ; {
			select {
			case <-done:
				return
			default:
				_ = lock.Lock()
				_ = lock.Unlock()
			}
		}
	})
	for range 50 {
		all := All(dir)
		for i := range held {
			if !all.Of(fmt.Sprint(i)).Held {
				t.Fatalf("lock %d shows as %+v", i, all.Of(fmt.Sprint(i)))
			}
		}
	}
}
