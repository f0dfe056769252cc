package turns

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/textx"
)

// The bounds of what the log keeps of a turn's tool calls. The transcript has all.
const (
	maxWork     = 1000
	maxWorkText = 4 << 10
	maxWorkDiff = 64 << 10
)

// Step is one message or tool call of a turn, in the form that the log keeps.
type Step struct {
	api.Entry
	// Send is the client id of a user message, and Phase that of a reply.
	Send, Phase string
	// Partial marks a reply of which only some deltas have come.
	Partial bool
}

// StepOf makes a Step of a native item.
func StepOf(item appserver.Item) Step {
	step := Step{Entry: api.Describe(item)}
	if step.IsMessage() {
		detail, _ := item.Detail() // one that cannot be read has neither
		step.Send, step.Phase = detail.ClientID, detail.Phase
	}
	return step
}

// IsMessage tells what the user or the assistant said from what was done.
func (s Step) IsMessage() bool {
	return s.Type == appserver.ItemUserMessage || s.Type == appserver.ItemAgentMessage || s.Type == appserver.ItemPlan
}

// ShortenOutput keeps both ends of a tool's output of over limit bytes.
func (s *Step) ShortenOutput(limit int) {
	s.Text, s.Shortened = textx.Excerpt(s.Text, limit), s.Shortened || len(s.Text) > limit
}

func (s *Step) clip(part *string, limit int) {
	*part, s.Shortened = textx.Clip(*part, limit, "\n…"), s.Shortened || len(*part) > limit
}

// draft gathers a turn's steps as they come.
type draft struct {
	steps []Step
	at    map[string]int
	work  int
	// open has the deltas of each reply that is not whole yet.
	open  map[string]*strings.Builder
	plan  *appserver.Plan
	usage *appserver.TokenUsage
}

// StepsOf reads a native turn.
func StepsOf(turn appserver.Turn) []Step {
	var d draft
	for _, item := range turn.Items {
		if item.Type != appserver.ItemReasoning {
			d.put(StepOf(item))
		}
	}
	return d.steps
}

func (d *draft) hear(event api.Event) {
	switch {
	case event.ThreadID != "":
	case event.Type == api.EventDelta:
		text := d.open[event.ItemID]
		if text == nil {
			text = new(strings.Builder)
			d.put(Step{Entry: api.Entry{ID: event.ItemID, Type: appserver.ItemAgentMessage}, Partial: true})
			d.open[event.ItemID] = text
		}
		text.WriteString(event.Text)
	case event.Type == api.EventItem && event.Entry.Type != appserver.ItemReasoning:
		var step Step
		if i, recorded := d.at[event.Entry.ID]; recorded {
			step.Send, step.Phase = d.steps[i].Send, d.steps[i].Phase
		}
		step.Entry = *event.Entry
		d.put(step)
	case event.Type == api.EventPlan:
		d.plan = event.Plan
	case event.Type == api.EventUsage:
		d.usage = event.Usage
	}
}

// put adds a step, or replaces an earlier form of it.
func (d *draft) put(step Step) {
	if d.at == nil {
		d.at, d.open = map[string]int{}, map[string]*strings.Builder{}
	}
	if !step.IsMessage() {
		step.ShortenOutput(maxWorkText)
		step.clip(&step.Title, maxWorkText)
		step.clip(&step.Input, maxWorkText)
		step.clip(&step.Diff, maxWorkDiff)
	}
	delete(d.open, step.ID)
	if i, known := d.at[step.ID]; known && step.ID != "" {
		d.steps[i] = step
		return
	}
	if !step.IsMessage() {
		if d.work++; d.work > maxWork {
			return
		}
	}
	d.at[step.ID], d.steps = len(d.steps), append(d.steps, step)
}

// Record keeps what only the driver knows of a step, before the event for it.
func (t *Live) Record(step Step) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.draft.put(step)
}

// Progress is all that has come of a turn so far.
type Progress struct {
	Steps    []Step
	Requests []api.Request
	Plan     *appserver.Plan
	Usage    *appserver.TokenUsage
	// Cause is set once the turn has been asked to stop.
	Cause api.Cause
}

// Progress returns a copy that later events leave alone.
func (t *Live) Progress() Progress {
	p := Progress{Requests: t.Waiting()}
	t.mu.Lock()
	defer t.mu.Unlock()
	p.Steps, p.Plan, p.Usage, p.Cause = slices.Clone(t.draft.steps), t.draft.plan, t.draft.usage, t.wishes.cause
	for id, text := range t.draft.open {
		p.Steps[t.draft.at[id]].Text = text.String()
	}
	return p
}

// Merge adds to the steps that Codex has kept what only a witness of the turn
// saw: its last partial reply, and tool calls that never ended.
func Merge(kept, witnessed []Step) []Step {
	for _, step := range witnessed {
		same := func(other Step) bool {
			return other.ID == step.ID || step.Partial && other.Type == step.Type && strings.HasPrefix(other.Text, step.Text)
		}
		if (step.Partial || !step.IsMessage()) && !slices.ContainsFunc(kept, same) {
			kept = append(kept, step)
		}
	}
	return kept
}
