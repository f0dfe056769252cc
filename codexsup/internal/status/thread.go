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
	"github.com/codexsup/go-sdk/codexsup/internal/records"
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
	outOfReach     = "running a turn on a node that is out of reach"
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
	// wait names the daemon's latest wait, and waitCall the tool call that was open as that began.
	// unnamed means that another has begun since the rollout was read.
	wait, waitCall string
	unnamed        bool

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
	t.unnamed = t.unnamed || gained
	// Being loaded or unloaded is no step of any turn.
	busy := func(s appserver.Status) bool { return s.Type == appserver.StatusActive }
	if fresh && (gained || busy(was) != busy(now) || len(was.ActiveFlags) != len(now.ActiveFlags)) {
		t.changed = time.Now()
	}
}

// nameWait goes by the newest tool call where it can, so that a tracker which
// starts anew, as on a node that comes back, gives the same name. Without
// joining the turn, the daemon does not tell which request it waits for.
func (t *thread) nameWait() {
	var call string
	if calls := t.progress.Calls; len(calls) > 0 && t.unread == nil {
		call = calls[len(calls)-1].ID
	}
	switch t.unnamed = false; {
	case call != "" && call != t.waitCall:
		t.wait, t.waitCall = t.waitID(call), call
	case t.changed.IsZero():
		t.wait = ""
	default:
		t.wait = t.waitID(t.changed.String())
	}
}

func (t *thread) waitID(cause string) string {
	return records.Digest(t.ID + " " + t.progress.TurnID + " " + cause)[:12]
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

func (t *thread) work(state api.WorkState, since time.Time, doing, detail string) api.Work {
	return api.Work{
		TurnID: t.progress.TurnID, State: state, Since: cmp.Or(since, t.changed, time.Unix(t.UpdatedAt, 0)).Unix(), Doing: doing, Detail: oneLine(detail),
		Joinable: t.Status.Type == appserver.StatusActive && (state == api.WorkWaiting || state == api.WorkWorking),
	}
}

// ending is how the rollout's newest turn has ended, whatever the daemon has said so far.
func (t *thread) ending() api.Work {
	switch p := t.progress; p.Phase {
	case rollout.Interrupted:
		return t.work(api.WorkFinished, p.Ended, stopped, "")
	case rollout.Failed:
		return t.work(api.WorkFailed, p.Ended, failed, p.Text)
	default:
		return t.work(api.WorkFinished, p.Ended, completed, p.Text)
	}
}

// standing is the thread's own state, apart from what it has spawned. Its State is empty if it has none.
func (t *thread) standing() api.Work {
	p, active, work := t.progress, t.Status.Type == appserver.StatusActive, t.work
	waiting := func(id string, since time.Time, doing, detail string) api.Work {
		w := work(api.WorkWaiting, since, doing, detail)
		w.WaitID = id
		return w
	}
	var call rollout.Call
	if len(p.Calls) > 0 {
		call = p.Calls[0]
	}
	switch flags := t.Status.ActiveFlags; {
	case slices.Contains(flags, "waitingOnApproval"):
		return waiting(t.wait, cmp.Or(t.changed, call.At), needsApproval, call.Command)
	case slices.Contains(flags, "waitingOnUserInput"):
		return waiting(t.wait, cmp.Or(t.changed, call.At), needsAnswer, "")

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
	case t.unread != nil, p.Phase == rollout.NoTurn, !active && t.inherited():

	case p.Phase != rollout.Open:
		return t.ending()
	case t.died:
		return work(api.WorkFailed, p.Written, died, "")

	case t.inDaemon():
		return work(api.WorkWorking, p.Started, activity(call), call.Command)
	case !t.lock.Held:
		return work(api.WorkUnknown, p.Written, "running a turn, unless its process has ended", "")
	case call.Tool == "request_user_input":
		return waiting(t.waitID(call.ID), call.At, needsAnswer, "")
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
