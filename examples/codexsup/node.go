package main

import (
	"context"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/nodecmd"
)

type nodeCommand struct {
	Join nodeJoinCommand `cmd:"" help:"Join the Gateway that made this invite, and then do as run does."`
	Run  nodeRunCommand  `cmd:"" help:"Offer this machine's threads to the Gateway that it joined, or the one at --url."`
}

// nodeFlags are what a node consents to, and what it is called.
type nodeFlags struct {
	AllowResume bool             `help:"Let the Gateway run turns here, and answer their requests for approval."`
	Allow       []nodecmd.Access `placeholder:"WHAT" help:"Consent to another kind of write by the Gateway, such as imports."`
	Name        string           `placeholder:"NAME" help:"What the Gateway calls this node (default: the machine's name)."`
}

type nodeJoinCommand struct {
	Code string    `arg:"" help:"What nodes invite printed on the Gateway."`
	Node nodeFlags `embed:""`
}

func (c *nodeJoinCommand) Run(ctx context.Context, a *app) error {
	if strings.TrimSpace(c.Code) == "" {
		return usage("the code is empty; make one on the Gateway with `%s`", commandText("nodes", "invite"))
	}
	return c.Node.run(ctx, a, c.Code)
}

type nodeRunCommand struct {
	Node nodeFlags `embed:""`
}

func (c *nodeRunCommand) Run(ctx context.Context, a *app) error { return c.Node.run(ctx, a, "") }

func (c nodeFlags) run(ctx context.Context, a *app, code string) error {
	roots, err := a.roots()
	if err != nil {
		return err
	}
	sup, err := a.openFollowing(ctx, codexsup.Options{Resident: true, Logger: a.logger()})
	if err != nil {
		return err
	}
	a.background(ctx, trimWhenQuiet)
	return node.Run(ctx, sup, node.Options{
		Code: code, URL: a.URL, Token: a.Token, RootCAs: roots, Name: c.Name, AllowResume: c.AllowResume, Allow: c.Allow, Logger: a.logger(),
		OnStatus: func(status node.Status) {
			// A node serves on when nobody reads its status.
			_ = a.printLine(status, func() { a.showNodeStatus(status) })
		},
	})
}

func (a *app) showNodeStatus(status node.Status) {
	style, text := console.Yellow, status.Message
	if status.State == node.Connected {
		style = console.Green
		text = strings.TrimSuffix("as "+a.hostID(status.NodeID)+", offering "+count(len(status.Commands), "command")+"; "+text, "; ")
	}
	a.Out.Paint(style, "%-12s  ", status.State)
	a.Out.Printf("%s\n", console.Line(text))
	if status.State == node.Pairing {
		a.hint("On the Gateway: %s", commandText("nodes", "approve", a.hostID(status.NodeID)))
	}
}
