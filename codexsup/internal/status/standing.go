package status

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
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
		return waiting(t.wait.id, cmp.Or(t.changed, call.At), needsApproval, t.wait.call.Command)
	case slices.Contains(flags, "waitingOnUserInput"):
		return waiting(t.wait.id, cmp.Or(t.changed, call.At), needsAnswer, "")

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
