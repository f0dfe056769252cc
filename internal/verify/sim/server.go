package sim

import (
	"bytes"
	"io"
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Server is one simulated Codex process, and the stream to it. It answers reads
// at once. Writes, turns and its own exit wait until they are stepped.
type Server struct {
	// Owner is whatever Connect was given.
	Owner string
	home  *Home

	// All that follows is guarded by home.mu.
	in, out bytes.Buffer
	writes  []request
	running []*Thread
	// closed means that the client has gone, and exited that the process has.
	closed, exited bool
	readable       chan struct{}
}

type request struct {
	ID     jsonx.Raw `json:"id"`
	Method string    `json:"method"`
	Params params    `json:"params"`
}

// Connect starts a Codex process.
func (h *Home) Connect(owner string) *Server {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &Server{Owner: owner, home: h, readable: make(chan struct{}, 1)}
	h.servers = append(h.servers, s)
	return s
}

func (s *Server) Write(data []byte) (int, error) {
	s.home.mu.Lock()
	defer s.home.mu.Unlock()
	if s.closed || s.exited {
		return 0, io.ErrClosedPipe
	}
	s.in.Write(data)
	for bytes.Contains(s.in.Bytes(), []byte("\n")) {
		line, _ := s.in.ReadBytes('\n')
		var r request
		must(jsonx.Unmarshal(line, &r))
		if read, isRead := reads[r.Method]; isRead {
			result, refusal := read(s, r.Params)
			s.answer(r, result, refusal)
		} else if r.ID != nil {
			s.writes = append(s.writes, r)
		}
		if r.Method == "turn/start" && s.home.OnTurn != nil {
			s.home.OnTurn(s, r.Params.Sandbox.Type)
		}
	}
	return len(data), nil
}

func (s *Server) Read(data []byte) (int, error) {
	for {
		s.home.mu.Lock()
		n, _ := s.out.Read(data)
		ended := s.closed || s.exited
		s.home.mu.Unlock()
		switch {
		case n > 0:
			return n, nil
		case ended:
			return 0, io.EOF
		}
		<-s.readable
	}
}

// Close ends the stream. The process lingers, with its locks, until [Server.Exit].
func (s *Server) Close() error {
	s.home.mu.Lock()
	defer s.home.mu.Unlock()
	s.closed = true
	s.wake()
	return nil
}

func (s *Server) wake() {
	select {
	case s.readable <- struct{}{}:
	default:
	}
}

func (s *Server) send(frame any) {
	if !s.closed {
		s.out.Write(append(encode(frame), '\n'))
		s.wake()
	}
}

func (s *Server) answer(r request, result any, refusal string) {
	if refusal == "" {
		s.send(reply{ID: r.ID, Result: result})
	} else {
		s.send(reply{ID: r.ID, Error: &fault{-32600, refusal}})
	}
}

// Backlog is what a process has left to do.
type Backlog struct {
	// Writes has the method of each write that waits, and Turns counts those that run.
	Writes []string
	Turns  int
	Closed bool
}

// Backlog tells which steps can be taken.
func (s *Server) Backlog() Backlog {
	s.home.mu.Lock()
	defer s.home.mu.Unlock()
	b := Backlog{Turns: len(s.running), Closed: s.closed}
	for _, r := range s.writes {
		b.Writes = append(b.Writes, r.Method)
	}
	return b
}

// Fate is what becomes of a write.
type Fate string

// The fates.
const (
	Served      Fate = "served"
	Refused     Fate = "refused"
	Overloaded  Fate = "overloaded"
	RequestLost Fate = "request lost"
	ReplyLost   Fate = "reply lost"
)

// Serve settles the ith write that waits.
func (s *Server) Serve(i int, fate Fate) {
	s.home.mu.Lock()
	defer s.home.mu.Unlock()
	r := s.writes[i]
	s.writes = slices.Delete(s.writes, i, i+1)
	switch fate {
	case Refused:
		s.answer(r, nil, "refused for no reason")
	case Overloaded:
		s.send(reply{ID: r.ID, Error: &fault{-32001, "Server overloaded; retry later."}})
	case Served, ReplyLost:
		if t := s.home.threads[r.Params.ThreadID]; t != nil && s.home.OnWrite != nil {
			s.home.OnWrite(s, r.Method, t)
		}
		if result, refusal := writes[r.Method](s, r.Params); fate == Served {
			s.answer(r, result, refusal)
		}
	}
}

// Advance takes the ith running turn one step on: first Codex takes the message
// in, and then the model answers.
func (s *Server) Advance(i int) {
	s.home.mu.Lock()
	defer s.home.mu.Unlock()
	t := s.running[i]
	turn := t.Turns[len(t.Turns)-1]
	if turn.Text == "" {
		s.takeIn(t)
		return
	}
	turn.Reply = Reply(turn.Text)
	t.Context = append(t.Context, turn.Reply)
	s.notify("item/completed", event{ThreadID: t.ID, TurnID: turn.ID, Item: &turn.wire(false).Items[1+len(turn.steers)]})
	s.endTurn(t, "completed")
}

// takeIn records the message of the running turn, if Codex has not yet.
func (s *Server) takeIn(t *Thread) {
	if turn := t.Turns[len(t.Turns)-1]; turn.Text == "" {
		turn.Text = turn.input
		t.Context = append(t.Context, turn.Text)
		s.notify("item/completed", event{ThreadID: t.ID, TurnID: turn.ID, Item: &turn.wire(false).Items[0]})
	}
}

func (s *Server) endTurn(t *Thread, status string) {
	turn := t.Turns[len(t.Turns)-1]
	turn.Status = status
	s.running = slices.DeleteFunc(s.running, func(other *Thread) bool { return other == t })
	s.notify("turn/completed", event{ThreadID: t.ID, Turn: new(turn.wire(false))})
	if t.leaving {
		s.home.unload(t)
	}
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
		turn := t.Turns[len(t.Turns)-1]
		if lagging && turn.Text == "" {
			turn.Text, turn.unshown = turn.input, true
			t.Context = append(t.Context, turn.Text)
		}
	}
	for _, t := range h.threads {
		if t.loadedBy == s {
			h.unload(t)
		}
	}
	s.exited, s.writes, s.running = true, nil, nil
	h.servers = slices.DeleteFunc(h.servers, func(other *Server) bool { return other == s })
	s.wake()
}
