package turns

import (
	"reflect"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
)

// Teller makes events of the snapshots of a turn that runs in another process.
type Teller struct {
	told     map[string]Step
	requests []string
	plan     *appserver.Plan
}

// Next gives what is new in a snapshot.
func (t *Teller) Next(now Progress) (events []api.Event) {
	if t.told == nil {
		t.told = map[string]Step{}
	}
	events = t.resolve(now.Requests)
	for _, step := range now.Steps {
		was, known := t.told[step.ID]
		// Once a message has come in deltas, they add up to its whole text.
		if (step.Partial || was.Partial) && len(step.Text) > len(was.Text) {
			events = append(events, api.Event{Type: api.EventDelta, ItemID: step.ID, Text: step.Text[len(was.Text):]})
		}
		if !step.Partial && (!known || was != step) {
			events = append(events, api.Event{Type: api.EventItem, ItemID: step.ID, Entry: &step.Entry})
		}
		t.told[step.ID] = step
	}
	if now.Plan != nil && !reflect.DeepEqual(now.Plan, t.plan) {
		t.plan, events = now.Plan, append(events, api.Event{Type: api.EventPlan, Plan: now.Plan})
	}
	for _, request := range now.Requests {
		if !slices.Contains(t.requests, request.ID) {
			t.requests = append(t.requests, request.ID)
			events = append(events, api.Event{Type: api.EventRequest, ThreadID: request.ThreadID, Request: &request})
		}
	}
	return events
}

func (t *Teller) resolve(waiting []api.Request) (events []api.Event) {
	t.requests = slices.DeleteFunc(t.requests, func(id string) bool {
		gone := !slices.ContainsFunc(waiting, func(r api.Request) bool { return r.ID == id })
		if gone {
			events = append(events, api.Event{Type: api.EventResolved, RequestID: id})
		}
		return gone
	})
	return events
}

// End gives what the turn's stored messages add to its last snapshot.
func (t *Teller) End(rows []store.Message) []api.Event {
	var last Progress
	for _, m := range rows {
		if m.Role == mirror.Assistant && m.Text != "" && t.told[m.Item].Type != appserver.ItemPlan {
			last.Steps = append(last.Steps, Step{Entry: api.Entry{ID: m.Item, Type: appserver.ItemAgentMessage, Text: m.Text}, Phase: m.Phase, Partial: m.Partial})
		}
		for _, entry := range m.Work {
			last.Steps = append(last.Steps, Step{Entry: entry})
		}
	}
	return t.Next(last)
}
