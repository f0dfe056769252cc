package appserver

import (
	"fmt"
	"strconv"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// receive reads until the stream ends. It never waits for a caller, so Codex
// never blocks on its output.
func (c *Conn) receive() {
	frames := newFrameReader(listener{c.stream, &c.dog.heard}, c.options.MaxFrame, c.dropsPreview)
	var last Event
	for {
		f, err := frames.next()
		if err != nil {
			c.end(err)
			return
		}
		c.dispatch(f, &last)
	}
}

// message is a frame's envelope. Its members share the frame's memory.
type message struct {
	method                      string
	id, params, result, failure []byte
}

// dispatch passes a frame on. last is the latest delta, whose ids the next one most likely repeats.
func (c *Conn) dispatch(f frame, last *Event) {
	var m message
	s := jsonx.Scan(f.data)
	for name := range s.Members() {
		switch string(name) {
		case "id":
			m.id = s.Raw()
		case "method":
			m.method = s.TextLike(last.Method)
		case "error":
			if s.Peek() == '{' {
				m.failure = s.Raw()
			}
		case "result":
			m.result = s.Rest()
		case "params":
			if m.method == EventDelta && last.scanDelta(s) {
				last.Truncated = f.abridged
				c.router.route(last, len(f.data))
				return
			}
			m.params = s.Raw()
		}
		if m.id != nil && m.result != nil {
			break // the caller decodes the result, so it is scanned once
		}
	}
	switch {
	case m.method != "" && s.Err() == nil:
		c.announce(m, f)
	case m.method == "" && m.id != nil:
		c.answer(m, f)
	default:
		c.options.Logger.Debug("ignored a line from Codex that is not a message", "bytes", len(f.data))
	}
}

func (c *Conn) announce(m message, f frame) {
	event := Event{Method: m.method, Params: f.keep(m.params), Truncated: f.abridged}
	if m.id != nil {
		event.Request = newRequest(c, m.id, &event)
	} else {
		event.scan(&c.router)
		c.watchTurns(&event)
		c.retireIfSignedOut(&event)
	}
	c.router.route(&event, len(f.data))
}

func (c *Conn) answer(m message, f frame) {
	id, err := strconv.ParseInt(string(m.id), 10, 64)
	if err != nil {
		return
	}
	var refusal RPCError
	switch {
	case m.failure != nil && jsonx.Unmarshal(m.failure, &refusal) == nil:
		c.settle(id, reply{err: &refusal})
	case f.abridged:
		c.settle(id, reply{err: fmt.Errorf("%w: the reply is over %d bytes; ask for less at a time", ErrTooLarge, c.options.MaxFrame)})
	default:
		c.settle(id, reply{result: f.keep(m.result)})
	}
}

func (c *Conn) dropsPreview(start []byte) bool {
	var id int64
	s := jsonx.Scan(start)
	for name := range s.Members() {
		if string(name) == "id" {
			id = s.Int()
		} else if string(name) == "result" {
			c.mu.Lock()
			defer c.mu.Unlock()
			return c.pending[id] != nil && c.pending[id].dropPreview
		}
	}
	return false
}
