package controlui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// row is a catalog row as it is shown. It only puts the Service's verdicts into
// words, and a control that it offers can still be refused.
type row struct {
	codexsup.Session
	HostID string
	// OfChat marks a Chat's own thread, which the catalog does not list.
	OfChat bool
}

func rowOf(hostID string, session codexsup.Session) row { return row{Session: session, HostID: hostID} }

func onNode(hostID string) bool { return strings.HasPrefix(hostID, codexsup.NodeHostPrefix) }

func (r row) OnNode() bool    { return onNode(r.HostID) }
func (r row) Active() bool    { return r.Status == "active" }
func (r row) Address() string { return threadAddress(r.HostID, r.ThreadID) }
func (r row) Title() string   { return cmp.Or(r.Name, r.Opening, untitled(r.ThreadID)) }

// Pick is the row as a form's value. The title goes along only to be shown again.
func (r row) Pick() string { return r.pick().Value() }

func (r row) pick() pick {
	return pick{Ref: codexsup.Ref{HostID: r.HostID, ThreadID: r.ThreadID}, Title: r.Title()}
}

func untitled(threadID string) string { return "Untitled " + codexsup.ShortID(threadID) }

func (r row) Used() time.Time { return time.Unix(cmp.Or(r.RecencyAt, r.UpdatedAt, r.CreatedAt), 0) }

// badge is a short state. Tone is "good" for work under way, "warn" for what
// waits for the visitor, "bad", "held" for what is out of our hands, or empty.
type badge struct{ Text, Tone string }

func heldBy(h *codexsup.Holder) badge {
	return badge{fmt.Sprintf("Held by %s %d", h.Program, h.PID), "held"}
}

// Standing gives the most pressing fact about the thread's use.
func (r row) Standing() badge {
	switch {
	case r.Active() && slices.Contains(r.ActiveFlags, "waitingOnApproval"):
		return badge{"Needs approval", "warn"}
	case r.Active() && slices.Contains(r.ActiveFlags, "waitingOnUserInput"):
		return badge{"Needs an answer", "warn"}
	case r.Active():
		return badge{"Active", "good"}
	case r.Status == "systemError":
		return badge{"Error", "bad"}
	case r.HeldBy != nil:
		return heldBy(r.HeldBy)
	case r.Activity == codexsup.ActivityHeld:
		return badge{"Held elsewhere", "held"}
	case r.Status == "idle":
		return badge{Text: "Idle"}
	case r.Activity == codexsup.ActivityFree:
		return badge{Text: "Stored"}
	}
	return badge{Text: "Activity unknown"}
}

// NoContinue says why the thread gives no new branch, or is empty if it does.
func (r row) NoContinue() string {
	switch {
	case r.CanContinue:
		return ""
	case r.Active():
		return "It is running, so it cannot be continued or archived until its turn ends."
	case r.Status == "systemError":
		return "It is in an error state, so it cannot be continued or archived. Open it in Codex."
	case r.OnNode():
		return "To continue it, the node must run with `--allow-resume` and the Gateway must allow and approve that."
	}
	return "It cannot be continued while supervision is switched off."
}

// NoArchive says why the thread cannot be archived, or is empty if it can.
func (r row) NoArchive() string {
	switch {
	case r.OnNode():
		return "A thread on a node can be archived only on that machine."
	case r.CanArchive:
		return ""
	case r.Active() || r.Status == "systemError":
		return r.NoContinue()
	case r.Activity == codexsup.ActivityHeld:
		return "Another process has it open. Close it there to archive it."
	}
	return "To archive it, first send its Chat a message or close that Chat."
}

// Resumable is true of a thread that a plain `codex resume` finds, on its own machine.
func (r row) Resumable() bool { return !r.OfChat && (r.HostID == codexsup.LocalHost || r.OnNode()) }

// Reason says why the thread's page offers no way to continue it, or is empty.
func (r row) Reason() string {
	if r.OfChat {
		return "This thread belongs to a Chat, where it is carried on and forked."
	}
	if r.SessionKey != "" && !r.Active() {
		return ""
	}
	return r.NoContinue()
}
