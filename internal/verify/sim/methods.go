package sim

import (
	"cmp"
	"os"
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// A method gives its result, or a refusal in Codex's words.
type method func(*Server, params) (result any, refusal string)

func constant(result string) method {
	return func(*Server, params) (any, string) { return jsonx.Raw(result), "" }
}

func whenLoaded(result string) method {
	return func(s *Server, p params) (any, string) {
		_, refusal := s.loaded(p.ThreadID)
		return jsonx.Raw(result), refusal
	}
}

var reads = map[string]method{
	"initialize":                      constant(`{"userAgent":"codexsup/0.177.4 (simulated)"}`),
	"config/read":                     constant(`{"config":{}}`),
	"configRequirements/read":         constant(`{"requirements":null}`),
	"thread/list":                     constant(`{"data":[]}`), // no thread has descendants
	"thread/goal/get":                 (*Server).readGoal,
	"thread/backgroundTerminals/list": whenLoaded(`{"data":[]}`), // no turn runs a command
	"thread/read":                     (*Server).readThread,
	"thread/turns/list":               (*Server).listTurns,
}

var writes = map[string]method{
	"thread/start":                         (*Server).startThread,
	"thread/fork":                          (*Server).forkThread,
	"thread/resume":                        (*Server).resumeThread,
	"thread/unsubscribe":                   (*Server).unsubscribe,
	"thread/inject_items":                  (*Server).inject,
	"thread/archive":                       (*Server).archive,
	"thread/delete":                        (*Server).deleteThread,
	"thread/goal/set":                      (*Server).pauseGoal,
	"thread/backgroundTerminals/terminate": whenLoaded(`{"terminated":false}`),
	"turn/steer":                           (*Server).steer,
	"turn/start":                           (*Server).startTurn,
	"turn/interrupt":                       (*Server).interrupt,
}

var empty = jsonx.Raw(`{}`)

// visible finds a thread that is stored, or loaded in this process.
func (s *Server) visible(id string) (*Thread, string) {
	if t := s.home.threads[id]; t != nil && (t.stored || t.loadedBy == s) {
		return t, ""
	}
	return nil, "thread not loaded: " + id
}

func (s *Server) loaded(id string) (*Thread, string) {
	if t := s.home.threads[id]; t != nil && t.loadedBy == s {
		return t, ""
	}
	return nil, "thread not found: " + id
}

func (s *Server) rollout(id string) (*Thread, string) {
	switch t := s.home.threads[id]; {
	case t == nil || !t.stored:
		return nil, "no rollout found for thread id " + id
	case t.Archived:
		return nil, "session " + id + " is archived. Unarchive it first."
	default:
		return t, ""
	}
}

func (s *Server) writable(id string) (*Thread, string) {
	t, refusal := s.rollout(id)
	if t != nil && t.loadedBy != nil && t.loadedBy != s {
		return nil, "thread " + id + " already has an active writer"
	}
	return t, refusal
}

func (s *Server) readThread(p params) (any, string) {
	t, refusal := s.visible(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	return s.describe(t), ""
}

func (s *Server) listTurns(p params) (any, string) {
	t, refusal := s.visible(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	end := len(t.Turns)
	if p.Cursor != "" {
		end, _ = strconv.Atoi(p.Cursor)
	}
	var page turnPage
	start := max(0, end-cmp.Or(p.Limit, 25))
	for i := end - 1; i >= start; i-- {
		page.Data = append(page.Data, t.Turns[i].wire(i == len(t.Turns)-1 && slices.Contains(s.running, t)))
	}
	if start > 0 {
		page.NextCursor = strconv.Itoa(start)
	}
	return page, ""
}

func (s *Server) newThread(p params) *Thread {
	t := s.home.newThread(p.Cwd, cmp.Or(p.Model, Model))
	t.ephemeral = p.Ephemeral
	s.home.load(t, s)
	return t
}

func (s *Server) startThread(p params) (any, string) { return s.describe(s.newThread(p)), "" }

func (s *Server) forkThread(p params) (any, string) {
	parent, refusal := s.rollout(p.ThreadID)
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
	t := s.newThread(p)
	t.ForkedFrom, t.Context = parent.ID, slices.Clone(context)
	for _, turn := range turns {
		t.Turns = append(t.Turns, new(*turn))
	}
	s.home.store(t)
	return s.describe(t), ""
}

func (s *Server) resumeThread(p params) (any, string) {
	t, refusal := s.writable(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	s.home.load(t, s)
	t.index()
	t.Resumed, t.leaving = len(t.Context), false
	return s.describe(t), ""
}

func (s *Server) unsubscribe(p params) (any, string) {
	t, _ := s.loaded(p.ThreadID)
	if t == nil {
		return jsonx.Raw(`{"status":"notLoaded"}`), ""
	}
	// A thread stays loaded for as long as its turn runs.
	if !slices.Contains(s.running, t) {
		s.home.unload(t)
		s.notify("thread/closed", event{ThreadID: t.ID})
	} else {
		t.leaving = true
	}
	return jsonx.Raw(`{"status":"unsubscribed"}`), ""
}

func (s *Server) inject(p params) (any, string) {
	t, refusal := s.loaded(p.ThreadID)
	switch {
	case t == nil:
		return nil, refusal
	case len(p.Items) == 0:
		return nil, "items must not be empty"
	}
	for _, injected := range p.Items {
		t.Context = append(t.Context, injected.Content[0].Text)
	}
	s.home.store(t)
	return empty, ""
}

func (s *Server) archive(p params) (any, string) {
	if t := s.home.threads[p.ThreadID]; t != nil && t.Archived {
		return nil, "no rollout found for thread id " + t.ID
	}
	t, refusal := s.writable(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	if slices.Contains(s.running, t) {
		s.endTurn(t, "interrupted")
	}
	s.home.unload(t)
	s.home.setArchived(t, true)
	return empty, ""
}

func (s *Server) startTurn(p params) (any, string) {
	t, refusal := s.loaded(p.ThreadID)
	if t == nil {
		return nil, refusal
	}
	// A second start steers the turn that runs. OnWrite reports that as a fault.
	if !slices.Contains(s.running, t) {
		turn := &Turn{ID: s.home.newID(), ClientID: p.ClientID, input: p.Input[0].Text}
		t.Turns, s.running = append(t.Turns, turn), append(s.running, t)
		s.home.store(t)
		s.notify("turn/started", event{ThreadID: t.ID, Turn: new(turn.wire(true))})
	}
	return event{Turn: new(t.Turns[len(t.Turns)-1].wire(true))}, ""
}

func (s *Server) interrupt(p params) (any, string) {
	t, refusal := s.loaded(p.ThreadID)
	switch {
	case t == nil:
		return nil, refusal
	case !slices.Contains(s.running, t) || t.Turns[len(t.Turns)-1].ID != p.TurnID:
		return nil, "no active turn to interrupt"
	}
	s.endTurn(t, "interrupted")
	return empty, ""
}

// steer shows the message at once, where Codex may first wait for the model.
func (s *Server) steer(p params) (any, string) {
	t, refusal := s.loaded(p.ThreadID)
	switch {
	case t == nil:
		return nil, refusal
	case !slices.Contains(s.running, t) || t.Turns[len(t.Turns)-1].ID != p.ExpectedTurnID:
		return nil, "no active turn to steer"
	}
	turn := t.Turns[len(t.Turns)-1]
	s.takeIn(t)
	steer := item{Type: "userMessage", ID: s.home.newID(), ClientID: p.ClientID, Content: p.Input}
	turn.steers, t.Context = append(slices.Clip(turn.steers), steer), append(t.Context, p.Input[0].Text)
	s.notify("item/completed", event{ThreadID: t.ID, TurnID: turn.ID, Item: &steer})
	return event{TurnID: turn.ID}, ""
}

// No simulated model makes a goal.
func (s *Server) readGoal(p params) (any, string) {
	if t, _ := s.visible(p.ThreadID); t == nil {
		return nil, "thread not found: " + p.ThreadID
	}
	return jsonx.Raw(`{"goal":null}`), ""
}

func (s *Server) pauseGoal(p params) (any, string) {
	return nil, "cannot update goal for thread " + p.ThreadID + ": no goal exists"
}

func (s *Server) deleteThread(p params) (any, string) {
	t := s.home.threads[p.ThreadID]
	if t == nil || !t.Archived {
		if _, refusal := s.writable(p.ThreadID); refusal != "" {
			return nil, refusal
		}
	}
	if slices.Contains(s.running, t) {
		s.endTurn(t, "interrupted")
	}
	s.home.unload(t)
	must(os.Remove(s.home.path(t)))
	delete(s.home.threads, t.ID)
	return empty, ""
}
