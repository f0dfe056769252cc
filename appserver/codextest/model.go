package codextest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

const defaultKept = 256

// Model is a scripted Responses API server on loopback. It answers each
// request with the next queued reply, else by its script, else with [Echo].
type Model struct {
	URL string // the base URL, for a provider's base_url

	server *http.Server

	mu       sync.Mutex
	script   func(Request) Reply
	queue    []Reply
	requests []Request
	keep     int
	count    int
}

// StartModel starts a model on a free port. A [Home] already has one.
func StartModel() (*Model, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the scripted model: %w", err)
	}
	m := &Model{URL: "http://" + listener.Addr().String() + "/v1", keep: defaultKept}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/responses", m.respond)
	m.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = m.server.Serve(listener) }()
	return m, nil
}

// Close stops the server and drops any reply that is still held.
func (m *Model) Close() { _ = m.server.Close() }

// Script sets the function that answers when no reply is queued. It may be
// called for several requests at once. Nil restores the default.
func (m *Model) Script(script func(Request) Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = script
}

// Enqueue adds replies for the coming requests, one each. Codex makes another
// request after every tool call.
func (m *Model) Enqueue(replies ...Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queue = append(m.queue, replies...)
}

// Keep sets how many of the latest requests are remembered: 256 at first.
// Zero suits a load run.
func (m *Model) Keep(n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.keep = n
}

// Requests returns the remembered requests, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Last returns the latest remembered request, or the zero Request.
func (m *Model) Last() Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.requests) == 0 {
		return Request{}
	}
	return m.requests[len(m.requests)-1]
}

// Count returns how many requests have come, remembered or not.
func (m *Model) Count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.count
}

func (m *Model) respond(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request, err := parseRequest(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request.Header = r.Header
	number, script := m.accept(request)
	w.Header().Set("Content-Type", "text/event-stream")
	out := &stream{ctx: r.Context(), w: w, number: number, tools: request.Tools}
	script(request).play(out)
	out.emit(event{Type: "response.completed", Response: &response{ID: out.newID("resp"), Usage: out.usage}})
}

func (m *Model) accept(request Request) (number int, script func(Request) Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.count++
	m.requests = append(m.requests, request)
	m.requests = slices.Delete(m.requests, 0, max(0, len(m.requests)-m.keep))
	switch {
	case len(m.queue) > 0:
		reply := m.queue[0]
		m.queue = m.queue[1:]
		return m.count, func(Request) Reply { return reply }
	case m.script != nil:
		return m.count, m.script
	default:
		return m.count, func(r Request) Reply { return Say(Echo(r.UserText())) }
	}
}

// Echo returns what an unscripted model says to a user's text.
func Echo(text string) string { return fmt.Sprintf("You said: %.200s", text) }
