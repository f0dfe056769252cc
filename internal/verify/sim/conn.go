package sim

import (
	"bytes"
	"io"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Conn is one client's stream to a Codex process. Reads are answered at once,
// and writes wait until they are stepped.
type Conn struct {
	*Server
	// Owner is whatever Connect was given.
	Owner string

	// All that follows is guarded by home.mu.
	in, out bytes.Buffer
	writes  []request
	// closed means that the client has gone.
	closed   bool
	readable chan struct{}
}

// request is a client's frame. One with no Method is its answer to an [Ask].
type request struct {
	ID     jsonx.Raw `json:"id"`
	Method string    `json:"method"`
	Params params    `json:"params"`
	Result struct {
		Decision string `json:"decision"`
	} `json:"result"`
	sent time.Time
}

// Connect starts a Codex process of the client's own.
func (h *Home) Connect(owner string) *Conn {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.newServer(owner).accept(owner)
}

// ConnectShared reaches the home's shared App Server, which is started if none runs.
func (h *Home) ConnectShared(owner string) *Conn {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.daemon().accept(owner)
}

func (s *Server) accept(owner string) *Conn {
	c := &Conn{Server: s, Owner: owner, readable: make(chan struct{}, 1)}
	s.conns = append(s.conns, c)
	return c
}

func (c *Conn) Write(data []byte) (int, error) {
	c.home.mu.Lock()
	defer c.home.mu.Unlock()
	if c.closed || c.exited {
		return 0, io.ErrClosedPipe
	}
	c.in.Write(data)
	for bytes.Contains(c.in.Bytes(), []byte("\n")) {
		line, _ := c.in.ReadBytes('\n')
		r := request{sent: time.Now()}
		must(jsonx.Unmarshal(line, &r))
		if read, isRead := reads[r.Method]; isRead {
			result, refusal := read(c, r.Params)
			c.answer(r, result, refusal)
		} else if r.ID != nil {
			c.writes = append(c.writes, r)
		}
		if r.Method == "turn/start" && c.home.OnTurn != nil {
			c.home.OnTurn(c, r.Params.Sandbox.Type)
		}
	}
	return len(data), nil
}

func (c *Conn) Read(data []byte) (int, error) {
	for {
		c.home.mu.Lock()
		n, _ := c.out.Read(data)
		ended := c.closed || c.exited
		c.home.mu.Unlock()
		switch {
		case n > 0:
			return n, nil
		case ended:
			return 0, io.EOF
		}
		<-c.readable
	}
}

// Close ends the stream. A process of the client's own lingers, with its locks,
// until [Server.Exit]. A shared one takes the answers that it was sent, drops
// the other writes, and runs on.
func (c *Conn) Close() error {
	c.home.mu.Lock()
	defer c.home.mu.Unlock()
	c.closed = true
	c.wake()
	if !c.Shared {
		return nil
	}
	for _, r := range c.writes {
		if r.Method == "" {
			c.takeAnswer(r)
		}
	}
	for _, t := range c.home.threads {
		t.subscribers = without(t.subscribers, c)
	}
	c.writes, c.conns = nil, without(c.conns, c)
	return nil
}

func without[T comparable](list []T, gone T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == gone })
}

func (c *Conn) wake() {
	select {
	case c.readable <- struct{}{}:
	default:
	}
}

func (c *Conn) send(frame any) {
	if !c.closed {
		c.out.Write(append(encode(frame), '\n'))
		c.wake()
	}
}

func (c *Conn) answer(r request, result any, refusal string) {
	if refusal == "" {
		c.send(reply{ID: r.ID, Result: result})
	} else {
		c.send(reply{ID: r.ID, Error: &fault{-32600, refusal}})
	}
}

// Fate is what becomes of a write.
type Fate string

// The fates. An answer to an [Ask] has no reply, so it is always served.
const (
	Served      Fate = "served"
	Refused     Fate = "refused"
	Overloaded  Fate = "overloaded"
	RequestLost Fate = "request lost"
	ReplyLost   Fate = "reply lost"
)

// Serve settles the ith write that waits, if its client's leaving has not.
func (c *Conn) Serve(i int, fate Fate) {
	c.home.mu.Lock()
	defer c.home.mu.Unlock()
	if i >= len(c.writes) {
		return
	}
	r := c.writes[i]
	c.writes = slices.Delete(c.writes, i, i+1)
	switch {
	case r.Method == "":
		c.takeAnswer(r)
	case fate == Refused:
		c.answer(r, nil, "refused for no reason")
	case fate == Overloaded:
		c.send(reply{ID: r.ID, Error: &fault{-32001, "Server overloaded; retry later."}})
	case fate == Served, fate == ReplyLost:
		t := c.home.threads[r.Params.ThreadID]
		if t != nil && c.home.OnWrite != nil {
			c.home.OnWrite(c, r.Method, t, r.Params.TurnID)
		}
		result, refusal := writes[r.Method](c, r.Params)
		if fate == Served {
			c.answer(r, result, refusal)
		}
		if r.Method == "thread/resume" && refusal == "" && t.waiting() != nil {
			c.send(t.waiting().frame())
		}
	}
}
