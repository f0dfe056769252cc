package gateway

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/netguard"
	"github.com/codexsup/go-sdk/internal/privatefile"
	"github.com/codexsup/go-sdk/internal/wire"
)

const maxTokens = 10_000

// allScopes has each scope before those that it implies.
var allScopes = []codexsup.Scope{codexsup.ScopeAdmin, codexsup.ScopeWrite, codexsup.ScopeRead, codexsup.ScopePairing}

// credential is a token that is in force. One with no scopes is a node's, and
// can only ask to pair.
type credential struct {
	hash string
	// name stands for it in the log.
	name   string
	caller codexsup.Caller
	revoke context.CancelFunc
}

func (c *credential) operates() bool { return len(c.caller.Scopes) > 0 }

// capped returns the caller who has what was asked for, as far as c allows.
func (c *credential) capped(asked []string) codexsup.Caller {
	var wish codexsup.Caller
	for _, scope := range asked {
		wish.Scopes = append(wish.Scopes, codexsup.Scope(scope))
	}
	granted := codexsup.Caller{Authority: c.caller.Authority}
	for _, scope := range allScopes {
		if wish.Can(scope) && c.caller.Can(scope) && !granted.Can(scope) {
			granted.Scopes = append(granted.Scopes, scope)
		}
	}
	return granted
}

func scopeNames(scopes []codexsup.Scope) []string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	return names
}

func newToken() string { return strings.ToLower(rand.Text() + rand.Text()) }

func hashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func sameHash(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func keptToken(path string) (string, error) {
	data, err := privatefile.ReadOrCreate(path, []byte(newToken()+"\n"))
	if err != nil {
		return "", codexsup.ErrUnavailable.Errorf("cannot keep the Gateway's token: %v", err)
	}
	token := strings.Trim(string(data), "\uFEFF \t\r\n")
	if token == "" {
		return "", codexsup.ErrInvalidArgument.Errorf("%s is empty; remove it to get a new token", path)
	}
	return token, nil
}

// Token returns the owner's token.
func (g *Gateway) Token() string { return g.opts.Token }

// Caller returns the rights of an operator's token, so that a host can serve
// routes of its own through [codexsup.Supervisor.As]. A node's token has none.
func (g *Gateway) Caller(token string) (codexsup.Caller, bool) {
	if c := g.recognize(token); c != nil && c.operates() {
		return c.caller, true
	}
	return codexsup.Caller{}, false
}

// bearer returns the operator's token of an HTTP request, or nil.
func (g *Gateway) bearer(r *http.Request) *credential {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token := g.recognize(strings.TrimSpace(secret)); strings.EqualFold(scheme, "Bearer") && token != nil && token.operates() {
		return token
	}
	g.refused(netguard.RemoteIP(r), wire.TokenMismatch)
	return nil
}

func (g *Gateway) refused(remoteIP, code string) {
	g.tally.refusal(code)
	level := slog.LevelInfo
	if code == wire.PairingRequired {
		level = slog.LevelDebug // it asks every two seconds, and its request is logged
	}
	g.opts.Logger.Log(g.life, level, "a connection was refused", "from", remoteIP, "code", code)
}

// recognize returns nil for a token that is not in force.
func (g *Gateway) recognize(token string) *credential {
	if token == "" {
		return nil
	}
	hash := hashToken(token)
	if sameHash(hash, g.owner.hash) {
		return g.owner
	}
	if err := g.refresh(); err != nil {
		g.opts.Logger.Warn("a token was refused because the pairings cannot be read", "error", err)
		return nil
	}
	// The time that a look-up takes tells only of a hash, which opens nothing.
	g.mu.Lock()
	issued := g.issued[hash]
	g.mu.Unlock()
	if issued != nil || g.opts.Authenticate == nil {
		return issued
	}
	if caller, ok := g.opts.Authenticate(token); ok && slices.ContainsFunc(allScopes, caller.Can) {
		return &credential{hash: hash, name: "host", caller: caller}
	}
	return nil
}

// IssueToken makes a token that holds at most these scopes, and lasts until it
// is revoked. Only its hash is kept, so it cannot be shown again.
func (g *Gateway) IssueToken(scope codexsup.Scope, more ...codexsup.Scope) (string, error) {
	scopes := append([]codexsup.Scope{scope}, more...)
	for _, scope := range scopes {
		if !slices.Contains(allScopes, scope) {
			return "", codexsup.ErrInvalidArgument.Errorf("%.80q is none of the scopes %v", scope, allScopes)
		}
	}
	return g.issue(scopes)
}

// NodeToken makes a token with which any number of nodes can ask to pair, and
// do nothing else.
func (g *Gateway) NodeToken(context.Context) (string, error) { return g.issue(nil) }

func (g *Gateway) issue(scopes []codexsup.Scope) (string, error) {
	token := newToken()
	hash := hashToken(token)
	err := g.update(func(r *registry) error {
		if len(r.Tokens) >= maxTokens {
			return codexsup.ErrTooLarge.Errorf("%d tokens are in force; use one of them again, or revoke some", maxTokens)
		}
		r.Tokens[hash], r.IssuedAt[hash] = scopes, time.Now().UnixMilli()
		return nil
	})
	if err != nil {
		return "", err
	}
	g.opts.Logger.Info("a token was issued", "token", tokenID(hash), "scopes", scopes)
	return token, nil
}

// RevokeToken ends a token from IssueToken or NodeToken. An operator's
// connections are cut, and no native write begins for a call under way. Nodes
// that paired with it stay paired.
func (g *Gateway) RevokeToken(token string) error {
	return g.update(func(r *registry) error {
		hash := hashToken(token)
		if _, issued := r.Tokens[hash]; !issued {
			return codexsup.ErrNotFound.Errorf("this Gateway issued no such token, or has revoked it already")
		}
		delete(r.Tokens, hash)
		delete(r.IssuedAt, hash)
		return nil
	})
}

func (g *Gateway) reconcileTokens() {
	for hash, c := range g.issued {
		if _, kept := g.registry.Tokens[hash]; !kept {
			c.revoke()
			delete(g.issued, hash)
		}
	}
	for hash, scopes := range g.registry.Tokens {
		if g.issued[hash] == nil {
			authority, revoke := context.WithCancel(context.Background())
			g.issued[hash] = &credential{hash, "token:" + tokenID(hash), codexsup.Caller{Scopes: scopes, Authority: authority}, revoke}
		}
	}
}
