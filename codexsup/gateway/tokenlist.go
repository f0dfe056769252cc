package gateway

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Token describes an invite or a token that is in force, without its secret.
type Token struct {
	ID     string           `json:"id"`
	Kind   TokenKind        `json:"kind"`
	Scopes []codexsup.Scope `json:"scopes,omitempty"`
	// Allow is what an invite gives beyond reading, and AllowTurns whether turns are among that.
	Allow      []nodecmd.Access `json:"allow,omitempty"`
	AllowTurns bool             `json:"allowTurns,omitzero"`
	// CreatedAt and ExpiresAt are in Unix milliseconds, and 0 for unknown and never.
	CreatedAt int64 `json:"createdAt,omitzero"`
	ExpiresAt int64 `json:"expiresAt,omitzero"`
}

// TokenKind says what a [Token] is for.
type TokenKind string

// The kinds of token.
const (
	InviteKind   TokenKind = "invite"
	NodeKind     TokenKind = "node"
	OperatorKind TokenKind = "operator"
)

func tokenID(hash string) string { return hash[:min(len(hash), 12)] }

// ListTokens returns the open invites and the issued tokens, oldest first.
func (g *Gateway) ListTokens(context.Context) ([]Token, error) {
	if err := g.refresh(); err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	var tokens []Token
	for hash, scopes := range g.registry.Tokens {
		token := Token{ID: tokenID(hash), Kind: NodeKind, Scopes: slices.Clone(scopes), CreatedAt: g.registry.IssuedAt[hash]}
		if len(scopes) > 0 {
			token.Kind = OperatorKind
		}
		tokens = append(tokens, token)
	}
	for hash, kept := range g.registry.Invites {
		if kept.UsedBy == "" && !kept.expired() {
			tokens = append(tokens, kept.token(hash))
		}
	}
	slices.SortFunc(tokens, func(a, b Token) int { return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return tokens, nil
}

// CancelToken is [Gateway.RevokeToken] by a [Token]'s ID, for an invite too.
func (g *Gateway) CancelToken(ctx context.Context, id string) error {
	tokens, err := g.ListTokens(ctx)
	if err != nil {
		return err
	}
	return g.cancelAmong(tokens, id)
}

func (g *Gateway) cancelAmong(tokens []Token, id string) error {
	id = strings.ToLower(strings.TrimSpace(id))
	if !slices.ContainsFunc(tokens, func(token Token) bool { return token.ID == id }) {
		return codexsup.ErrNotFound.Errorf("no invite or token with this id is in force; the list of tokens shows those that are")
	}
	g.opts.Logger.Info("a token is cancelled", "token", id)
	return g.update(func(r *registry) error {
		maps.DeleteFunc(r.Tokens, func(hash string, _ []codexsup.Scope) bool { return tokenID(hash) == id })
		maps.DeleteFunc(r.IssuedAt, func(hash string, _ int64) bool { return tokenID(hash) == id })
		maps.DeleteFunc(r.Invites, func(hash string, _ invite) bool { return tokenID(hash) == id })
		return nil
	})
}

// tokens leaves out the operators' own, unless the caller is an admin.
func (c *call) tokens(ctx context.Context) ([]Token, error) {
	tokens, err := c.server.ListTokens(ctx)
	admin := c.sup.Caller().Can(codexsup.ScopeAdmin)
	return slices.DeleteFunc(tokens, func(token Token) bool { return token.Kind == OperatorKind && !admin }), err
}

type tokensResult struct {
	Tokens []Token `json:"tokens"`
}

var listTokensMethod = reading("codexsup.tokens.list", func(ctx context.Context, c *call, _ none) (tokensResult, error) {
	tokens, err := c.tokens(ctx)
	return tokensResult{tokens}, err
}, codexsup.ScopePairing)

// ListTokens is [Gateway.ListTokens]. Only an admin sees the operators' tokens.
func (c *Client) ListTokens(ctx context.Context) ([]Token, error) {
	result, err := listTokensMethod.ask(ctx, c, none{})
	return result.Tokens, err
}

type tokenRef struct {
	ID string `json:"id"`
}

var cancelTokenMethod = writing("codexsup.tokens.cancel", func(ctx context.Context, c *call, p tokenRef) (done, error) {
	tokens, err := c.tokens(ctx)
	if err != nil {
		return done{}, err
	}
	return finished(c.server.cancelAmong(tokens, p.ID))
}, codexsup.ScopePairing)

// CancelToken is [Gateway.CancelToken], for a token that ListTokens shows.
func (c *Client) CancelToken(ctx context.Context, id string) error {
	return errorOnly(cancelTokenMethod.ask(ctx, c, tokenRef{id}))
}

// OperatorToken is [Gateway.IssueToken] for one scope.
func (g *Gateway) OperatorToken(_ context.Context, scope codexsup.Scope) (string, error) {
	return g.IssueToken(scope)
}

type scopeParams struct {
	Scope codexsup.Scope `json:"scope"`
}

var operatorTokenMethod = writing("codexsup.tokens.issue", func(ctx context.Context, c *call, p scopeParams) (tokenResult, error) {
	token, err := c.server.OperatorToken(ctx, p.Scope)
	return tokenResult{token}, err
}, codexsup.ScopeAdmin)

// OperatorToken is [Gateway.OperatorToken]. It needs [codexsup.ScopeAdmin].
func (c *Client) OperatorToken(ctx context.Context, scope codexsup.Scope) (string, error) {
	result, err := operatorTokenMethod.ask(ctx, c, scopeParams{scope})
	return result.Token, err
}
