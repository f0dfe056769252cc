package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/internal/wire"
)

const (
	defaultInvokeTimeout = 30 * time.Second
	// maxInvocations is how many commands may wait on one node.
	maxInvocations = 256
	maxNodeMessage = 4 << 10
)

var errNodeLeft = errors.New("the node's connection ended before it answered")

// link is a node's connection, with the commands that wait on it.
type link struct {
	*peer
	id string
	// silent means that a pong is overdue. g.mu guards it.
	silent bool

	callsMu sync.Mutex
	calls   map[string]*invocation
}

type invocation struct {
	progress func(chunk string)
	nextSeq  int
	result   chan *wire.Outcome
}

// Nodes returns the paired nodes by label. See [codexsup.Fleet].
func (g *Gateway) Nodes() []codexsup.Node {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.fleet)
}

// Invoke runs a command on a node, for 30 seconds unless the call has a
// Timeout. It checks no scope. See [codexsup.Fleet].
func (g *Gateway) Invoke(ctx context.Context, call codexsup.Invocation) (jsonx.Raw, error) {
	timeout := cmp.Or(call.Timeout, defaultInvokeTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	id := rand.Text()
	waiting := &invocation{progress: call.Progress, result: make(chan *wire.Outcome, 1)}
	l, err := g.linkFor(call.NodeID, call.Command)
	if err = cmp.Or(err, ctx.Err()); err == nil {
		err = l.begin(waiting, wire.InvokeRequest{
			ID: id, NodeID: l.id, Command: call.Command, ParamsJSON: string(call.Params), TimeoutMs: timeout.Milliseconds(), IdempotencyKey: id,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", codexsup.ErrNotInvoked, err)
	}
	input := call.Input
	for seq := 0; ; {
		select {
		case result := <-waiting.result:
			return outcome(result)
		case value, open := <-input:
			if !open {
				input = nil
				continue
			}
			err = l.postEvent(wire.EventInvokeInput, wire.InvokeInput{ID: id, NodeID: l.id, Seq: seq, PayloadJSON: string(value)})
			seq++
		case <-l.life.Done():
			err = errNodeLeft
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err == nil {
			continue
		}
		if l.take(id) == nil {
			return outcome(<-waiting.result)
		}
		_ = l.postEvent(wire.EventInvokeCancel, wire.InvokeCancel{InvokeID: id, NodeID: l.id}) // a node that has left needs no telling
		return nil, err
	}
}

func (g *Gateway) linkFor(nodeID, command string) (*link, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	l, record := g.links[nodeID], g.registry.Nodes[nodeID]
	switch {
	case l == nil:
		return nil, errors.New("the node is not connected")
	case !slices.Contains(g.status(nodeID, record, true).Commands, command):
		return nil, fmt.Errorf("%.128q is not declared, approved and allowed on the node", command)
	}
	return l, nil
}

func (l *link) begin(waiting *invocation, request wire.InvokeRequest) error {
	l.callsMu.Lock()
	defer l.callsMu.Unlock()
	if len(l.calls) >= maxInvocations {
		return fmt.Errorf("%d commands wait on the node already", maxInvocations)
	}
	err := l.postEvent(wire.EventInvokeRequest, request)
	if err == nil {
		l.calls[request.ID] = waiting
	}
	return err
}

// take ends a wait. Only the first to take it gets it.
func (l *link) take(id string) *invocation {
	l.callsMu.Lock()
	defer l.callsMu.Unlock()
	waiting := l.calls[id]
	delete(l.calls, id)
	return waiting
}

func outcome(result *wire.Outcome) (jsonx.Raw, error) {
	if said := result.Error; !result.OK {
		return nil, &codexsup.NodeError{Code: cmp.Or(printable(said.Code), wire.Unavailable), Message: textx.Clip(said.Message, maxNodeMessage, "…")}
	}
	if len(result.Reply) > 0 {
		return result.Reply, nil
	}
	return jsonx.Raw("null"), nil
}

// receipt answers a node. What came too late is ignored.
type receipt struct {
	OK      bool `json:"ok"`
	Ignored bool `json:"ignored,omitzero"`
}

// hearNode serves one request of a node. They are served in order, on the
// node's own goroutine, so one that floods only delays itself.
func (g *Gateway) hearNode(l *link, f wire.Frame) (any, *wire.Error) {
	switch f.Name {
	case wire.MethodInvokeResult:
		result, err := wire.ReadOutcome(f.Body)
		if err != nil {
			return nil, failure(errParams(err))
		}
		return receipt{OK: true, Ignored: !l.finish(&result)}, nil
	case wire.MethodInvokeProgress:
		return hear(f, l.advance)
	case wire.MethodNodeEvent:
		return receipt{OK: true, Ignored: true}, nil // OpenClaw's node would retry after an error
	}
	if methods[f.Name] != nil {
		return nil, errRole(wire.RoleNode)
	}
	return nil, errNoMethod(f.Name)
}

func hear[P any](f wire.Frame, act func(*P) bool) (any, *wire.Error) {
	params := new(P)
	if err := jsonx.Unmarshal(f.Body, params); err != nil {
		return nil, failure(errParams(err))
	}
	return receipt{OK: true, Ignored: !act(params)}, nil
}

// finish and advance look only among this node's own commands, so it cannot
// answer for another.
func (l *link) finish(result *wire.Outcome) bool {
	if result.NodeID != l.id {
		return false
	}
	waiting := l.take(result.ID)
	if waiting != nil {
		waiting.result <- result
	}
	return waiting != nil
}

func (l *link) advance(progress *wire.InvokeProgress) bool {
	l.callsMu.Lock()
	defer l.callsMu.Unlock()
	waiting := l.calls[progress.InvokeID]
	if waiting == nil || waiting.progress == nil || progress.NodeID != l.id || progress.Seq < waiting.nextSeq {
		return false
	}
	waiting.nextSeq = progress.Seq + 1
	waiting.progress(progress.Chunk)
	return true
}
