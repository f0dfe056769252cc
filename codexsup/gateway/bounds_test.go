package gateway

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/wire"
)

func (f *fixture) write(socket *websocket.Conn, frame []byte) {
	f.t.Helper()
	expect.OK(f.t, socket.Write(f.ctx, websocket.MessageText, frame))
}

func (f *fixture) connectFrame(change func(*wire.Connect)) []byte {
	connect := wire.Connect{MinProtocol: 3, MaxProtocol: 4, Scopes: scopeNames(allScopes), Auth: wire.Auth{Password: f.g.Token()}}
	change(&connect)
	return expect.Must(wire.Request("1", wire.MethodConnect, connect))(f.t)
}

// deaf is an operator who reads nothing after the hello.
func (f *fixture) deaf() *websocket.Conn {
	socket, _ := f.stranger()
	f.write(socket, f.connectFrame(func(*wire.Connect) {}))
	expect.Same(f.t, "the hello's error", expect.Must(wire.Read(f.ctx, socket))(f.t).Error, nil)
	return socket
}

func (f *fixture) operatorCount() int {
	f.g.mu.Lock()
	defer f.g.mu.Unlock()
	return len(f.g.operators)
}

func TestBadHandshakes(t *testing.T) {
	f := newFixture(t)
	_, earlier := f.stranger()
	for _, c := range []struct {
		frame   []byte
		message string
		status  websocket.StatusCode
	}{
		{expect.Must(wire.Request("1", "health", nil))(t), "must be a well-formed connect", websocket.StatusPolicyViolation},
		{f.connectFrame(func(c *wire.Connect) { c.MaxProtocol = 3 }), "protocol mismatch", websocket.StatusProtocolError},
		{f.connectFrame(func(c *wire.Connect) { c.Role = "king" }), "unauthorized role: king", websocket.StatusPolicyViolation},
		{f.connectFrame(func(c *wire.Connect) { wire.NewIdentity().Sign(c, earlier) }), "another connection's challenge", websocket.StatusPolicyViolation},
	} {
		socket, _ := f.stranger()
		f.write(socket, c.frame)
		if refusal := expect.Must(wire.Read(f.ctx, socket))(t).Error; refusal == nil || !strings.Contains(refusal.Message, c.message) {
			t.Errorf("got %v, want %q", refusal, c.message)
		}
		expect.Same(t, "the close code", f.hungUp(socket), c.status)
	}
	for _, frame := range [][]byte{[]byte("{"), f.connectFrame(func(c *wire.Connect) { c.Client.DisplayName = strings.Repeat("x", wire.MaxHandshakeFrame) })} {
		socket, _ := f.stranger()
		_ = socket.Write(f.ctx, websocket.MessageText, frame) // the Gateway may hang up first
		if reply, err := wire.Read(f.ctx, socket); err == nil {
			t.Errorf("the Gateway answered %+v", reply)
		}
	}
}

func TestSilentStrangersAreLetGo(t *testing.T) {
	f := newFixture(t, func(s *setup) { s.timing.handshake, s.timing.write = 10*time.Millisecond, 10*time.Millisecond })
	socket, _, err := websocket.Dial(f.ctx, f.url, nil) //nolint:bodyclose // the library closes it
	expect.OK(t, err)
	f.hungUp(socket)

	for _, token := range []string{"wrong", f.g.Token()} {
		conn := expect.Must(net.Dial("tcp", f.web.Listener.Addr().String()))(t)
		defer conn.Close()
		fmt.Fprintf(conn, "POST /under/here/ HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: 9\r\n\r\n{", token)
		expect.OK(t, conn.SetDeadline(time.Now().Add(time.Minute)))
		expect.Must(io.ReadAll(bufio.NewReader(conn)))(t)
	}
}

func TestIdleStrangersCannotKeepOthersOut(t *testing.T) {
	f := newFixture(t, func(s *setup) { s.timing.handshake = time.Hour })
	oldest, _ := f.stranger()
	for range maxStrangers {
		f.stranger()
	}
	f.hungUp(oldest)
	expect.Must(f.client(f.g.Token()).Chats(f.ctx))(t)
}

func TestOversizedFrameEndsOnlyItsConnection(t *testing.T) {
	f := newFixture(t)
	other, socket := f.operator(codexsup.ScopeRead), f.deaf()
	go socket.Write(f.ctx, websocket.MessageText, fmt.Appendf(nil, `{"type":"req","id":"2","method":"health"%s}`, strings.Repeat(" ", wire.MaxFrame))) //nolint:errcheck // the Gateway hangs up in mid-frame
	if reply, err := wire.Read(f.ctx, socket); err == nil {
		t.Fatalf("the Gateway answered %+v", reply)
	}
	other.do("health", "{}")
}

func TestPeerThatStopsReadingIsCut(t *testing.T) {
	f := newFixture(t, func(s *setup) { s.timing.write, s.timing.tick = time.Hour, time.Hour })
	f.deaf()
	megabyte := strings.Repeat("x", 1<<20)
	for range 2 * maxUnsent >> 20 {
		f.g.mu.Lock()
		f.g.announce(eventChat, megabyte, func(*operator) bool { return true })
		f.g.mu.Unlock()
	}
	expect.Eventually(t, "the peer is cut", func() bool { return f.operatorCount() == 0 })
}

func TestPeerThatIgnoresPingsIsCut(t *testing.T) {
	f := newFixture(t, func(s *setup) { s.timing.tick, s.timing.pong = 5*time.Millisecond, 5*time.Millisecond })
	f.deaf()
	expect.Eventually(t, "the peer is cut", func() bool { return f.operatorCount() == 0 })
}

func TestTicksKeepComing(t *testing.T) {
	f := newFixture(t, func(s *setup) { s.timing.tick, s.timing.pong = 5*time.Millisecond, time.Hour })
	socket := f.deaf()
	for range 3 {
		expect.Same(t, "the event", expect.Must(wire.Read(f.ctx, socket))(t).Name, wire.EventTick)
	}
}

func TestPendingRequestsAreBoundedAndCanBeCancelled(t *testing.T) {
	f := newFixture(t)
	r := f.operator(codexsup.ScopeRead)
	ref := openStream(f.httpCall(), silence)
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	for range maxPending/minRequestCost + 10 {
		go func() {
			for ctx.Err() == nil && f.ctx.Err() == nil {
				if r.Call(ctx, nextMethod.name, nextParams{streamRef: ref}, nil) != nil {
					time.Sleep(10 * time.Millisecond)
				}
			}
		}()
	}
	var err error
	expect.Eventually(t, "the connection is full", func() bool {
		_, err = r.try("health", "{}")
		return err != nil
	})
	expect.Same(t, "that it can be retried", f.refusal(err).Retryable, true)
	f.operator(codexsup.ScopeRead).do("health", "{}")
	cancel()
	expect.Eventually(t, "there is room again", func() bool { return expect.ErrOf(r.try("health", "{}")) == nil })
}

func TestCloseEndsEverything(t *testing.T) {
	f := newFixture(t)
	node, c := f.node("box"), f.client(f.g.Token())
	stranger, _ := f.stranger()
	_, outcome := node.invoke(f.ctx, codexsup.Invocation{})
	notices := f.g.Notices(f.ctx)
	expect.OK(t, f.g.Close())
	f.uncertain(receive(f, outcome).err)
	receive(f, node.Done())
	f.hungUp(stranger)
	for range notices {
	}
	expect.OK(t, f.ctx.Err())
	expect.Refused(t, expect.ErrOf(c.Chats(f.ctx)), codexsup.ErrUnavailable)
}

func TestOnlyAMessageMayBeLarge(t *testing.T) {
	f := newFixture(t)
	c, long := f.client(f.g.Token()), strings.Repeat("é", codexsup.MaxInput)
	expect.Refused(t, expect.ErrOf(collect(c.List(f.ctx, codexsup.Query{HostIDs: make([]string, maxParams)}))), codexsup.ErrTooLarge)
	expect.Refused(t, expect.ErrOf(c.Send(f.ctx, "none", codexsup.Input{Text: long})), codexsup.ErrNotFound)
	expect.Refused(t, expect.ErrOf(c.Ask(f.ctx, "none", codexsup.Input{Text: long})), codexsup.ErrNotFound)
	expect.Refused(t, expect.ErrOf(c.RunTool(f.ctx, codexsup.ToolRequest{Name: codexsup.ToolSessionSend, Arguments: jsonx.AppendText(nil, long)})), codexsup.ErrSupervisionDisabled)
	expect.Refused(t, expect.ErrOf(chatSend.ask(f.ctx, c, chatSendParams{chatRef: chatRef{"none"}, Message: long})), codexsup.ErrNotFound)
}
