package codexsup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// nodeReadTimeout is how long a node gets for one read, or to find a thread.
const nodeReadTimeout = 65 * time.Second

// liveNode returns a paired node that can take these commands at this moment.
func (s *Supervisor) liveNode(id string, commands ...string) (Node, error) {
	nodes := s.nodes()
	i := slices.IndexFunc(nodes, func(n Node) bool { return n.ID == id })
	switch {
	case i < 0:
		return Node{}, ErrNotFound.Errorf("there is no paired node %.300q; `codexsup nodes list` shows them, while `codexsup serve` runs", id)
	case !nodes[i].Connected:
		return Node{}, errNodeOffline()
	}
	missing := slices.DeleteFunc(slices.Clone(commands), nodes[i].has)
	if len(missing) == 0 {
		return nodes[i], nil
	}
	advice := "approve its commands, and check gateway.nodes.commands.deny"
	if slices.Contains(missing, nodecmd.Resume) {
		advice = "start it with --allow-resume, add that command to gateway.nodes.commands.allow, and approve it"
	}
	return Node{}, ErrIneligible.Errorf("the node cannot be asked for %s; %s", strings.Join(missing, " or "), advice)
}

// continuable is liveNode for all that a node's Chat needs.
func (s *Supervisor) continuable(route model.Route) (Node, error) {
	return s.liveNode(strings.TrimPrefix(route.Host, NodeHostPrefix), nodecmd.ToContinue()...)
}

func (s *Supervisor) nodes() []Node {
	if s.opts.Fleet == nil {
		return nil
	}
	return s.opts.Fleet.Nodes()
}

func (n Node) has(command string) bool { return slices.Contains(n.Commands, command) }

// askNode runs a command that only reads, for as long as ctx's deadline allows.
// Its error is an *Error in our own words.
func askNode[Reply, Params any, R nodecmd.Message[Reply], P nodecmd.Message[Params]](ctx context.Context, s *Supervisor, node Node, command, thread string, params Params) (reply Reply, err error) {
	encoded, err := nodecmd.Encode[Params, P](params)
	if err != nil {
		return reply, errNodeRequest(err)
	}
	deadline, _ := ctx.Deadline()
	data, err := s.opts.Fleet.Invoke(ctx, Invocation{NodeID: node.ID, Command: command, Params: encoded, Timeout: time.Until(deadline)})
	if err != nil {
		return reply, nodeError(err, thread)
	}
	if reply, err = nodecmd.Decode[Reply, R](data); err != nil {
		return reply, errBadReply(err)
	}
	return reply, nil
}

// nodeError puts a failed invocation into our own words. The node's stay in the
// cause, which only the owner sees.
func nodeError(err error, thread string) *Error {
	if refused := nodeRefusal(err, thread); refused != nil {
		return refused
	}
	switch {
	case errors.Is(err, ErrNotInvoked):
		return ErrUnavailable.Errorf("the node cannot be reached, or may no longer be asked for this; see `codexsup nodes list`").because(err)
	case errors.Is(err, context.DeadlineExceeded):
		return ErrUnavailable.Errorf("the node did not answer in time; try again").because(err)
	case errors.Is(err, context.Canceled):
		return AsError(err)
	}
	return ErrUnavailable.Errorf("the node could not do this; its log may say why").because(err)
}

// nodeRefusal is nil unless the node's answer proves that it changed nothing.
func nodeRefusal(err error, thread string) *Error {
	failure, answered := errors.AsType[*NodeError](err)
	if !answered {
		return nil
	}
	reason, refused := nodecmd.Refused(failure.Code, failure.Message, thread)
	if !refused {
		return nil
	}
	e := ErrUnavailable.Errorf("the node could not do this, as when its Codex is missing or the thread's folder is gone; its log says why")
	switch code := Code(reason); {
	case code == ErrInvalidArgument.Code:
		e = ErrInvalidArgument.Errorf("the node did not accept the request; if it had a cursor, start again without it")
	case code == ErrTooLarge.Code:
		e = ErrTooLarge.Errorf("the request or its reply is too large for the node; ask for less at a time")
	case thread == "":
	case code == ErrNotFound.Code, code == ErrIneligible.Code:
		e = errNotOnNode(thread)
	case code == ErrHeldElsewhere.Code:
		e = refusal(model.HeldElsewhere, thread)
	case code == ErrThreadActive.Code:
		e = refusal(model.ThreadActive, thread)
	case code == ErrThreadError.Code:
		e = refusal(model.ThreadErrored, thread)
	}
	return e.because(err)
}

func errNodeRequest(cause error) *Error {
	return ErrInvalidArgument.Errorf("the request for the node is %v", cause)
}

func errNotOnNode(thread string) *Error {
	return ErrNotFound.Errorf("thread %s is not in the node's catalog; it may have been archived there", thread)
}

func errNodeOffline() *Error {
	return ErrUnavailable.Errorf("the node is offline; start it, and try again once it has connected")
}

func errBadReply(cause error) *Error {
	if errors.Is(cause, nodecmd.ErrTooLarge) {
		return ErrTooLarge.Errorf("the node's reply was too large to read; ask for less at a time").because(cause)
	}
	return ErrUnavailable.Errorf("the node's reply broke the protocol, so none of it was used; update the node").because(cause)
}
