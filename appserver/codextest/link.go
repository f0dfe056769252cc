package codextest

import (
	"bufio"
	"cmp"
	"io"
	"net"
	"os/exec"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const exitGrace = 10 * time.Second

type frame struct {
	ID     jsonx.Raw   `json:"id,omitzero"`
	Method string      `json:"method,omitzero"`
	Params jsonx.Raw   `json:"params,omitzero"`
	Result jsonx.Raw   `json:"result,omitzero"`
	Error  *frameError `json:"error,omitzero"`
}

type frameError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (f frame) line() []byte { return append(encode(f), '\n') }

type pendingCall struct {
	call *Call
	rule Rule
}

// link is one physical connection of a Proxy, and the Codex behind it.
// Write errors are ignored, because the pump that reads the failed side ends the link.
type link struct {
	proxy   *Proxy
	number  int
	client  net.Conn
	codex   *exec.Cmd
	stdin   io.WriteCloser
	exited  chan struct{}
	pending sync.Map // request id → pendingCall
}

// clientEnd is the stream that the client holds.
type clientEnd struct {
	net.Conn
	link *link
}

// Close returns once Codex has exited and so has let go of its threads.
func (c clientEnd) Close() error {
	err := c.Conn.Close()
	c.link.stop()
	return err
}

// stop ends Codex first, so a client that sees the cut finds no thread locked.
func (l *link) stop() {
	_ = l.stdin.Close()
	select {
	case <-l.exited:
	case <-time.After(exitGrace):
		l.kill()
	}
	_ = l.client.Close()
}

func (l *link) kill() {
	_ = l.codex.Process.Kill()
	<-l.exited
	_ = l.client.Close()
}

func eachFrame(r io.Reader, handle func(f frame, line []byte)) {
	lines := bufio.NewReader(r)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var f frame
		_ = jsonx.Unmarshal(line, &f) // What is not JSON passes through.
		handle(f, line)
	}
}

func (l *link) pumpRequests() {
	defer l.stop()
	eachFrame(l.client, func(f frame, line []byte) {
		if f.Method == "" || f.ID == nil {
			_, _ = l.stdin.Write(line)
			return
		}
		var params struct {
			ThreadID string `json:"threadId"`
		}
		_ = jsonx.Unmarshal(f.Params, &params) // Many calls name no thread.
		call := &Call{Conn: l.number, Method: f.Method, Params: f.Params, ThreadID: params.ThreadID}
		rule := l.proxy.record(call)
		after(rule.Before, *call, func() { l.passRequest(f, line, pendingCall{call, rule}) })
	})
}

// after runs next once the callback, if any, has returned, without making the pump wait for it.
func after(callback func(Call), call Call, next func()) {
	if callback == nil {
		next()
		return
	}
	go func() {
		callback(call)
		next()
	}()
}

func (l *link) passRequest(f frame, line []byte, p pendingCall) {
	switch p.rule.Fault {
	case DropRequest:
	case CutBeforeRequest:
		l.stop()
	case KillBeforeRequest:
		l.kill()
	case Overload:
		_, _ = l.client.Write(frame{ID: f.ID, Error: &frameError{-32001, "Server overloaded; retry later."}}.line())
	case Refuse:
		_, _ = l.client.Write(frame{ID: f.ID, Error: &frameError{-32600, cmp.Or(p.rule.Message, "refused by the fault proxy")}}.line())
	case Pass, DropReply, CutBeforeReply, KillBeforeReply:
		l.pending.Store(string(f.ID), p)
		_, _ = l.stdin.Write(line)
	}
}

func (l *link) pumpReplies(stdout io.ReadCloser) {
	defer stdout.Close()
	defer l.stop()
	severed := false
	eachFrame(stdout, func(f frame, line []byte) {
		if severed {
			return
		}
		p, ok := l.settle(f)
		if !ok {
			_, _ = l.client.Write(line)
			return
		}
		// What follows the reply would give the outcome away.
		severed = p.rule.Fault == CutBeforeReply || p.rule.Fault == KillBeforeReply
		after(p.rule.BeforeReply, *p.call, func() { l.passReply(f, line, p.rule) })
	})
}

// settle records the result of the call that f answers, if it answers one.
func (l *link) settle(f frame) (pendingCall, bool) {
	if f.Method != "" {
		return pendingCall{}, false
	}
	value, _ := l.pending.LoadAndDelete(string(f.ID))
	p, ok := value.(pendingCall)
	if ok {
		l.proxy.mu.Lock()
		defer l.proxy.mu.Unlock()
		p.call.Result = f.Result
	}
	return p, ok
}

func (l *link) passReply(f frame, line []byte, rule Rule) {
	switch {
	case rule.Fault == DropReply:
	case rule.Fault == CutBeforeReply:
		go l.stop() // The pump must go on draining Codex until it exits.
	case rule.Fault == KillBeforeReply:
		l.kill()
	case rule.Rewrite != nil && f.Result != nil:
		_, _ = l.client.Write(frame{ID: f.ID, Result: rule.Rewrite(f.Result.Clone())}.line())
	default:
		_, _ = l.client.Write(line)
	}
}
