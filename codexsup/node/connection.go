package node

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	// maxCalls bounds the commands under way, and maxReads those of them that
	// are building a page.
	maxCalls = 256
	maxReads = 8
	// maxInputs is more than a turn can have requests, or a stream unread packets.
	maxInputs = 256
	// longestCall is the timeout of a command that names none, or a longer one.
	longestCall = 24 * time.Hour
)

var errReconfigured = errors.New("the settings changed what the node offers")

// connection is the commands of one visit to the Gateway.
type connection struct {
	*node
	// ctx ends with the connection.
	ctx   context.Context
	work  sync.WaitGroup
	reads chan struct{}

	mu    sync.Mutex
	calls map[string]*call
}

// connect serves one connection, and says why it ended.
func (n *node) connect(ctx context.Context) error {
	reconfigured := n.parts.Homes.Current().Replaced
	dial := wire.DialOptions{
		URL: n.gateway.URL, Pin: n.gateway.Pin, RootCAs: n.opts.RootCAs, Role: wire.RoleNode, DisplayName: n.opts.Name,
		Token: n.gateway.Token, DeviceToken: n.device.token, Identity: n.device.Identity,
	}
	if dial.Commands, _ = n.offer(); len(dial.Commands) > 0 {
		dial.Caps = []string{nodecmd.CapThreads, nodecmd.CapSessions, nodecmd.CapSource}
	}
	ctx, cancel := context.WithCancel(ctx)
	c := &connection{node: n, ctx: ctx, reads: make(chan struct{}, maxReads), calls: map[string]*call{}}
	defer c.work.Wait()
	defer cancel()
	dial.OnEvent = c.hear
	conn, err := wire.Dial(ctx, dial)
	if err != nil {
		return err
	}
	defer conn.Close()
	err = n.device.keepToken(conn.Hello.Auth.DeviceToken)
	if n.opts.Code != "" && !n.admitted {
		err = errors.Join(err, keepJoined(n.device.dir, n.gateway))
	}
	n.admitted = true
	if err != nil {
		n.opts.Logger.Warn("the pairing was not saved, so the next start needs a code or a token again", "error", err)
	}
	for {
		n.report(Connected, "")
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-conn.Done():
			return conn.Err()
		case <-reconfigured:
			reconfigured = n.parts.Homes.Current().Replaced
			if commands, _ := n.offer(); !slices.Equal(commands, dial.Commands) {
				if len(commands) == 0 {
					n.turnsOwned.stopAll()
				}
				return errReconfigured // commands are declared only in a handshake
			}
		}
	}
}

// hear takes the Gateway's events, and ignores those that it cannot read.
func (c *connection) hear(conn *wire.Conn, event string, payload jsonx.Raw) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch event {
	case wire.EventInvokeRequest:
		var request wire.InvokeRequest
		if jsonx.Unmarshal(payload, &request) == nil && request.NodeID == c.device.ID() && c.calls[request.ID] == nil {
			c.begin(conn, request)
		}
	case wire.EventInvokeCancel:
		var cancel wire.InvokeCancel
		if jsonx.Unmarshal(payload, &cancel) == nil && c.calls[cancel.InvokeID] != nil {
			c.calls[cancel.InvokeID].cancel()
		}
	case wire.EventInvokeInput:
		var input wire.InvokeInput
		if jsonx.Unmarshal(payload, &input) == nil && c.calls[input.ID] != nil && len(input.PayloadJSON) <= nodecmd.MaxPacket {
			select {
			case c.calls[input.ID].input <- input.PayloadJSON:
			default:
				c.calls[input.ID].cancel()
			}
		}
	}
}

// begin needs c.mu.
func (c *connection) begin(conn *wire.Conn, request wire.InvokeRequest) {
	if len(c.calls) >= 2*maxCalls {
		return // the Gateway does not even read the refusals
	}
	timeout := longestCall
	if ms := request.TimeoutMs; ms > 0 && ms < longestCall.Milliseconds() {
		timeout = time.Duration(ms) * time.Millisecond
	}
	call := &call{InvokeRequest: request, conn: conn, input: make(chan string, maxInputs)}
	call.ctx, call.cancel = context.WithTimeout(c.ctx, timeout)
	c.calls[request.ID] = call
	busy := len(c.calls) > maxCalls
	c.work.Go(func() {
		defer call.cancel()
		var reply jsonx.Raw
		var err error = codexsup.ErrUnavailable.Errorf("the node has too many commands under way; try again shortly")
		if !busy {
			reply, err = c.serve(call)
		}
		if err != nil && call.ctx.Err() == nil {
			c.opts.Logger.Warn("a command failed", "command", request.Command, "error", err)
		}
		_ = conn.Notify(c.ctx, wire.MethodInvokeResult, call.result(reply, err)) // the Gateway sees a lost connection too
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, request.ID)
	})
}
