package sim

import (
	"cmp"
	"os"
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// A method gives its result, or a refusal in Codex's words.
type method func(*Conn, params) (result any, refusal string)

func constant(result string) method {
	return func(*Conn, params) (any, string) { return jsonx.Raw(result), "" }
}

func whenLoaded(result string) method {
	return func(c *Conn, p params) (any, string) {
		_, refusal := c.loaded(p.ThreadID)
		return jsonx.Raw(result), refusal
	}
}

var reads = map[string]method{
	"initialize":                      (*Conn).initialize,
	"config/read":                     constant(`{"config":{}}`),
	"configRequirements/read":         constant(`{"requirements":null}`),
	"thread/list":                     constant(`{"data":[]}`), // no thread has descendants
	"thread/goal/get":                 (*Conn).readGoal,
	"thread/backgroundTerminals/list": whenLoaded(`{"data":[]}`), // no command outlasts its step
	"thread/read":                     (*Conn).readThread,
	"thread/turns/list":               (*Conn).listTurns,
}

var writes = map[string]method{
	"thread/start":                         (*Conn).startThread,
	"thread/fork":                          (*Conn).forkThread,
	"thread/resume":                        (*Conn).resumeThread,
	"thread/unsubscribe":                   (*Conn).unsubscribe,
	"thread/inject_items":                  (*Conn).inject,
	"thread/archive":                       (*Conn).archive,
	"thread/delete":                        (*Conn).deleteThread,
	"thread/goal/set":                      (*Conn).pauseGoal,
	"thread/backgroundTerminals/terminate": whenLoaded(`{"terminated":false}`),
	"turn/steer":                           (*Conn).steer,
	"turn/start":                           (*Conn).startTurn,
	"turn/interrupt":                       (*Conn).interrupt,
}

var empty = jsonx.Raw(`{}`)

func (c *Conn) initialize(params) (any, string) {
	return map[string]string{"userAgent": "codexsup/0.177.4 (simulated)", "codexHome": c.home.Dir}, ""
}

// visible finds a thread that is stored, or loaded in this process.
func (c *Conn) visible(id string) (*Thread, string) {
	if t := c.home.threads[id]; t != nil && (t.stored || t.loadedBy == c.Server) {
		return t, ""
	}
	return nil, "thread not loaded: " + id
}

func (c *Conn) loaded(id string) (*Thread, string) {
	if t := c.home.threads[id]; t != nil && t.loadedBy == c.Server {
		return t, ""
	}
	return nil, "thread not found: " + id
}

func (c *Conn) rollout(id string) (*Thread, string) {
	switch t := c.home.threads[id]; {
	case t == nil || !t.stored:
		return nil, "no rollout found for thread id " + id
	case t.Archived:
		return nil, "session " + id + " is archived. Unarchive it first."
	default:
		return t, ""
	}
}

func (c *Conn) writable(id string) (*Thread, string) {
	t, refusal := c.rollout(id)
	if t != nil && t.loadedBy != nil && t.loadedBy != c.Server {
		return nil, "thread " + id + " already has an active writer"
	}
	return t, refusal
}

func (c *Conn) readThread(p params) (any, string) {
	t, refusal := c.visible(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	return c.describe(t), ""
}

func (c *Conn) listTurns(p params) (any, string) {
	t, refusal := c.visible(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	return c.page(t, p), ""
}

func (c *Conn) page(t *Thread, p params) (page turnPage) {
	end := len(t.Turns)
	if p.Cursor != "" {
		end, _ = strconv.Atoi(p.Cursor)
	}
	start := max(0, end-cmp.Or(p.Limit, 25))
	for i := end - 1; i >= start; i-- {
		page.Data = append(page.Data, t.Turns[i].wire(i == len(t.Turns)-1 && slices.Contains(c.running, t)))
	}
	if start > 0 {
		page.NextCursor = strconv.Itoa(start)
	}
	return page
}

func (c *Conn) newThread(p params) *Thread {
	t := c.home.newThread(p.Cwd, cmp.Or(p.Model, Model))
	t.ephemeral, t.subscribers = p.Ephemeral, []*Conn{c}
	c.home.load(t, c.Server)
	return t
}

func (c *Conn) startThread(p params) (any, string) { return c.describe(c.newThread(p)), "" }

func (c *Conn) forkThread(p params) (any, string) {
	parent, refusal := c.rollout(p.ThreadID)
	if parent == nil {
		return nil, refusal
	}
	turns, context := parent.Turns, parent.Context
	if p.BeforeTurnID != "" {
		cut := slices.IndexFunc(turns, func(turn *Turn) bool { return turn.ID == p.BeforeTurnID })
		if cut < 0 {
			return nil, "turn not found: " + p.BeforeTurnID
		}
		// No two prompts of a simulation are alike.
		turns, context = turns[:cut], context[:slices.Index(context, turns[cut].Text)]
	}
	t := c.newThread(p)
	t.ForkedFrom, t.Context = parent.ID, slices.Clone(context)
	for _, turn := range turns {
		t.Turns = append(t.Turns, new(*turn))
	}
	c.home.store(t)
	return c.describe(t), ""
}

func (c *Conn) resumeThread(p params) (any, string) {
	t, refusal := c.writable(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	// Codex loads an idle thread afresh, and ignores the overrides for any other.
	if t.loadedBy == nil || t.idle() {
		if p.Provider != "" && p.Provider != Provider {
			return nil, "failed to load configuration: Model provider `" + p.Provider + "` not found"
		}
		if t.loadedBy != nil {
			c.announce("thread/status/changed", event{ThreadID: t.ID, Status: &part{Type: "notLoaded"}})
		}
		c.home.load(t, c.Server)
		t.index()
		t.Resumed = len(t.Context)
	}
	t.subscribers = append(without(t.subscribers, c), c)
	result := c.describe(t)
	if p.Page != nil {
		result.Page = new(c.page(t, *p.Page))
	}
	return result, ""
}

func (c *Conn) unsubscribe(p params) (any, string) {
	t, _ := c.loaded(p.ThreadID)
	if t == nil {
		return jsonx.Raw(`{"status":"notLoaded"}`), ""
	}
	if t.subscribers = without(t.subscribers, c); t.idle() && !c.Shared {
		c.close(t)
	}
	return jsonx.Raw(`{"status":"unsubscribed"}`), ""
}

func (c *Conn) inject(p params) (any, string) {
	t, refusal := c.loaded(p.ThreadID)
	switch {
	case t == nil:
		return nil, refusal
	case len(p.Items) == 0:
		return nil, "items must not be empty"
	}
	for _, injected := range p.Items {
		t.Context = append(t.Context, injected.Content[0].Text)
	}
	c.home.store(t)
	return empty, ""
}

func (c *Conn) archive(p params) (any, string) {
	if t := c.home.threads[p.ThreadID]; t != nil && t.Archived {
		return nil, "no rollout found for thread id " + t.ID
	}
	t, refusal := c.writable(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	if slices.Contains(c.running, t) {
		c.endTurn(t, "interrupted")
	}
	c.home.unload(t)
	c.home.setArchived(t, true)
	return empty, ""
}

func (c *Conn) startTurn(p params) (any, string) {
	t, refusal := c.loaded(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	// A second start steers the turn that runs. OnWrite reports that as a fault.
	if !slices.Contains(c.running, t) {
		c.beginTurn(t, p.Input[0].Text, p.ClientID)
	}
	return event{Turn: new(t.newest().wire(true))}, ""
}

func (c *Conn) interrupt(p params) (any, string) {
	t, refusal := c.loaded(p.ThreadID)
	switch {
	case t == nil:
		return nil, refusal
	case !slices.Contains(c.running, t) || t.newest().ID != p.TurnID:
		return nil, "no active turn to interrupt"
	}
	c.endTurn(t, "interrupted")
	return empty, ""
}

// steer shows the message at once, where Codex may first wait for the model.
func (c *Conn) steer(p params) (any, string) {
	t, refusal := c.loaded(p.ThreadID)
	switch {
	case t == nil:
		return nil, refusal
	case !slices.Contains(c.running, t) || t.newest().ID != p.ExpectedTurnID:
		return nil, "no active turn to steer"
	}
	turn := t.newest()
	t.takeIn()
	steer := item{Type: "userMessage", ID: c.home.newID(), ClientID: p.ClientID, Content: p.Input}
	turn.between, t.Context = append(slices.Clip(turn.between), steer), append(t.Context, p.Input[0].Text)
	t.notify("item/completed", event{TurnID: turn.ID, Item: &steer})
	return event{TurnID: turn.ID}, ""
}

// No simulated model makes a goal.
func (c *Conn) readGoal(p params) (any, string) {
	if t, _ := c.visible(p.ThreadID); t == nil {
		return nil, "thread not found: " + p.ThreadID
	}
	return jsonx.Raw(`{"goal":null}`), ""
}

func (c *Conn) pauseGoal(p params) (any, string) {
	return nil, "cannot update goal for thread " + p.ThreadID + ": no goal exists"
}

func (c *Conn) deleteThread(p params) (any, string) {
	t := c.home.threads[p.ThreadID]
	if t == nil || !t.Archived {
		if _, refusal := c.writable(p.ThreadID); refusal != "" {
			return nil, refusal
		}
	}
	if slices.Contains(c.running, t) {
		c.endTurn(t, "interrupted")
	}
	c.home.unload(t)
	must(os.Remove(c.home.path(t)))
	delete(c.home.threads, t.ID)
	return empty, ""
}
