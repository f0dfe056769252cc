package turns

import (
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// keptTurns is how many finished turns stay known for a late Attach. The store
// knows every Send anyway; this serves the turns that no message began.
const keptTurns = 64

// Table has the turns of this process.
type Table struct {
	Sends Sends

	mu       sync.Mutex
	running  []*Live
	finished []*Live
	// senders has, for each Chat, who in this process queued which message.
	senders map[string]map[string]api.Caller
}

// Add makes a turn known as it starts.
func (t *Table) Add(turn *Live) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = append(t.running, turn)
}

// Finish gives a turn its last event and keeps only that, so that the others can be
// freed. It is one step, so that whoever has heard the end never finds the turn running.
func (t *Table) Finish(turn *Live, done api.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	turn.Finish(done)
	turn.mu.Lock()
	end := Finished(turn.Chat, turn.ID, turn.log.last())
	turn.mu.Unlock()
	t.running = slices.DeleteFunc(t.running, func(other *Live) bool { return other == turn })
	t.finished = append(slices.Delete(t.finished, 0, max(0, len(t.finished)+1-keptTurns)), end)
}

// FindRunning gives the Chat's own turn for an empty id, not a side question.
func (t *Table) FindRunning(chat, id string) *Live {
	return t.find(&t.running, func(turn *Live) bool {
		return turn.Chat == chat && (turn.ID == id || id == "" && turn.Verb != model.Ask)
	})
}

// FindRelay gives the turn that this node runs on a thread for its Gateway.
func (t *Table) FindRelay(thread string) *Live {
	return t.find(&t.running, func(turn *Live) bool { return turn.Thread == thread && turn.Verb == model.Relay })
}

// FindFinished gives the end of a recent turn.
func (t *Table) FindFinished(chat, id string) *Live {
	return t.find(&t.finished, func(turn *Live) bool { return turn.Chat == chat && turn.ID == id })
}

func (t *Table) find(turns *[]*Live, match func(*Live) bool) *Live {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, turn := range slices.Backward(*turns) {
		if match(turn) {
			return turn
		}
	}
	return nil
}

// NoteSender remembers who has queued a message, so that revoking
// them still stops it. The store has only their scope.
func (t *Table) NoteSender(chat, send string, sender api.Caller) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.senders == nil {
		t.senders = map[string]map[string]api.Caller{}
	}
	if t.senders[chat] == nil {
		t.senders[chat] = map[string]api.Caller{}
	}
	t.senders[chat][send] = sender
}

// Sender returns who queued a message.
func (t *Table) Sender(chat string, message model.Waiting) api.Caller {
	t.mu.Lock()
	defer t.mu.Unlock()
	if sender, known := t.senders[chat][message.Send]; known {
		return sender
	}
	if message.Admin {
		return api.Caller{Scopes: []api.Scope{api.ScopeAdmin}}
	}
	return api.Caller{Scopes: []api.Scope{api.ScopeWrite}}
}

// ForgetSenders comes when a Chat's outbox is empty.
func (t *Table) ForgetSenders(chat string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.senders, chat)
}
