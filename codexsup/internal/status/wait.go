package status

import (
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/rollout"
)

// wait is the latest time that the daemon has said that a thread waits. It does
// not say for what, so that is read from the tool calls that are open.
type wait struct {
	id   string
	call rollout.Call
	// unnamed means that another has begun since the rollout was read.
	unnamed bool
}

// nameWait follows each read of the rollout. It goes by a tool call where it
// can, so that a tracker which starts anew, as on a node that comes back, gives
// the same name.
func (t *thread) nameWait() {
	call, w := t.askingCall(), &t.wait
	switch {
	case !w.unnamed:
		// The rollout can be written a moment after the daemon has spoken.
		if call.ID != "" && (w.call.ID == "" || !w.call.Escalates && !call.At.After(t.changed)) && t.isHeldUp() {
			w.call = call
		}
	case call.ID != "" && call.ID != w.call.ID:
		*w = wait{id: t.waitID(call.ID), call: call}
	case t.changed.IsZero():
		*w = wait{}
	default:
		*w = wait{id: t.waitID(t.changed.String()), call: call}
	}
}

func (t *thread) isHeldUp() bool { return len(t.Status.ActiveFlags) > 0 }

// askingCall is the open call that most likely waits: the newest that has to ask, or else the newest.
func (t *thread) askingCall() (asking rollout.Call) {
	for _, call := range t.progress.Calls {
		if call.Escalates || !asking.Escalates {
			asking = call
		}
	}
	return asking
}

func (t *thread) waitID(cause string) string {
	return records.Digest(t.ID + " " + t.progress.TurnID + " " + cause)[:12]
}

// waits gives each thing that the thread waits for. The daemon says nothing of a
// second request, but a command that wants to leave its sandbox has to make one.
func (t *thread) waits() (all []api.Work) {
	own := t.standing()
	if own.State != api.WorkWaiting {
		return nil
	}
	for _, call := range t.progress.Calls {
		if own.Doing == needsApproval && call.Escalates && call.ID != t.wait.call.ID {
			other := own
			other.WaitID, other.Detail = t.waitID(call.ID), oneLine(call.Command)
			all = append(all, other)
		}
	}
	return append(all, own)
}
