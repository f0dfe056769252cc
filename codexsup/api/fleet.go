package api

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"
)

// Fleet reaches paired nodes. Package gateway has one, and a host with its own
// node transport can bring another.
type Fleet interface {
	// Nodes returns the paired nodes, connected or not. It does not block.
	Nodes() []Node
	// Invoke runs one of a node's commands and returns its JSON reply. Ending
	// ctx cancels the command. The error is a [*NodeError] if the node answered
	// with one, wraps [ErrNotInvoked] if the command never left, and otherwise
	// leaves it uncertain whether the command ran.
	Invoke(ctx context.Context, call Invocation) (JSON, error)
	// Notices gives the id of each node that comes, goes or has its commands
	// changed, from the moment of the call until ctx ends. A slow reader must
	// hold up no node.
	Notices(ctx context.Context) iter.Seq[string]
}

// Node is a paired machine.
type Node struct {
	ID, Label string
	Connected bool
	// Commands are those that may be invoked now: declared by the node,
	// approved by an operator and allowed by policy. An offline node keeps
	// those that it had, and so its place in the catalog.
	Commands []string
}

// Invocation is one command for a node.
type Invocation struct {
	NodeID, Command string
	Params          JSON
	Timeout         time.Duration
	// Progress, if set, gets the command's progress chunks in order, before
	// Invoke returns. It must not block.
	Progress func(chunk string)
	// Input, if set, carries JSON values to the running command.
	Input <-chan JSON
}

// NodeError is a node's own answer that a command failed.
type NodeError struct{ Code, Message string }

func (e *NodeError) Error() string { return e.Code + ": " + e.Message }

// ErrNotInvoked means that a command did not reach its node, so that trying
// again cannot run it twice.
var ErrNotInvoked = errors.New("the command was not sent to the node")

// Has reports whether the command may be invoked now.
func (n Node) Has(command string) bool { return slices.Contains(n.Commands, command) }
