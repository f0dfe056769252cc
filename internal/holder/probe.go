package holder

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// coordination is the lock that Codex waits for before it tries a writer lock.
const coordination = ".coordination.lock"

const probeWait = 250 * time.Millisecond

// probe tries the lock itself. Codex tries a writer lock only once, so a bare
// probe could fail its resume; under the coordination lock Codex waits instead.
func probe(path string) State {
	ctx, cancel := context.WithTimeout(context.Background(), probeWait)
	defer cancel()
	turn := flock.New(filepath.Join(filepath.Dir(path), coordination), flock.SetFlag(os.O_RDONLY))
	if ours, _ := turn.TryLockContext(ctx, time.Millisecond); !ours {
		return State{}
	}
	defer turn.Close()

	writer := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer writer.Close()
	unheld, err := writer.TryRLock()
	if os.IsNotExist(err) {
		return free
	}
	return State{Known: err == nil, Held: err == nil && !unheld}
}
