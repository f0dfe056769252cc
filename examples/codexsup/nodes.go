package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/nodecmd"
)

type nodesCommand struct {
	List    nodesListCommand    `cmd:"" default:"1" help:"List the paired nodes, and those that ask to be."`
	Invite  nodesInviteCommand  `cmd:"" help:"Make a code with which one node joins, already approved."`
	Token   nodesTokenCommand   `cmd:"" help:"Make a token with which a node can ask to pair."`
	Tokens  nodesTokensCommand  `cmd:"" help:"List the open invites and the tokens."`
	Cancel  nodesCancelCommand  `cmd:"" help:"End an invite or a token."`
	Approve nodesApproveCommand `cmd:"" help:"Show and grant whatever a node has pending."`
	Reject  nodesRejectCommand  `cmd:"" help:"Turn down whatever a node has pending, for good."`
	Revoke  nodesRevokeCommand  `cmd:"" help:"Forget a node and cut its connection."`
}

// pairing is connect for nodes. With no serve, it works on the state folder,
// where every node is offline.
func (a *app) pairing(ctx context.Context, more ...codexsup.Scope) (gateway.Pairing, error) {
	a.deadline.start()
	if a.URL != "" {
		return a.keep(a.dialURL(ctx, append(more, codexsup.ScopePairing)...))
	}
	here, err := a.locations()
	if err != nil {
		return nil, err
	}
	// Nodes belong to the state folder, whichever Codex home it serves.
	if serve, running := findBeacon(here.stateDir); running {
		return a.keep(gateway.Dial(ctx, gateway.DialOptions{URL: serve.URL, Token: serve.Token}))
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	shared, err := a.sharedStore(ctx, cfg)
	if err != nil {
		return nil, err
	}
	g, err := gateway.Open(gateway.Options{StateDir: here.stateDir, Store: shared, NodePolicy: nodecmd.Policy(cfg.NodeCommands)})
	if err != nil {
		return nil, err
	}
	a.atExit(g.Close)
	return g, nil
}

type nodesListCommand struct{}

type nodesResult struct {
	Nodes []gateway.NodeStatus `json:"nodes"`
}

var nodeColumns = []console.Column{
	{Title: "NODE"}, {Title: "NAME", Least: 16}, {Title: "LINK"}, {Title: "APPROVAL"},
	{Title: "COMMANDS", Optional: true}, {Title: "ADDRESS", Optional: true}, {Title: "PLATFORM", Least: 10, Optional: true},
}

func (nodesListCommand) Run(ctx context.Context, a *app) error {
	pairing, err := a.pairing(ctx)
	if err != nil {
		return err
	}
	nodes, err := pairing.ListNodes(ctx)
	if err != nil {
		return err
	}
	return a.print(nodesResult{nodes}, func() { a.showNodes(nodes) })
}

func (a *app) showNodes(nodes []gateway.NodeStatus) {
	if len(nodes) == 0 {
		a.hint("There are no nodes yet. `%s` starts a pairing.", a.next("nodes", "invite"))
		return
	}
	rows := make([][]console.Cell, len(nodes))
	for i, node := range nodes {
		link, approval := console.Cell{Text: "offline", Style: console.Dim}, console.Cell{Text: string(node.ApprovalState)}
		if node.Connected {
			link = console.Cell{Text: "connected", Style: console.Green}
		} else if node.Silent {
			link = console.Cell{Text: "silent", Style: console.Yellow}
		}
		if node.PendingRequestID != "" {
			approval.Style = console.Yellow
		}
		rows[i] = []console.Cell{
			{Text: a.hostID(node.NodeID), Style: console.Cyan}, {Text: node.DisplayName}, link, approval,
			{Text: strconv.Itoa(len(node.Commands))}, {Text: node.RemoteIP, Style: console.Dim}, {Text: node.Platform, Style: console.Dim},
		}
	}
	a.Out.Table(nodeColumns, rows)
	for _, node := range nodes {
		if node.PendingRequestID != "" {
			a.hint("Approve it: %s", a.next("nodes", "approve", a.hostID(node.NodeID)))
		} else if node.DeclinedRequestID != "" {
			a.hint("To grant %s what was rejected after all: %s", console.Line(node.DisplayName), a.next("nodes", "approve", node.DeclinedRequestID))
		}
	}
}

type nodesApproveCommand struct {
	Node string `arg:"" help:"The node's id, the start of it, or its name."`
}

func (c *nodesApproveCommand) Run(ctx context.Context, a *app) error {
	pairing, err := a.pairing(ctx, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	approval, err := pairing.ApproveNode(ctx, c.Node)
	if err != nil {
		return err
	}
	return a.print(approval, func() {
		node := approval.Node
		name := console.Line(node.DisplayName + " (" + a.hostID(node.NodeID) + ")")
		if approval.Device {
			a.Out.Printf("Paired %s.\n", name)
		} else if len(approval.Commands) == 0 {
			a.Out.Printf("%s has nothing pending.\n", name)
		}
		if len(approval.Commands) > 0 {
			a.Out.Printf("Granted to %s:\n", name)
			a.Out.Quote(strings.Join(approval.Commands, "\n"), console.Plain.Look)
		}
		if len(node.BlockedCommands) > 0 {
			a.hint("It also offers these, which gateway.nodes.commands.allow in the configuration would have to name:")
			a.Err.Quote(strings.Join(node.BlockedCommands, "\n"), console.Dim.Look)
		}
	})
}

type nodesRejectCommand struct {
	Node string `arg:"" help:"The node's id, the start of it, or its name."`
}

func (c *nodesRejectCommand) Run(ctx context.Context, a *app) error {
	pairing, err := a.pairing(ctx)
	if err != nil {
		return err
	}
	if err := pairing.RejectNode(ctx, c.Node); err != nil {
		return err
	}
	return a.print(okResult{true}, func() { a.Out.Printf("Rejected what %s asked for.\n", console.Line(c.Node)) })
}

type nodesRevokeCommand struct {
	Node string `arg:"" help:"The node's id, the start of it, or its name."`
}

func (c *nodesRevokeCommand) Run(ctx context.Context, a *app) error {
	pairing, err := a.pairing(ctx)
	if err != nil {
		return err
	}
	if err := pairing.RevokeNode(ctx, c.Node); err != nil {
		return err
	}
	return a.print(okResult{true}, func() { a.Out.Printf("Revoked %s.\n", console.Line(c.Node)) })
}
