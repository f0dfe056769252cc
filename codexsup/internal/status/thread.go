package status

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/filewatch"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/rollout"
)

// maxDetail bounds [api.Work.Detail], in bytes.
const maxDetail = 500

// What an item is doing.
const (
	needsApproval  = "needs approval"
	needsAnswer    = "needs an answer"
	thinking       = "thinking"
	runningCommand = "running a command"
	editingFiles   = "editing files"
	usingTool      = "using a tool"
	runningTurn    = "running a turn"
	runningAgent   = "running a spawned agent"
	completed      = "finished"
	stopped        = "stopped"
	failed         = "failed"
	died           = "its process ended in mid-turn"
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

// read takes in what the rollout has gained, and calls step as each turn ends.
func (t *thread) read(ctx context.Context, dir string, step func()) {
	if t.unread = errNoFiles; dir == "" {
		return
	}
	steps, err := rollout.ReadProgress(ctx, rollout.File{Home: dir, Path: t.Path, ThreadID: t.ID}, t.progress)
	t.unread = err
	for i, progress := range steps {
		t.died = t.died && progress.Written.Equal(t.progress.Written)
		if t.progress = progress; i < len(steps)-1 {
			step()
		}
	}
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

// standing is the thread's own state, apart from what it has spawned. Its State is empty if it has none.
func (t *thread) standing() api.Work {
	p, active := t.progress, t.Status.Type == appserver.StatusActive
	work := func(state api.WorkState, since time.Time, doing, detail string) api.Work {
		return api.Work{
			TurnID: p.TurnID, State: state, Since: cmp.Or(since, t.changed, time.Unix(t.UpdatedAt, 0)).Unix(), Doing: doing, Detail: oneLine(detail),
			Joinable: active && (state == api.WorkWaiting || state == api.WorkWorking),
		}
	}
	var call rollout.Call
	if len(p.Calls) > 0 {
		call = p.Calls[0]
	}
	switch flags := t.Status.ActiveFlags; {
	case slices.Contains(flags, "waitingOnApproval"):
		return work(api.WorkWaiting, cmp.Or(t.changed, call.At), needsApproval, call.Command)
	case slices.Contains(flags, "waitingOnUserInput"):
		return work(api.WorkWaiting, cmp.Or(t.changed, call.At), needsAnswer, "")

	// A rollout is written from the first message on.
	case active && (t.unread != nil || p.Phase == rollout.NoTurn):
		return work(api.WorkWorking, time.Time{}, runningTurn, "")
	case errors.Is(t.unread, rollout.ErrNotFound):
	case t.unread != nil && t.Status.Type == appserver.StatusSystemError:
		return work(api.WorkFailed, time.Time{}, failed, "")
	case t.unread != nil && t.inDaemon() && !t.changed.IsZero():
		return work(api.WorkFinished, time.Time{}, completed, "")
	case t.unread != nil && !t.inDaemon() && t.lock.Held:
		return work(api.WorkUnknown, time.Time{}, "open, with a rollout that cannot be read", "")
	case t.unread != nil, p.Phase == rollout.NoTurn:

	case p.Phase == rollout.Completed:
		return work(api.WorkFinished, p.Ended, completed, p.Text)
	case p.Phase == rollout.Interrupted:
		return work(api.WorkFinished, p.Ended, stopped, "")
	case p.Phase == rollout.Failed:
		return work(api.WorkFailed, p.Ended, failed, p.Text)
	case t.died:
		return work(api.WorkFailed, p.Written, died, "")

	case t.inDaemon():
		return work(api.WorkWorking, p.Started, activity(call), call.Command)
	case !t.lock.Held:
		return work(api.WorkUnknown, p.Written, "running a turn, unless its process has ended", "")
	case call.Tool == "request_user_input":
		return work(api.WorkWaiting, call.At, needsAnswer, "")
	case call.Tool == "", call.Tool == "wait_agent", p.NeverAsks:
		return work(api.WorkWorking, p.Started, activity(call), call.Command)
	default:
		return work(api.WorkUnknown, call.At, activity(call)+", or needs approval", call.Command)
	}
	return api.Work{}
}

func activity(call rollout.Call) string {
	switch call.Tool {
	case "":
		return thinking
	case "exec_command", "write_stdin", "shell", "shell_command":
		return runningCommand
	case "apply_patch":
		return editingFiles
	case "wait_agent":
		return runningAgent
	}
	return usingTool
}

func oneLine(text string) string {
	return textx.Clip(strings.Join(strings.Fields(text), " "), maxDetail, "…")
}
