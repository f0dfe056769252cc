package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/netguard"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

// InviteOptions say what the node that joins is approved for. It can always read.
type InviteOptions struct {
	// AllowTurns approves the commands that run turns, and has
	// [Options.AllowCommands] add them to the node policy. The node must consent too.
	AllowTurns bool `json:"allowTurns,omitzero"`
	// Allow does the same for any kinds of access, such as [nodecmd.Imports].
	Allow []nodecmd.Access `json:"allow,omitempty"`
	// URL is where the node finds the Gateway, in place of [Options.URL].
	URL string `json:"url,omitzero"`
}

func (o InviteOptions) access() []nodecmd.Access {
	if o.AllowTurns {
		return append(slices.Clip(o.Allow), nodecmd.Turns)
	}
	return o.Allow
}

// Invitation is good for one node, until it expires.
type Invitation struct {
	// Code is secret, and cannot be shown again.
	Code string `json:"code"`
	Token
	// URL is where the code sends a node, and Loopback means that only this
	// machine can get there.
	URL      string `json:"url"`
	Loopback bool   `json:"loopback,omitzero"`
	// BlockedCommands will be approved, but the node policy does not allow them.
	BlockedCommands []string `json:"blockedCommands,omitempty"`
}

// invite is an Invitation as it is kept. Its times are in Unix milliseconds.
type invite struct {
	Commands  []string `json:"commands"`
	CreatedAt int64    `json:"createdAt"`
	ExpiresAt int64    `json:"expiresAt"`
	// UsedBy may use it again, in case the reply with its device token was lost.
	UsedBy string `json:"usedBy,omitzero"`
}

func (i invite) expired() bool { return time.Now().UnixMilli() >= i.ExpiresAt }

func (i invite) admits(nodeID string) bool {
	return !i.expired() && cmp.Or(i.UsedBy, nodeID) == nodeID
}

func (i invite) token(hash string) Token {
	access := nodecmd.OptInsOf(i.Commands)
	return Token{ID: tokenID(hash), Kind: InviteKind, CreatedAt: i.CreatedAt, ExpiresAt: i.ExpiresAt, AllowTurns: slices.Contains(access, nodecmd.Turns), Allow: access}
}

// Invite makes a code with which one node joins in the next ten minutes, and
// needs no further approval. The code has the Gateway's address and pins its
// own certificate.
func (g *Gateway) Invite(_ context.Context, opts InviteOptions) (Invitation, error) {
	code := wire.Invite{URL: cmp.Or(opts.URL, g.opts.URL), Token: rand.Text()}
	if code.URL == "" {
		return Invitation{}, codexsup.ErrUnavailable.Errorf("an invite holds the Gateway's address, and it is serving at none; start it first")
	}
	if err := wire.CheckURL(code.URL); err != nil {
		return Invitation{}, codexsup.ErrInvalidArgument.Errorf("%v", err)
	}
	if g.opts.Pinned != nil {
		code.Pin = wire.Pin(g.opts.Pinned)
	}
	if err := g.allow(opts.access()); err != nil {
		return Invitation{}, err
	}
	now := time.Now()
	kept := invite{Commands: nodecmd.Commands(append([]nodecmd.Access{nodecmd.Reads}, opts.access()...)...), CreatedAt: now.UnixMilli(), ExpiresAt: now.Add(g.timing.invite).UnixMilli()}
	hash := hashToken(code.Token)
	err := g.update(func(r *registry) error {
		maps.DeleteFunc(r.Invites, func(_ string, old invite) bool { return old.expired() })
		if len(r.Invites) >= maxTokens {
			return codexsup.ErrTooLarge.Errorf("%d invites are open; cancel some, or wait until they expire", maxTokens)
		}
		r.Invites[hash] = kept
		return nil
	})
	if err != nil {
		return Invitation{}, err
	}
	g.opts.Logger.Info("a node was invited", "token", tokenID(hash), "allow", opts.access())
	g.mu.Lock()
	defer g.mu.Unlock()
	return Invitation{
		Code: code.Code(), Token: kept.token(hash), URL: code.URL, Loopback: onlyLoopback(code.URL),
		BlockedCommands: slices.DeleteFunc(slices.Clone(kept.Commands), g.policy.Allowed),
	}, nil
}

func onlyLoopback(list string) bool {
	return !slices.ContainsFunc(wire.Addresses(list), func(address string) bool {
		u, err := url.Parse(address)
		return err != nil || !netguard.IsLoopback(u.Hostname())
	})
}

// redeem pairs a device under an invite, and approves exactly what that says.
func (g *Gateway) redeem(hash, id string, now profile) (deviceToken string, refusal *wire.Error) {
	deviceToken = newToken()
	err := g.update(func(r *registry) error {
		kept := r.Invites[hash]
		if !kept.admits(id) {
			return wire.Invalid(wire.TokenMismatch, "unauthorized: the invite was used, or has expired")
		}
		kept.UsedBy = id
		r.Invites[hash], r.Nodes[id] = kept, pairedNode{profile: now, TokenHash: hashToken(deviceToken), Approved: kept.Commands}
		delete(r.Rejected, id)
		return nil
	})
	if err != nil {
		return "", failure(err)
	}
	g.opts.Logger.Info("a node joined", "node", id, "name", now.DisplayName, "from", now.RemoteIP, "token", tokenID(hash))
	return deviceToken, nil
}

var inviteMethod = writing("codexsup.nodes.invite", func(ctx context.Context, c *call, opts InviteOptions) (Invitation, error) {
	if len(opts.access()) > 0 {
		if err := c.sup.Caller().Require(codexsup.ScopeAdmin); err != nil {
			return Invitation{}, err
		}
	}
	return c.server.Invite(ctx, opts)
}, codexsup.ScopePairing, codexsup.ScopeWrite)

// Invite is [Gateway.Invite]. It needs [codexsup.ScopeWrite] too, and
// [codexsup.ScopeAdmin] to allow more than reading.
func (c *Client) Invite(ctx context.Context, opts InviteOptions) (Invitation, error) {
	return inviteMethod.ask(ctx, c, opts)
}
