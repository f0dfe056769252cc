package driver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	// streamTimeout is long because a turn may wait for a person.
	streamTimeout = 24 * time.Hour
	// maxStream bounds what one turn's events may hold in memory, with
	// eventCost for each beside its text.
	maxStream = 128 << 20
	eventCost = 256
	// maxNodeRequests bounds the requests that wait at once, and maxNodeMessages
	// what one turn adds to its Chat.
	maxNodeRequests = 64
	maxNodeMessages = 10_000
)

// errNoEnd ends a streamed turn whose node ignored an interrupt.
var errNoEnd = errors.New("the node did not confirm the interrupt")

// nodeStream is a turn on a codexsup node, whose events come as progress.
type nodeStream struct {
	o      *operation
	ctx    context.Context
	cancel context.CancelCauseFunc
	input  chan jsonx.Raw

	// mu keeps hear, which the Fleet calls, apart from the operation's own goroutine.
	mu    sync.Mutex
	lines nodecmd.Lines
	cost  int
	said  int
}

func (o *operation) streamOnNode(e model.Effect, node api.Node) model.Result {
	params, err := nodecmd.Encode(nodecmd.TurnParams{ThreadID: e.Thread, Prompt: o.Input.Text, SourceHomeID: o.Chat.NodeHome})
	if err != nil {
		return model.Result{Outcome: model.NotSent, Err: api.ErrInvalidArgument.Errorf("the message for the node is %v", err)}
	}
	n := &nodeStream{o: o, input: make(chan jsonx.Raw, maxNodeRequests+1)}
	n.ctx, n.cancel = context.WithCancelCause(o.s.Life.Alive)
	turn := o.invoke(n.interrupt, func() func() model.Result {
		data, err := o.s.Nodes.Link.Invoke(n.ctx, api.Invocation{
			NodeID: node.ID, Command: nodecmd.StreamTurn, Params: params, Timeout: streamTimeout, Progress: n.hear, Input: n.input,
		})
		return func() model.Result { return n.outcome(e, data, err) }
	})
	starting, stop := context.WithTimeout(o.ctx, fleet.ReadTimeout)
	defer stop()
	select {
	case <-o.run.Started:
	case <-turn.over:
	case <-starting.Done():
		n.cancel(starting.Err())
	}
	return model.Result{}
}

func (n *nodeStream) outcome(e model.Effect, data api.JSON, err error) model.Result {
	o := n.o
	n.mu.Lock()
	defer n.mu.Unlock()
	defer n.cancel(nil)
	cause := context.Cause(n.ctx)
	switch {
	case errors.Is(cause, nodecmd.ErrInvalid), errors.Is(cause, nodecmd.ErrTooLarge):
		return o.lostOnNode(e, cause, false)
	case err != nil && o.run.started():
		// It has started, so no error of the node's can prove that it did not.
		return o.lostOnNode(e, errors.New(err.Error()), errors.Is(cause, errNoEnd))
	case err != nil:
		return o.lostOnNode(e, err, false)
	}
	end, err := nodecmd.Decode[nodecmd.TurnEnd](data)
	if err == nil && end.ThreadID != e.Thread {
		err = errors.New("the node answered for another thread")
	}
	if err != nil {
		return o.lostOnNode(e, err, false)
	}
	return o.endOnNode(api.Status(end.Status), end.Failure)
}

func (n *nodeStream) hear(chunk string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ctx.Err() != nil {
		return
	}
	if err := n.lines.Add(chunk, n.take); err != nil {
		n.cancel(err)
	}
}

func (n *nodeStream) take(line []byte) error {
	if n.cost += len(line) + eventCost; n.cost > maxStream || n.said > maxNodeMessages {
		return fmt.Errorf("%w: the node floods its turn", nodecmd.ErrTooLarge)
	}
	var event api.Event
	if err := jsonx.Unmarshal(line, &event); err != nil {
		return fmt.Errorf("%w: the node's event cannot be read", nodecmd.ErrInvalid)
	}
	n.o.begin()
	if event.Type == api.EventRequest && event.Request != nil {
		return n.offer(*event.Request)
	}
	if event.Entry != nil && event.Entry.Type == appserver.ItemAgentMessage {
		n.said++
	}
	passFromNode(n.o.run, event)
	return nil
}

// offer refuses a second request under one id, since a person's answer to the
// one that they read could otherwise settle the other.
func (n *nodeStream) offer(request api.Request) error {
	waiting := n.o.run.Waiting()
	for _, other := range waiting {
		if other.ID == request.ID {
			return fmt.Errorf("%w: the node made two requests with one id", nodecmd.ErrInvalid)
		}
	}
	if len(waiting) >= maxNodeRequests {
		return fmt.Errorf("%w: the node floods its turn with requests", nodecmd.ErrTooLarge)
	}
	n.o.run.Offer(request, func(_ context.Context, answer api.Answer) error {
		err := n.answer(request.ID, answer)
		if errors.Is(err, nodecmd.ErrTooLarge) {
			return api.ErrTooLarge.Errorf("the answer is too long for a node; give a shorter one, or decline")
		}
		return err
	})
	return nil
}

func (n *nodeStream) answer(requestID string, answer api.Answer) error {
	encoded, err := jsonx.Marshal(answer)
	if err != nil {
		return err
	}
	return n.tell(nodecmd.TurnInput{RequestID: requestID, Answer: encoded})
}

func (n *nodeStream) interrupt() {
	time.AfterFunc(2*nodeGrace, func() { n.cancel(errNoEnd) })
	// If it cannot be sent, the turn has ended.
	_ = n.tell(nodecmd.TurnInput{Interrupt: true})
}

func (n *nodeStream) tell(in nodecmd.TurnInput) error {
	encoded, err := nodecmd.Encode(in)
	if err != nil {
		return err
	}
	select {
	case n.input <- encoded:
		return nil
	case <-n.ctx.Done():
		return api.ErrUnavailable.Errorf("the turn on the node has ended")
	}
}
