package threadfile

import "github.com/codexsup/go-sdk/rollout"

// turns counts the turns that Codex shows.
type turns struct {
	count int
	open  bool // the last has a record for its start, and none yet for its end
}

// add takes in the next record, and reports whether it begins a turn.
func (t *turns) add(record *rollout.Record) (begins bool) {
	if record.Kind != kindEvent {
		return false
	}
	switch record.Event {
	case eventStarted, "turn_started":
		begins, t.open = true, true
	case eventPrompt, "entered_review_mode":
		// Old rollouts have no record for a turn's start, and a review has none before this one.
		begins = !t.open
	case eventComplete, "turn_complete", "turn_aborted", eventRollback:
		t.open = false
	}
	if begins {
		t.count++
	}
	return begins
}
