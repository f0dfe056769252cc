package gateway

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/internal/wire"
)

const (
	// maxKnocks is how many devices may wait on one token, so that whoever
	// floods with theirs keeps out nobody who has another.
	maxKnocks = 128
	// maxDeclared bounds a node's commands, and its capabilities.
	maxDeclared = 256
	maxLabel    = 128
)

var declarable = regexp.MustCompile(`^[\w.:/-]{1,128}$`)

// profile is what a node said of itself when it last connected.
type profile struct {
	DisplayName  string   `json:"displayName,omitzero"`
	Platform     string   `json:"platform,omitzero"`
	DeviceFamily string   `json:"deviceFamily,omitzero"`
	Version      string   `json:"version,omitzero"`
	RemoteIP     string   `json:"remoteIp,omitzero"`
	Caps         []string `json:"caps,omitempty"`
	Declared     []string `json:"declaredCommands,omitempty"`
}

// knock is a device that waits to be paired.
type knock struct {
	profile
	token *credential
	at    time.Time
}

func (g *Gateway) lapsed(k *knock) bool {
	authority := k.token.caller.Authority
	return time.Since(k.at) > g.timing.knock || authority != nil && authority.Err() != nil
}

func profileOf(c *wire.Connect, remoteIP string) profile {
	return profile{
		DisplayName: printable(c.Client.DisplayName), Platform: printable(c.Client.Platform), DeviceFamily: printable(c.Client.DeviceFamily),
		Version: printable(c.Client.Version), RemoteIP: remoteIP, Caps: declared(c.Caps), Declared: declared(c.Commands),
	}
}

// printable makes a node's text fit to show to whoever decides on it.
func printable(text string) string {
	return textx.Clip(strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return -1
	}, text)), maxLabel, "…")
}

func declared(names []string) (kept []string) {
	for _, name := range names {
		if declarable.MatchString(name) {
			kept = append(kept, name)
		}
	}
	return sortedSet(kept)
}

// admitNode lets in a paired device and returns its device token. Any other
// that has a token is put before the operators, and told to try again.
func (g *Gateway) admitNode(c *wire.Connect, remoteIP string) (string, *wire.Error) {
	if c.Device == nil {
		return "", &wire.Error{Code: wire.NotPaired, Message: "a node must sign with its device key", Details: wire.Details{Code: wire.DeviceIdentityRequired}}
	}
	if len(c.Commands) > maxDeclared || len(c.Caps) > maxDeclared {
		return "", failure(codexsup.ErrTooLarge.Errorf("a node declares at most %d commands and %[1]d capabilities", maxDeclared))
	}
	if err := g.refresh(); err != nil {
		return "", failure(err)
	}
	id, now := c.Device.ID, profileOf(c, remoteIP)
	g.mu.Lock()
	record, paired := g.registry.Nodes[id]
	_, rejected := g.registry.Rejected[id]
	inviteHash := hashToken(c.Auth.Token)
	invited := g.registry.Invites[inviteHash].admits(id)
	unused := invited && g.registry.Invites[inviteHash].UsedBy == ""
	g.mu.Unlock()
	if unused {
		// A paired node comes with a new invite to get more rights.
		return g.redeem(inviteHash, id, now)
	}

	offered := []string{c.Auth.DeviceToken, c.Auth.Token}
	var deviceToken string
	if i := slices.IndexFunc(offered, func(token string) bool { return token != "" && sameHash(hashToken(token), record.TokenHash) }); i >= 0 {
		deviceToken = offered[i]
		if reflect.DeepEqual(record.profile, now) {
			return deviceToken, nil
		}
	} else if invited {
		return g.redeem(inviteHash, id, now)
	} else if token, refusal := g.authenticate(c.Auth); refusal != nil {
		return "", refusal
	} else if rejected {
		return "", &wire.Error{Code: wire.NotPaired, Message: "an operator of the Gateway has rejected this device", Details: wire.Details{Code: wire.PairingRejected}}
	} else if !paired {
		return "", g.queue(id, &knock{now, token, time.Now()})
	}
	deviceToken = cmp.Or(deviceToken, newToken())
	if err := g.amendNode(id, func(record *pairedNode) { record.profile, record.TokenHash = now, hashToken(deviceToken) }); err != nil {
		return "", retryable(codexsup.AsError(err).Message)
	}
	return deviceToken, nil
}

func (g *Gateway) queue(id string, k *knock) *wire.Error {
	g.mu.Lock()
	defer g.mu.Unlock()
	waiting := 0
	for other, earlier := range g.knocking {
		if other != id && earlier.token.hash == k.token.hash && !g.lapsed(earlier) {
			waiting++
		}
	}
	if waiting >= maxKnocks {
		return retryable("too many devices wait for approval on this token; approve or reject some, or make another token")
	}
	g.knocking[id] = k
	g.reconcile()
	return &wire.Error{
		Code: wire.NotPaired, Message: "pairing required; an operator of the Gateway must approve the device " + id, Retryable: true,
		// Without the last two, OpenClaw's node gives up until it is restarted.
		Details: wire.Details{
			Code: wire.PairingRequired, Reason: "not-paired", RequestID: g.status(id, pairedNode{profile: k.profile}, false).PendingRequestID,
			PauseReconnect: new(false), RecommendedNextStep: "wait_then_retry",
		},
	}
}

// serveNode runs an admitted node's connection until it ends.
func (g *Gateway) serveNode(p *peer, id string, hello []byte) {
	l := &link{peer: p, id: id, calls: map[string]*invocation{}}
	g.change(func() {
		if earlier := g.links[id]; earlier != nil {
			// It may have missed events, although the fleet looks the same.
			earlier.cut()
			g.notify(id)
		}
		g.links[id] = l
		_ = p.post(hello) // if the node has left, serve finds that out
	})
	g.opts.Logger.Info("a node connected", "node", id)
	silent := func(silent bool) {
		g.opts.Logger.Info("a node's link changed", "node", id, "silent", silent)
		g.change(func() {
			if silent {
				g.lastSeen[id] = time.Now().Add(-g.timing.silence).UnixMilli()
			}
			l.silent = silent
		})
	}
	err := p.serve(g.timing.probe, silent, func(f wire.Frame) {
		result, refusal := g.hearNode(l, f)
		p.reply(f.ID, result, refusal)
	})
	g.opts.Logger.Info("a node left", "node", id, "cause", err)
	g.change(func() {
		if g.links[id] == l {
			delete(g.links, id)
		}
		if !l.silent {
			g.lastSeen[id] = time.Now().UnixMilli()
		}
	})
}
