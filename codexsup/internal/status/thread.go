package status

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/filewatch"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/rollout"
)

// thread is all that is known of one thread. The rollout says when its turns
// begin and end, and the daemon whether a running one waits.
type thread struct {
	// Thread has the daemon's Status, which is notLoaded if the daemon lacks it.
	appserver.Thread
	// changed is when the daemon last gave another status, and zero if it has not.
	changed time.Time
	// told is the name and the rollout as the daemon last gave them.
	told string
	wait wait

	progress rollout.Progress
	// unread is why the rollout could not be read.
	unread error
	watch  *filewatch.Watch

	// lock is as it was when last looked at, and died means that the process of the open turn is gone.
	lock holder.State
	died bool
}

// errNoFiles stands for the rollouts of a home on another machine.
var errNoFiles = errors.New("the home's files cannot be seen")

func (t *thread) inDaemon() bool { return t.Status.Type != appserver.StatusNotLoaded }

// setStatus takes the daemon's word. fresh is false for what it says as a watch begins.
func (t *thread) setStatus(now appserver.Status, fresh bool) {
	was := t.Status
	t.Status = now
	gained := slices.ContainsFunc(now.ActiveFlags, func(flag string) bool { return !slices.Contains(was.ActiveFlags, flag) })
	t.wait.unnamed = t.wait.unnamed || gained
	// Being loaded or unloaded is no step of any turn.
	busy := func(s appserver.Status) bool { return s.Type == appserver.StatusActive }
	if fresh && (gained || busy(was) != busy(now) || len(was.ActiveFlags) != len(now.ActiveFlags)) {
		t.changed = time.Now()
	}
}

// read takes in what the rollout has gained, and calls ended with the end of each turn in that.
func (t *thread) read(ctx context.Context, dir string, ended func(api.Work)) {
	if t.unread = errNoFiles; dir == "" {
		return
	}
	steps, err := rollout.ReadProgress(ctx, rollout.File{Home: dir, Path: t.Path, ThreadID: t.ID}, t.progress)
	t.unread = err
	for _, progress := range steps {
		t.died = t.died && progress.Written.Equal(t.progress.Written)
		known := t.progress.TurnID == progress.TurnID && t.progress.Phase == progress.Phase
		if t.progress = progress; !known && progress.Phase != rollout.Open && progress.Phase != rollout.NoTurn && !t.inherited() {
			ended(t.ending())
		}
	}
}

// inherited reports whether the newest turn came with the thread, as in a fork
// or an import. Codex's ids begin with the time at which they were made.
func (t *thread) inherited() bool {
	timed := func(id string) bool { return len(id) == 36 && id[14] == '7' }
	return timed(t.ID) && timed(t.progress.TurnID) && t.progress.TurnID[:13] < t.ID[:13]
}

// atRisk reports whether the thread's process could die without any notice.
func (t *thread) atRisk() bool {
	return !t.inDaemon() && !t.died && t.progress.Phase == rollout.Open
}

// orphaned reports whether the open turn has no process: nobody holds the
// thread, or its holder has loaded it only since the turn's last step.
func (t *thread) orphaned(dir string) bool {
	if t.progress.Phase != rollout.Open {
		return false
	}
	if !t.inDaemon() && t.lock == (holder.State{Known: true}) {
		return true
	}
	lock, err := os.Stat(lockFile(dir, t.ID))
	return err == nil && !t.progress.Written.IsZero() && lock.ModTime().After(t.progress.Written.Add(clockSlack))
}

// clockSlack covers a rollout's times being cut to milliseconds.
const clockSlack = 2 * time.Millisecond

func lockFile(dir, id string) string { return filepath.Join(dir, holder.Folder, id+".lock") }
