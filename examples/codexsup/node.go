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
	Run nodeRunCommand `cmd:"" help:"Offer this machine's threads to the Gateway at --url."`
}

type nodeRunCommand struct {
	AllowResume bool             `help:"Let the Gateway run turns here, and answer their requests for approval."`
	Allow       []nodecmd.Access `placeholder:"WHAT" help:"Consent to another kind of write by the Gateway, as docs/nodes.md lists them."`
	Name        string           `placeholder:"NAME" help:"What the Gateway calls this node (default: the machine's name)."`
}

func (c *nodeRunCommand) Run(ctx context.Context, a *app) error {
	if a.URL == "" {
		return usage("a node needs its Gateway's address; give --url")
	}
	roots, err := a.roots()
	if err != nil {
		return err
	}
	sup, err := a.openFollowing(ctx, codexsup.Options{Resident: true, Logger: a.logger()})
	if err != nil {
		return err
	}
	return node.Run(ctx, sup, node.Options{
		URL: a.URL, Token: a.Token, RootCAs: roots, Name: c.Name, AllowResume: c.AllowResume, Allow: c.Allow, Logger: a.logger(),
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
}
