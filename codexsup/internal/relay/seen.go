package relay

import (
	"maps"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Seen remembers what a reader has had of one turn, so that the turn can be
// read again from its start. It goes by what events say and not by their
// number, since a second reading may join deltas or leave old ones out.
// The zero value has seen nothing.
type Seen struct {
	turn string
	// had counts the bytes of each item's deltas, and how often each other event came.
	had map[uint64]int
	// owed is the part of had that the present reading has not repeated yet.
	owed map[uint64]int
}

// Turn is the newest turn that an event named.
func (s *Seen) Turn() string { return s.turn }

// Restart says that the events now begin again.
func (s *Seen) Restart() { s.owed = maps.Clone(s.had) }

// Fresh returns the part of an event that the reader has not had, if any.
func (s *Seen) Fresh(event api.Event) (api.Event, bool) {
	if event.Type == api.EventReverted {
		*s = Seen{}
		return event, true
	}
	if s.had == nil || event.TurnID != s.turn && event.TurnID != "" {
		*s = Seen{turn: event.TurnID, had: map[uint64]int{}}
	}
	key, size := xxh3.HashString(string(event.Type)), 1
	switch event.Type {
	case api.EventStarted, api.EventDone:
	case api.EventDelta:
		key, size = xxh3.HashString("delta "+event.ThreadID+" "+event.ItemID), len(event.Text)
	default:
		data, _ := jsonx.Marshal(&event) // it came as JSON
		key = xxh3.Hash(data)
	}
	repeated := min(s.owed[key], size)
	if repeated > 0 {
		s.owed[key] -= repeated
	}
	if event.Type == api.EventDelta {
		event.Text = event.Text[repeated:]
	}
	s.had[key] += size - repeated
	return event, repeated < size
}
