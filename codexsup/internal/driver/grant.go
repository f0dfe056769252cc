package driver

import (
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// grant is what a program's settings, and an admin, lay over Codex's own policy.
type grant struct {
	Sandbox, Approval     string
	Sandboxed, FullAccess bool
}

// grants has two notes for a Chat. One that is missing is the zero grant.
var grants = store.Notes[grant]{Kind: "grant"}

const (
	// ofRunner is that of the program that runs the turn, and what is queued behind it.
	ofRunner = "runner"
	// ofThread is that of the last message, which Codex keeps for turns of its own.
	ofThread = "thread"
)

func (o *operation) grant(fullAccess bool) grant {
	harness := o.Agent.Harness
	return grant{harness.Sandbox, harness.ApprovalPolicy, harness.Sandboxed, fullAccess && !harness.Sandboxed}
}

// noteGrant comes as a turn begins. A node's turns run under the node's settings.
func (l *ledger) noteGrant(chat store.Chat) {
	if chat.Route.Remote() {
		return
	}
	note := func(id string, now grant) {
		if was, _, err := grants.Get(l.tx, chat.Key, id); l.ok(err) && was != now {
			l.ok(grants.Put(l.tx, chat.Key, id, now))
		}
	}
	note(ofRunner, l.o.grant(false))
	if l.o.Req.Verb == model.Send {
		note(ofThread, l.o.grant(chat.FullAccess))
	}
}

// admitWaiting lets the operation's message wait for the Chat's turn, unless
// another program would then run it under other settings than its sender's.
func (l *ledger) admitWaiting(key string) {
	o := l.o
	runners, _, err := grants.Get(l.tx, key, ofRunner)
	if l.ok(err) && !o.Chat.Route.Remote() && o.s.Turns.FindRunning(key, "") == nil && runners != o.grant(false) {
		l.ok(api.ErrChatBusy.Errorf("the Chat's turn runs in a program with other sandbox or approval settings, which this message would get; wait for the turn, or stop it"))
		return
	}
	o.s.Turns.NoteSender(key, o.Req.Send, o.s.Caller)
}

// stopIfUngranted stops a turn that Codex has begun under a policy that may since
// have been narrowed. Only a message can give the thread another.
func (o *operation) stopIfUngranted() {
	var was grant
	err := o.s.Store.View(o.s.Life.Alive, func(r store.Reader) (err error) {
		was, _, err = grants.Get(r, o.Req.Key, ofThread)
		return err
	})
	if now := o.grant(o.Chat.FullAccess); err != nil || was != now && !now.FullAccess {
		o.run.Notice("The Chat's permissions have changed since its last message, and Codex would keep the old ones, so this turn is stopped. Send a message to go on.")
		o.run.AskToStop(api.CauseStopped)
	}
}
