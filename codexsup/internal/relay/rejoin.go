package relay

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

// heard remembers what a reader has had of a joined turn. [Seen] cannot serve:
// joining again gives the turn as it stands then, and not its events once more.
type heard struct {
	begun bool
	// rejoined means that the events have begun again at least once.
	rejoined bool
	// calls says of each tool call whether it has ended.
	calls map[callKey]bool
	// said counts the messages by a hash of what they say, since Codex 0.154.0 gives
	// them other ids when it repeats them. owed are those that it has yet to repeat.
	said, owed map[uint64]int
	// drafts have the deltas of the messages that are not whole yet, by their ids.
	drafts map[string]*strings.Builder
	// asked has every request's id, and open those that are not resolved.
	asked map[string]bool
	open  []string
	// latest has the last event of each other type, some of which Codex repeats to whoever joins.
	latest map[api.EventType]api.Event
}

type callKey struct{ thread, id string }

func newHeard() *heard {
	return &heard{
		calls: map[callKey]bool{}, said: map[uint64]int{}, drafts: map[string]*strings.Builder{},
		asked: map[string]bool{}, latest: map[api.EventType]api.Event{},
	}
}

// restart says that the events now begin again.
func (h *heard) restart() { h.rejoined, h.owed = true, maps.Clone(h.said) }

// fresh gives what an event adds, after anything that the reader has missed and needs first.
func (h *heard) fresh(event api.Event) []api.Event {
	var had bool
	switch {
	case event.Type == api.EventStarted:
		had, h.begun = h.begun, true
	case event.Type == api.EventDone:
		return append(h.resolveBut(event.TurnID, nil), event)
	case event.Type == api.EventDelta:
		if h.drafts[event.ItemID] == nil {
			h.drafts[event.ItemID] = new(strings.Builder)
		}
		h.drafts[event.ItemID].WriteString(event.Text)
	case event.Entry != nil && slices.Contains(texts, event.Entry.Type):
		return h.freshText(event)
	case event.Entry != nil:
		key, ends := callKey{event.ThreadID, event.Entry.ID}, event.Entry.Status != appserver.TurnInProgress
		ended, known := h.calls[key]
		had, h.calls[key] = h.rejoined && known && (ended || !ends), ended || ends
	case event.Request != nil:
		if had = h.asked[event.Request.ID]; !had {
			h.asked[event.Request.ID], h.open = true, append(h.open, event.Request.ID)
		}
	case event.Type == api.EventResolved:
		had = !slices.Contains(h.open, event.RequestID)
		h.open = slices.DeleteFunc(h.open, func(id string) bool { return id == event.RequestID })
	default:
		had, h.latest[event.Type] = h.rejoined && reflect.DeepEqual(h.latest[event.Type], event), event
	}
	if had {
		return nil
	}
	return []api.Event{event}
}

// texts are the types of item that come whole, and only once.
var texts = []string{appserver.ItemUserMessage, appserver.ItemAgentMessage, appserver.ItemPlan, appserver.ItemReasoning}

// freshText completes the deltas of a message that was cut off.
func (h *heard) freshText(event api.Event) (events []api.Event) {
	entry := *event.Entry
	key := xxh3.HashString(event.ThreadID + " " + entry.Type + " " + entry.Text)
	if h.owed[key] > 0 {
		h.owed[key]--
		return nil
	}
	h.said[key]++
	if h.rejoined && (entry.Type == appserver.ItemAgentMessage || entry.Type == appserver.ItemPlan) {
		for id, draft := range h.drafts {
			rest, follows := strings.CutPrefix(entry.Text, draft.String())
			if !follows || id != entry.ID && h.drafts[entry.ID] != nil {
				continue
			}
			if entry.ID = id; rest != "" {
				events = append(events, api.Event{Type: api.EventDelta, TurnID: event.TurnID, ItemID: id, Text: rest})
			}
			break
		}
	}
	delete(h.drafts, entry.ID)
	event.ItemID, event.Entry = entry.ID, &entry
	return append(events, event)
}

// resolveBut ends each open request that is not among those that wait.
func (h *heard) resolveBut(turn string, waiting []api.Request) (events []api.Event) {
	for _, id := range slices.Clone(h.open) {
		if !slices.ContainsFunc(waiting, func(r api.Request) bool { return r.ID == id }) {
			events = append(events, h.fresh(api.Event{Type: api.EventResolved, TurnID: turn, RequestID: id})...)
		}
	}
	return events
}
