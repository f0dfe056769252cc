package driver

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	// nodeGrace is how long past a turn's timeout, or an interrupt, its node
	// gets to say how it ended.
	nodeGrace = 5 * time.Second
	// maxNodeMessage bounds what one message from a node adds to a Chat.
	maxNodeMessage = 1 << 20
)

func (o *operation) runOnNode(e model.Effect) model.Result {
	if err := o.Revoked(); err != nil {
		return model.Result{Outcome: model.NotSent, Err: err}
	}
	node, err := o.s.Nodes.Continuable(e.Route)
	switch {
	case err != nil:
		return model.Result{Outcome: model.NotSent, Err: err}
	case node.Has(nodecmd.StreamTurn):
		return o.streamOnNode(e, node)
	}
	return o.resumeOnNode(e, node)
}

// resumeOnNode runs the spec's turn, of which only the end is heard.
func (o *operation) resumeOnNode(e model.Effect, node api.Node) model.Result {
	params, err := nodecmd.Encode(nodecmd.ResumeParams{SessionID: e.Thread, Prompt: o.text, Cwd: o.Chat.Cwd})
	if err != nil {
		return model.Result{Outcome: model.NotSent, Err: api.ErrInvalidArgument.Errorf("the message for the node is %v", err)}
	}
	const timeout = nodecmd.DefaultResumeTimeout + nodeGrace
	ctx, cancel := context.WithTimeout(o.s.Life.Alive, timeout)
	defer cancel()
	o.turn.Control(turns.Controls{Interrupt: func() error {
		cancel()
		return nil
	}})
	o.begin()
	data, err := o.s.Nodes.Link.Invoke(ctx, api.Invocation{NodeID: node.ID, Command: nodecmd.Resume, Params: params, Timeout: timeout})
	if failure, answered := errors.AsType[*api.NodeError](err); answered && failure.Code == nodecmd.CodeTurnFailed {
		return o.endOnNode(e, api.Failed, failure.Message, nil)
	}
	if err != nil {
		return o.lostOnNode(e, err, errors.Is(ctx.Err(), context.Canceled))
	}
	reply, err := nodecmd.Decode[nodecmd.Resumed](data)
	if err == nil && reply.SessionID != e.Thread {
		err = errors.New("the node answered for another thread")
	}
	if err != nil {
		return o.lostOnNode(e, err, false)
	}
	if strings.TrimSpace(reply.Text) == "" {
		return o.endOnNode(e, api.Completed, "", nil)
	}
	entry := api.Entry{ID: records.RandomID(), Type: "agentMessage", Text: clipNodeMessage(reply.Text)}
	o.turn.Emit(api.Event{Type: api.EventItem, ItemID: entry.ID, Entry: &entry})
	return o.endOnNode(e, api.Completed, "", []api.Entry{entry})
}

func clipNodeMessage(text string) string {
	return textx.Clip(text, maxNodeMessage, "\n\n[Message truncated; the transcript has all of it]")
}

// endOnNode is the result of a turn that the node saw to its end. A node does
// not name its native turn, so the Chat's log gets an id of our own.
func (o *operation) endOnNode(e model.Effect, status api.Status, failure string, said []api.Entry) model.Result {
	failure = o.scrub(strings.TrimPrefix(failure, explain.TurnFailed))
	sent := mirror.Message{Role: mirror.User, Text: o.text, ClientID: e.Send, Turn: "node-" + records.RandomID(), Status: string(status), Failure: failure}
	o.arrived, o.ended = []mirror.Message{sent}, &turns.Ending{Result: api.Result{Status: status}, Failure: sent.Failure}
	for _, entry := range said {
		m := sent
		m.Role, m.Text, m.Item, m.ClientID = mirror.Assistant, entry.Text, entry.ID, ""
		o.arrived, o.ended.Text = append(o.arrived, m), entry.Text
	}
	return model.Result{}
}

// lostOnNode is the result of a turn whose end was not heard. Short of proof
// that the prompt did not run, it is uncertain.
func (o *operation) lostOnNode(e model.Effect, err error, interrupted bool) model.Result {
	if errors.Is(err, api.ErrNotInvoked) {
		return model.Result{Outcome: model.NotSent, Err: fleet.Explain(err, e.Thread)}
	}
	if refused := fleet.Refusal(err, e.Thread); refused != nil {
		return model.Result{Outcome: model.Refused, Err: refused}
	}
	o.s.Life.Log.Warn("a turn on a node has no known end", "chat", o.Req.Key, "error", err)
	if interrupted {
		o.turn.Emit(api.Event{Type: api.EventNotice, Text: "The node was told to stop and does not say how far it got; the thread's transcript does."})
		o.ended = &turns.Ending{Result: api.Result{Status: api.Interrupted}}
	}
	return model.Result{Outcome: model.Uncertain, Err: err}
}
