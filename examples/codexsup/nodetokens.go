package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/nodecmd"
)

type nodesInviteCommand struct {
	AllowTurns bool             `help:"Let this Gateway run turns on the node, and allow that in the configuration."`
	Allow      []nodecmd.Access `placeholder:"WHAT" help:"The same for imports, which copy and rescue need, or edits."`
	Address    string           `placeholder:"URL" help:"Where the node reaches this Gateway, if not where it listens."`
}

func (c *nodesInviteCommand) Run(ctx context.Context, a *app) error {
	pairing, err := a.pairing(ctx, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	if _, unserved := pairing.(*gateway.Gateway); unserved {
		return codexsup.ErrUnavailable.Errorf("an invite leads to a running Gateway; start `%s` first", commandText("serve", "--bind", "0.0.0.0"))
	}
	invite, err := pairing.Invite(ctx, gateway.InviteOptions{AllowTurns: c.AllowTurns, Allow: c.Allow, URL: c.Address})
	if err != nil {
		return err
	}
	return a.print(invite, func() {
		a.Out.Printf("%s\n", console.Line(invite.Code))
		join := []string{"node", "join", "CODE"}
		if c.AllowTurns {
			join = append(join, "--allow-resume")
		}
		join = append(join, allowFlags(c.Allow)...)
		a.hint("It is good for one node, until %s. There, run: %s", time.UnixMilli(invite.ExpiresAt).Format("15:04"), commandText(join...))
		if invite.Loopback {
			a.warn("The Gateway listens on this machine alone. For another, start it with `%s` and invite again.", commandText("serve", "--bind", "0.0.0.0"))
		}
		if len(invite.BlockedCommands) > 0 {
			a.warn("gateway.nodes.commands in the configuration still blocks %s.", console.Line(strings.Join(invite.BlockedCommands, ", ")))
		}
	})
}

type nodesTokenCommand struct {
	Scope string `enum:",read,write,pairing,admin" default:"" placeholder:"SCOPE" help:"Make an operator's token instead: read, write, pairing or admin."`
}

type tokenResult struct {
	Token string `json:"token"`
}

func (c *nodesTokenCommand) Run(ctx context.Context, a *app) error {
	pairing, err := a.pairing(ctx)
	if err != nil {
		return err
	}
	var token string
	if c.Scope == "" {
		token, err = pairing.NodeToken(ctx)
	} else {
		token, err = pairing.OperatorToken(ctx, codexsup.Scope("operator."+c.Scope))
	}
	if err != nil {
		return err
	}
	return a.print(tokenResult{token}, func() {
		a.Out.Printf("%s\n", console.Line(token))
		if c.Scope == "" {
			a.hint("On the node, put it in CODEXSUP_TOKEN and run: %s", commandText("node", "run", "--url", cmp.Or(a.URL, "URL")))
		}
	})
}

type nodesTokensCommand struct{}

type tokensResult struct {
	Tokens []gateway.Token `json:"tokens"`
}

func (nodesTokensCommand) Run(ctx context.Context, a *app) error {
	pairing, err := a.pairing(ctx)
	if err != nil {
		return err
	}
	tokens, err := pairing.ListTokens(ctx)
	if err != nil {
		return err
	}
	return a.print(tokensResult{tokens}, func() {
		if len(tokens) == 0 {
			a.hint("There are no open invites, and no tokens.")
			return
		}
		rows := make([][]console.Cell, len(tokens))
		for i, token := range tokens {
			rows[i] = []console.Cell{
				{Text: token.ID, Style: console.Cyan}, {Text: string(token.Kind)}, {Text: tokenRights(token)},
				{Text: tokenTime(token.CreatedAt, "unknown"), Style: console.Dim}, {Text: tokenTime(token.ExpiresAt, "never"), Style: console.Dim},
			}
		}
		a.Out.Table([]console.Column{{Title: "ID"}, {Title: "KIND"}, {Title: "GIVES"}, {Title: "MADE", Optional: true}, {Title: "EXPIRES"}}, rows)
	})
}

func tokenRights(token gateway.Token) string {
	switch token.Kind {
	case gateway.InviteKind:
		return accessText(token.Allow, " and ")
	case gateway.NodeKind:
		return "a request to pair"
	}
	scopes := make([]string, len(token.Scopes))
	for i, scope := range token.Scopes {
		scopes[i] = string(scope)
	}
	return strings.Join(scopes, ", ")
}

func tokenTime(ms int64, unset string) string {
	if ms == 0 {
		return unset
	}
	return time.UnixMilli(ms).Format("2006-01-02 15:04")
}

type nodesCancelCommand struct {
	ID string `arg:"" help:"The id that nodes tokens shows."`
}

func (c *nodesCancelCommand) Run(ctx context.Context, a *app) error {
	pairing, err := a.pairing(ctx)
	if err != nil {
		return err
	}
	if err := pairing.CancelToken(ctx, c.ID); err != nil {
		return err
	}
	return a.print(okResult{true}, func() { a.Out.Printf("Cancelled %s.\n", console.Line(c.ID)) })
}
