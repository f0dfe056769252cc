package driver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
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

// invokedTurn is a turn that lasts as long as one command of its node.
type invokedTurn struct {
	o    *operation
	stop func()
	// over is closed once outcome has the command's result.
	over    chan struct{}
	outcome func() model.Result
}

func (o *operation) runOnNode(e model.Effect) model.Result {
	if err := o.revoked(); err != nil {
		return notSent(err)
	}
	node, err := o.s.Nodes.Continuable(e.Route)
	switch {
	case err != nil:
		return notSent(err)
	case o.Req.Owned:
		return o.startOwned()
	case len(o.Input.Images) > 0:
		return notSent(api.ErrIneligible.Errorf("this node takes no images; send the text alone, or update the node"))
	}
	o.run.native = provisionalMark + records.RandomID()
	o.run.Record(turns.Step{Entry: api.Entry{Type: appserver.ItemUserMessage, Text: o.Input.Text}, Send: e.Send})
	if node.Has(nodecmd.StreamTurn) {
		return o.streamOnNode(e, node)
	}
	return o.resumeOnNode(e, node)
}

// invoke runs the command beside the operation. What it returns is called on
// the operation's own goroutine.
func (o *operation) invoke(stop func(), command func() (outcome func() model.Result)) *invokedTurn {
	t := &invokedTurn{o: o, stop: sync.OnceFunc(stop), over: make(chan struct{})}
	o.run.venue = t
	o.run.Helpers.Go(func() {
		defer close(t.over)
		t.outcome = command()
	})
	return t
}

func (t *invokedTurn) announced() bool { return true }

func (t *invokedTurn) await(ctx context.Context) (model.Result, bool) {
	select {
	case <-t.over:
		return t.outcome(), true
	case <-ctx.Done():
		return model.Result{}, false
	}
}

func (t *invokedTurn) interrupt(model.Effect) model.Result {
	t.stop()
	return model.Result{}
}

func (t *invokedTurn) steer(model.Effect, api.Input) model.Result {
	return failure(api.ErrIneligible.Errorf("this node's turns cannot be steered"))
}

// resumeOnNode runs the spec's turn, of which only the end is heard.
func (o *operation) resumeOnNode(e model.Effect, node api.Node) model.Result {
	params, err := nodecmd.Encode(nodecmd.ResumeParams{SessionID: e.Thread, Prompt: o.Input.Text, Cwd: o.Chat.Cwd, SourceHomeID: o.Chat.NodeHome, AgentID: o.pinnedAgent()})
	if err != nil {
		return notSent(api.ErrInvalidArgument.Errorf("the message for the node is %v", err))
	}
	const timeout = nodecmd.DefaultResumeTimeout + nodeGrace
	ctx, cancel := context.WithTimeout(o.s.Life.Alive, timeout)
	o.begin()
	o.invoke(cancel, func() func() model.Result {
		defer cancel()
		data, err := o.s.Nodes.Link.Invoke(ctx, api.Invocation{NodeID: node.ID, Command: nodecmd.Resume, Params: params, Timeout: timeout})
		stopped := errors.Is(ctx.Err(), context.Canceled)
		return func() model.Result { return o.resumedOnNode(e, data, err, stopped) }
	})
	return model.Result{}
}

// pinnedAgent has an OpenClaw node run the turn in the home that it listed.
func (o *operation) pinnedAgent() string {
	if o.Chat.NodeHome == "" {
		return ""
	}
	return o.Agent.Name
}

func (o *operation) resumedOnNode(e model.Effect, data api.JSON, err error, stopped bool) model.Result {
	if failure, answered := errors.AsType[*api.NodeError](err); answered && failure.Code == nodecmd.CodeTurnFailed {
		return o.endOnNode(api.Failed, failure.Message)
	}
	if err != nil {
		return o.lostOnNode(e, err, stopped)
	}
	reply, err := nodecmd.Decode[nodecmd.Resumed](data)
	if err == nil && reply.SessionID != e.Thread {
		err = errors.New("the node answered for another thread")
	}
	if err != nil {
		return o.lostOnNode(e, err, false)
	}
	if strings.TrimSpace(reply.Text) != "" {
		entry := api.Entry{ID: records.RandomID(), Type: appserver.ItemAgentMessage, Text: clipNodeMessage(reply.Text)}
		o.run.Emit(api.Event{Type: api.EventItem, ItemID: entry.ID, Entry: &entry})
	}
	return o.endOnNode(api.Completed, "")
}

// passFromNode gives the turn's readers any event but its start, its end and a request.
func passFromNode(run *run, event api.Event) {
	switch event.Type {
	case api.EventStarted, api.EventDone, api.EventRequest:
		return
	case api.EventResolved:
		run.Withdraw(event.RequestID)
		return
	case api.EventNotice:
		event.Text = explain.Scrub(event.Text, "")
	case api.EventItem:
		if event.Entry == nil {
			return
		}
		event.Entry.ID, event.Entry.Text = fmt.Sprintf("%.256s", event.Entry.ID), clipNodeMessage(event.Entry.Text)
		event.ItemID = event.Entry.ID
	}
	// A reader would take these for a request or an end, whatever the type says.
	event.Request, event.Status, event.Error = nil, "", nil
	run.Emit(event)
}

func clipNodeMessage(text string) string {
	return textx.Clip(text, maxNodeMessage, "\n\n[Message truncated; the transcript has all of it]")
}

// endOnNode is the result of a turn that the node saw to its end.
func (o *operation) endOnNode(status api.Status, failure string) model.Result {
	return o.end(status, strings.TrimPrefix(failure, explain.TurnFailed))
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
		o.run.Notice("The node was told to stop and does not say how far it got; the thread's transcript does.")
		o.run.ended = &turns.Ending{Result: api.Result{Status: api.Interrupted, Cause: o.run.Cause()}}
	}
	return model.Result{Outcome: model.Uncertain, Err: err}
}
