package controlui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/model"
)

// chatHead is a Chat as its heading, its controls and its link show it.
type chatHead struct {
	codexsup.Chat
	// Namesakes counts the older Chats with the same title.
	Namesakes     int
	Host, Failure string
	Limits        *appserver.RateLimits
}

func (c chatHead) Heading() string {
	title := cmp.Or(c.Title, untitled(cmp.Or(c.SourceThreadID, "Chat")))
	if c.Namesakes > 0 {
		return fmt.Sprintf("%s (%d)", title, c.Namesakes+1)
	}
	return title
}

func (c chatHead) ModelLocked() bool { return c.Locked && (c.Mode == "" || c.OnNode()) }
func (c chatHead) OnNode() bool      { return onNode(c.HostID) }

func (c chatHead) Standing() badge {
	switch {
	case c.Busy && c.Cause != "":
		return badge{"Out of reach", "held"}
	case c.Waiting > 0:
		return badge{"Waiting for you", "warn"}
	case c.Busy:
		return badge{"Running", "good"}
	case c.HeldBy != nil:
		return heldBy(c.HeldBy)
	case c.State == model.Blocked:
		return badge{"Cannot run now", "bad"}
	case c.Cause != "":
		return badge{"Cannot run", "bad"}
	case c.Last != nil && c.Last.Status == codexsup.Failed:
		return badge{"Failed", "bad"}
	case c.State == model.Ready:
		return badge{Text: "Ready"}
	}
	return badge{Text: "Not started"}
}

// Hindrance is what keeps the Chat from running, with the way out.
func (c chatHead) Hindrance() trouble { return troubleOf(c.NoSend(), c.Next, c.HostID) }

// NoSend, NoAsk and WhileBusy say why a control is unavailable, or are empty.
func (c chatHead) NoSend() string {
	if c.Cause == "" && c.HeldBy != nil && !c.Busy {
		return "Another Codex has this thread open, and its turns show here. Close it there to send from here."
	}
	return worded(c.Cause)
}

func (c chatHead) NoAsk() string {
	if c.ThreadID == "" && !c.OnNode() {
		return "Side questions need the Chat's own thread, which its first message starts."
	}
	return worded(c.Cause)
}

func (c chatHead) WhileBusy() string {
	if c.Busy {
		return "A turn is running. Wait for it or stop it first."
	}
	return ""
}

var policyWords = map[string]string{
	"read-only": "Read-only", "workspace-write": "Writes in its folder", "danger-full-access": "Full access",
	"never": "never asks", "on-request": "asks for more", "untrusted": "asks first",
}

// May is the policy in a few words. One that has none here keeps Codex's name.
func (c chatHead) May() string {
	var words []string
	for _, name := range []string{c.Policy.Sandbox, c.Policy.Approval} {
		if name != "" {
			words = append(words, cmp.Or(policyWords[name], name))
		}
	}
	return strings.Join(words, ", ")
}

// Context is how full the model's context window is, or empty if that is not known.
func (c chatHead) Context() string {
	if c.Usage == nil || c.Usage.ContextWindow == 0 {
		return ""
	}
	return fmt.Sprintf("%d%% of context used", min(100, 100*c.Usage.Last.Total/c.Usage.ContextWindow))
}
