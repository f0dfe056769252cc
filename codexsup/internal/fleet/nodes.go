package fleet

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Nodes reaches the paired nodes.
type Nodes struct {
	// Link is nil where there are only local hosts.
	Link      api.Fleet
	life      *life.Life
	nodeWatch nodeWatch
}

// New takes a nil link for no nodes.
func New(l *life.Life, link api.Fleet) *Nodes { return &Nodes{Link: link, life: l} }

// ReadTimeout is how long a node gets for one read, or to find a thread.
const ReadTimeout = 65 * time.Second

// Live returns a paired node that can take these commands at this moment.
func (s *Nodes) Live(id string, commands ...string) (api.Node, error) {
	nodes := s.paired()
	i := slices.IndexFunc(nodes, func(n api.Node) bool { return n.ID == id })
	switch {
	case i < 0:
		return api.Node{}, api.ErrNotFound.Errorf("there is no paired node %.300q; only a running Gateway has nodes, and its list of nodes shows them", id).Then(api.StepListNodes, "")
	case !nodes[i].Connected:
		return api.Node{}, errNodeOffline()
	}
	missing := slices.DeleteFunc(slices.Clone(commands), nodes[i].Has)
	if len(missing) == 0 {
		return nodes[i], nil
	}
	advice := "approve its commands, check gateway.nodes.commands.deny, and update it if it does not offer that"
	if i := slices.IndexFunc(missing, nodecmd.Dangerous); i >= 0 {
		advice = "the node must allow " + string(nodecmd.AccessOf(missing[i])) + " when it starts, and an admin must then approve it for that, as the list of nodes shows"
	}
	return api.Node{}, api.ErrIneligible.Errorf("the node cannot be asked for %s; %s", strings.Join(missing, " or "), advice).Then(api.StepListNodes, "")
}

// Continuable is Live for all that a node's Chat needs.
func (s *Nodes) Continuable(route model.Route) (api.Node, error) {
	return s.Live(NodeOf(route), nodecmd.ToContinue()...)
}

// NodeOf is the id of a remote route's node.
func NodeOf(route model.Route) string { return strings.TrimPrefix(route.Host, api.NodeHostPrefix) }

// Owns reports whether a route leads to a node that keeps its turns, connected or not.
func (s *Nodes) Owns(route model.Route) bool {
	return route.Remote() && slices.ContainsFunc(s.paired(), func(n api.Node) bool { return n.ID == NodeOf(route) && n.Has(nodecmd.Turn.Name) })
}

func (s *Nodes) paired() []api.Node {
	if s.Link == nil {
		return nil
	}
	return s.Link.Nodes()
}

// Ask runs a command that only reads, for as long as ctx's deadline allows.
// Its error is an *Error in our own words.
func Ask[Reply, Params any](ctx context.Context, s *Nodes, node api.Node, command, thread string, params Params) (reply Reply, err error) {
	encoded, err := nodecmd.Encode[Params](params)
	if err != nil {
		return reply, errNodeRequest(err)
	}
	deadline, _ := ctx.Deadline()
	data, err := s.Link.Invoke(ctx, api.Invocation{NodeID: node.ID, Command: command, Params: encoded, Timeout: time.Until(deadline)})
	if err != nil {
		return reply, Explain(err, thread)
	}
	if reply, err = nodecmd.Decode[Reply](data); err != nil {
		return reply, errBadReply(err)
	}
	return reply, nil
}

// Explain puts a failed invocation into our own words. The node's stay in the
// cause, which only the owner sees.
func Explain(err error, thread string) *api.Error {
	if refused := Refusal(err, thread); refused != nil {
		return refused
	}
	switch {
	case errors.Is(err, api.ErrNotInvoked):
		return api.ErrUnavailable.Errorf("the node cannot be reached, or may no longer be asked for this; see the Gateway's list of nodes").Then(api.StepListNodes, "").Because(err)
	case errors.Is(err, context.DeadlineExceeded):
		return api.ErrUnavailable.Errorf("the node did not answer in time; try again").Because(err)
	case errors.Is(err, context.Canceled):
		return api.AsError(err)
	}
	return api.ErrUnavailable.Errorf("the node could not do this; its log may say why").Because(err)
}

// Refusal is nil unless the node's answer proves that it changed nothing.
func Refusal(err error, thread string) *api.Error {
	failure, answered := errors.AsType[*api.NodeError](err)
	if !answered {
		return nil
	}
	reason, refused := nodecmd.Refused(failure.Code, failure.Message, thread)
	if !refused {
		return nil
	}
	e := api.ErrUnavailable.Errorf("the node could not do this, as when its Codex is missing or the thread's folder is gone; its log says why")
	switch code := api.Code(reason); {
	case code == api.ErrInvalidArgument.Code:
		e = api.ErrInvalidArgument.Errorf("the node did not accept the request; if it had a cursor, start again without it")
	case code == api.ErrTooLarge.Code:
		e = api.ErrTooLarge.Errorf("the request or its reply is too large for the node; ask for less at a time")
	case failure.Message == nodecmd.OtherHome:
		e = api.ErrIneligible.Errorf(nodecmd.OtherHome)
	case thread == "":
	case code == api.ErrNotFound.Code, code == api.ErrIneligible.Code:
		e = NotListed(thread)
	case code == api.ErrHeldElsewhere.Code:
		e = explain.Refusal(model.HeldElsewhere, thread)
	case code == api.ErrThreadActive.Code:
		e = explain.Refusal(model.ThreadActive, thread)
	case code == api.ErrThreadError.Code:
		e = explain.Refusal(model.ThreadErrored, thread)
	}
	return e.Because(err)
}

func errNodeRequest(cause error) *api.Error {
	return api.ErrInvalidArgument.Errorf("the request for the node is %v", cause)
}

// NotListed is the error for a thread that a node does not show.
func NotListed(thread string) *api.Error {
	return api.ErrNotFound.Errorf("thread %s is not in the node's catalog; it may have been archived there", thread)
}

func errNodeOffline() *api.Error {
	return api.ErrUnavailable.Errorf("the node is offline; start it, and try again once it has connected").Because(errLink)
}

func errBadReply(cause error) *api.Error {
	if errors.Is(cause, nodecmd.ErrTooLarge) {
		return api.ErrTooLarge.Errorf("the node's reply was too large to read; ask for less at a time").Because(cause)
	}
	return api.ErrUnavailable.Errorf("the node's reply broke the protocol, so none of it was used; update the node").Lasting().Because(cause)
}

// ID takes a node's label, its id or its host id.
func (s *Nodes) ID(name string) string {
	if named := slices.DeleteFunc(slices.Clone(s.paired()), func(n api.Node) bool { return n.Label != name }); len(named) == 1 {
		return named[0].ID
	}
	return strings.TrimPrefix(name, api.NodeHostPrefix)
}
