package main

import (
	"context"
	"slices"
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
	g, err := gateway.Open(gateway.Options{
		StateDir: here.stateDir, Store: shared, NodePolicy: nodecmd.Policy(cfg.NodeCommands),
		AllowCommands: func(commands []string) (nodecmd.Policy, error) { return allowCommands(here.config, commands) },
	})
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
	{Title: "ALLOWS", Optional: true}, {Title: "ADDRESS", Optional: true}, {Title: "PLATFORM", Least: 10, Optional: true},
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
		allows := "nothing"
		if len(node.Commands) > 0 {
			allows = accessText(nodecmd.OptInsOf(node.Commands), ", ")
		}
		rows[i] = []console.Cell{
			{Text: a.hostID(node.NodeID), Style: console.Cyan}, {Text: node.DisplayName}, link, approval,
			{Text: allows}, {Text: node.RemoteIP, Style: console.Dim}, {Text: node.Platform, Style: console.Dim},
		}
	}
	a.Out.Table(nodeColumns, rows)
	for _, node := range nodes {
		if node.PendingRequestID != "" {
			a.hint("Approve it: %s", a.next("nodes", "approve", a.hostID(node.NodeID)))
		} else if node.DeclinedRequestID != "" {
			a.hint("To grant %s what was rejected after all: %s", console.Line(node.DisplayName), a.next("nodes", "approve", node.DeclinedRequestID))
		}
		a.offerToAllow(node)
	}
}

// offerToAllow gives the command for what a node has consented to, and the Gateway has not.
func (a *app) offerToAllow(node gateway.NodeStatus) {
	if access := nodecmd.OptInsOf(node.BlockedCommands); len(access) > 0 {
		command := append([]string{"nodes", "approve", a.hostID(node.NodeID)}, allowFlags(access)...)
		a.hint("%s offers more than this Gateway allows. To allow it: %s", console.Line(node.DisplayName), a.next(command...))
	}
}

// accessText names reading, and the other kinds of access.
func accessText(more []nodecmd.Access, between string) string {
	text := string(nodecmd.Reads)
	for _, access := range more {
		text += between + string(access)
	}
	return text
}

func allowFlags(access []nodecmd.Access) (flags []string) {
	for _, kind := range access {
		flags = append(flags, "--allow", string(kind))
	}
	return flags
}

type nodesApproveCommand struct {
	Node  string           `arg:"" help:"The node's id, the start of it, or its name."`
	Allow []nodecmd.Access `placeholder:"WHAT" help:"Grant turns, imports or edits too, and allow that in the configuration."`
}

func (c *nodesApproveCommand) approve(ctx context.Context, pairing gateway.Pairing) (gateway.Approval, error) {
	if len(c.Allow) > 0 {
		return pairing.AllowNode(ctx, c.Node, c.Allow...)
	}
	return pairing.ApproveNode(ctx, c.Node)
}

func (c *nodesApproveCommand) Run(ctx context.Context, a *app) error {
	pairing, err := a.pairing(ctx, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	approval, err := c.approve(ctx, pairing)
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
		c.showWhatIsLeft(a, node)
	})
}

func (c *nodesApproveCommand) showWhatIsLeft(a *app, node gateway.NodeStatus) {
	offered := nodecmd.OptInsOf(slices.Concat(node.Commands, node.BlockedCommands))
	if lacking := slices.DeleteFunc(slices.Clone(c.Allow), func(kind nodecmd.Access) bool { return slices.Contains(offered, kind) }); len(lacking) > 0 {
		a.hint("The node must consent too. There, start `%s`.", commandText(append([]string{"node", "run"}, allowFlags(lacking)...)...))
	}
	// No flag helps with a command that is denied, or that is not codexsup's.
	denied := slices.DeleteFunc(slices.Clone(node.BlockedCommands), func(name string) bool {
		return slices.Contains(nodecmd.OptIns(), nodecmd.AccessOf(name)) && !slices.Contains(c.Allow, nodecmd.AccessOf(name))
	})
	if len(denied) > 0 {
		a.warn("gateway.nodes.commands in the configuration blocks %s.", console.Line(strings.Join(denied, ", ")))
	} else {
		a.offerToAllow(node)
	}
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
