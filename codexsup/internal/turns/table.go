package turns

import (
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/model"
)

// keptTurns is how many finished turns stay known for a late Attach. The store
// knows every Send anyway; this serves side questions and commands.
const keptTurns = 64

type Table struct {
	mu       sync.Mutex
	running  []*Live
	finished []*Live
}

func (t *Table) Add(turn *Live) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = append(t.running, turn)
}

// Retire keeps only a turn's end, so that its deltas can be freed.
func (t *Table) Retire(turn *Live) {
	end := Finished(turn.chat, turn.id, turn.last())
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = slices.DeleteFunc(t.running, func(other *Live) bool { return other == turn })
	t.finished = append(slices.Delete(t.finished, 0, max(0, len(t.finished)+1-keptTurns)), end)
}

// FindRunning gives the Chat's own turn for an empty id, not a side question.
func (t *Table) FindRunning(chat, id string) *Live {
	return t.find(&t.running, func(turn *Live) bool {
		return turn.chat == chat && (turn.id == id || id == "" && turn.Verb != model.Ask)
	})
}

func (t *Table) FindFinished(chat, id string) *Live {
	return t.find(&t.finished, func(turn *Live) bool { return turn.chat == chat && turn.id == id })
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
