package sim

import (
	"slices"
	"strings"
	"time"
)

// Server is one simulated Codex process. Its turns, the unloading of its idle
// threads and its own exit wait until they are stepped.
type Server struct {
	// Name says whose it is, and Shared that it serves any client and outlives them all.
	Name   string
	Shared bool
	home   *Home

	// All that follows is guarded by home.mu.
	conns   []*Conn
	running []*Thread
	// asked counts its requests, as Codex does, from zero.
	asked  int
	exited bool
}

func (h *Home) newServer(owner string) *Server {
	s := &Server{Name: "Codex of " + owner, home: h}
	h.servers = append(h.servers, s)
	return s
}

func (h *Home) daemon() *Server {
	if i := slices.IndexFunc(h.servers, func(s *Server) bool { return s.Shared }); i >= 0 {
		return h.servers[i]
	}
	s := h.newServer("all")
	s.Shared = true
	return s
}

// Conns returns the streams that the process has not let go of.
func (s *Server) Conns() []*Conn {
	s.home.mu.Lock()
	defer s.home.mu.Unlock()
	return slices.Clone(s.conns)
}

// Backlog is what a process has left to do.
type Backlog struct {
	Writes []Write
	// Turns have a step to take, where Asks wait for an answer.
	Turns []*Thread
	Asks  []*Ask
	// Idle are the threads that it may unload.
	Idle []*Thread
	// Closed means that its one client has gone.
	Closed bool
}

// Write is the Index-th of those that wait on a Conn. An answer has no Method.
type Write struct {
	*Conn
	Index  int
	Method string
	Sent   time.Time
}

// Backlog tells which steps can be taken.
func (s *Server) Backlog() (b Backlog) {
	s.home.mu.Lock()
	defer s.home.mu.Unlock()
	for _, c := range s.conns {
		for i, r := range c.writes {
			b.Writes = append(b.Writes, Write{c, i, r.Method, r.sent})
		}
		b.Closed = c.closed
	}
	// Clients connect in any order.
	slices.SortStableFunc(b.Writes, func(a, b Write) int { return a.Sent.Compare(b.Sent) })
	for _, t := range s.running {
		if ask := t.waiting(); ask != nil {
			b.Asks = append(b.Asks, ask)
		} else {
			b.Turns = append(b.Turns, t)
		}
	}
	for _, t := range s.home.threads {
		if t.loadedBy == s && t.idle() {
			b.Idle = append(b.Idle, t)
		}
	}
	slices.SortFunc(b.Idle, func(a, b *Thread) int { return strings.Compare(a.ID, b.ID) })
	return b
}

// Type is a prompt at a terminal, which runs its threads in the shared App
// Server. It does nothing while the thread runs a turn or is held elsewhere.
func (h *Home) Type(thread, prompt string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s, t := h.daemon(), h.threads[thread]; !t.Running() && (t.loadedBy == nil || t.loadedBy == s) {
		h.load(t, s)
		t.index()
		s.beginTurn(t, prompt, "")
	}
}

func (s *Server) beginTurn(t *Thread, prompt, clientID string) {
	turn := &Turn{ID: s.home.newID(), ClientID: clientID, input: prompt}
	t.Turns, s.running = append(t.Turns, turn), append(s.running, t)
	s.home.store(t)
	t.notify("turn/started", event{Turn: new(turn.wire(true))})
}

// Advance takes a running turn one step on. First Codex takes the message in,
// then it asks about each of the prompt's commands, and last the model answers.
func (s *Server) Advance(t *Thread) {
	s.home.mu.Lock()
	defer s.home.mu.Unlock()
	if !t.Running() || t.waiting() != nil {
		return
	}
	switch turn := t.newest(); {
	case turn.Text == "":
		t.takeIn()
	case turn.ask != nil:
		s.conclude(turn.ask)
	case turn.commands < strings.Count(turn.input, asks):
		s.raise(t)
	default:
		turn.Reply = Reply(turn.Text)
		t.Context = append(t.Context, turn.Reply)
		t.notify("item/completed", event{TurnID: turn.ID, Item: &turn.wire(false).Items[1+len(turn.between)]})
		s.endTurn(t, "completed")
	}
}

// takeIn records the message of the running turn, if Codex has not yet.
func (t *Thread) takeIn() {
	if turn := t.newest(); turn.Text == "" {
		turn.Text = turn.input
		t.Context = append(t.Context, turn.Text)
		t.notify("item/completed", event{TurnID: turn.ID, Item: &turn.wire(false).Items[0]})
	}
}

func (s *Server) endTurn(t *Thread, status string) {
	turn := t.newest()
	turn.Status, turn.ask, s.running = status, nil, without(s.running, t)
	t.notify("turn/completed", event{Turn: new(turn.wire(false))})
	if t.idle() && !s.Shared {
		s.close(t)
	}
}

// Unload lets go of a thread, if that is still idle.
func (s *Server) Unload(t *Thread) {
	s.home.mu.Lock()
	defer s.home.mu.Unlock()
	if t.loadedBy == s && t.idle() {
		s.close(t)
	}
}

// close unloads a thread, and tells every client.
func (s *Server) close(t *Thread) {
	s.home.unload(t)
	s.announce("thread/closed", event{ThreadID: t.ID})
}

// Exit ends the process in good order.
func (s *Server) Exit() { s.end(false, false) }

// Kill leaves the process's turns unfinished. If it is lagging, their messages
// are in the threads and do not show until those are loaded again.
func (s *Server) Kill(lagging bool) { s.end(true, lagging) }

func (s *Server) end(killed, lagging bool) {
	h := s.home
	h.mu.Lock()
	defer h.mu.Unlock()
	for !killed && len(s.running) > 0 {
		s.endTurn(s.running[0], "interrupted")
	}
	for _, t := range s.running {
		// Codex indexes an item before it announces it.
		turn := t.newest()
		if turn.ask = nil; lagging && turn.Text == "" {
			turn.Text, turn.unshown = turn.input, true
			t.Context = append(t.Context, turn.Text)
		}
	}
	for _, t := range h.threads {
		if t.loadedBy == s {
			h.unload(t)
		}
	}
	s.exited, s.running, h.servers = true, nil, without(h.servers, s)
	for _, c := range s.conns {
		c.writes = nil
		c.wake()
	}
}
