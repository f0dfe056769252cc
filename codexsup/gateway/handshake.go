package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/netguard"
	"github.com/codexsup/go-sdk/internal/version"
	"github.com/codexsup/go-sdk/internal/wire"
)

// maxStrangers is how many sockets may be open before they have shown a token.
const maxStrangers = 256

// lobby holds the sockets that have not been let in. A full one puts out its
// oldest, so that idle sockets cannot keep out a client that answers at once.
type lobby struct {
	mu      sync.Mutex
	waiting []*peer
}

func (l *lobby) enter(p *peer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) >= maxStrangers {
		l.waiting[0].cut()
		l.waiting = slices.Delete(l.waiting, 0, 1)
	}
	l.waiting = append(l.waiting, p)
}

func (l *lobby) leave(p *peer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.DeleteFunc(l.waiting, func(other *peer) bool { return other == p })
}

func (s *server) serveSocket(w http.ResponseWriter, r *http.Request) {
	p := s.accept(w, r)
	if p == nil {
		return
	}
	defer p.finish()
	s.lobby.enter(p)
	impatience := time.AfterFunc(s.timing.handshake, p.cut)
	serve := s.shakeHands(p, netguard.RemoteIP(r))
	s.lobby.leave(p)
	if impatience.Stop() && serve != nil {
		p.socket.SetReadLimit(wire.MaxFrame)
		serve()
	}
}

// shakeHands returns how to serve the peer, or nil if it is not let in.
func (s *server) shakeHands(p *peer, remoteIP string) (serve func()) {
	p.socket.SetReadLimit(wire.MaxHandshakeFrame)
	nonce := rand.Text()
	if p.sendEvent(wire.EventChallenge, wire.Challenge{Nonce: nonce, Time: time.Now().UnixMilli()}) != nil {
		return nil
	}
	f, err := wire.Read(context.Background(), p.socket)
	if err != nil || f.Type != wire.TypeRequest {
		return nil
	}
	serve, refusal := s.admit(p, f, nonce, remoteIP)
	if refusal != nil {
		s.refused(remoteIP, cmp.Or(refusal.Details.Code, refusal.Code))
		p.reply(f.ID, nil, refusal)
		status := websocket.StatusPolicyViolation
		if refusal.Details.Code == wire.ProtocolMismatch {
			status = websocket.StatusProtocolError
		}
		p.socket.Close(status, cmp.Or(refusal.Details.Code, refusal.Code))
	}
	return serve
}

func (s *server) admit(p *peer, f wire.Frame, nonce, remoteIP string) (serve func(), refusal *wire.Error) {
	var c wire.Connect
	if f.Name != wire.MethodConnect || jsonx.Unmarshal(f.Body, &c) != nil {
		return nil, wire.Invalid("", "the first request must be a well-formed connect")
	}
	if c.MinProtocol > wire.Protocol || c.MaxProtocol < wire.Protocol {
		refusal = wire.Invalid(wire.ProtocolMismatch, "protocol mismatch")
		refusal.Details.ExpectedProtocol = wire.Protocol
		return nil, refusal
	}
	c.Role = cmp.Or(c.Role, wire.RoleOperator)
	if c.Device != nil {
		if refusal := c.Verify(nonce, time.Now()); refusal != nil {
			return nil, refusal
		}
	}
	switch c.Role {
	case wire.RoleNode:
		deviceToken, refusal := s.admitNode(&c, remoteIP)
		if refusal != nil {
			return nil, refusal
		}
		hello := s.hello(f.ID, nodeFeatures, 2*s.timing.probe, wire.Grant{Role: c.Role, DeviceToken: deviceToken})
		return func() { s.serveNode(p, c.Device.ID, hello) }, nil
	case wire.RoleOperator:
		token, refusal := s.authenticate(c.Auth)
		if refusal != nil {
			return nil, refusal
		}
		if !token.operates() {
			return nil, wire.Invalid(wire.ScopeMismatch, "a node's token can only ask to pair")
		}
		caller := token.capped(c.Scopes)
		hello := s.hello(f.ID, operatorFeatures(), s.timing.tick, wire.Grant{Role: c.Role, Scopes: scopeNames(caller.Scopes)})
		return func() { s.serveOperator(p, token, caller, remoteIP, slices.Contains(c.Caps, capOwnClient), hello) }, nil
	}
	return nil, errRole(printable(c.Role))
}

func (g *Gateway) authenticate(auth wire.Auth) (*credential, *wire.Error) {
	shared := cmp.Or(auth.Token, auth.Password)
	switch token := g.recognize(shared); {
	case token != nil:
		return token, nil
	case g.refresh() != nil:
		// A node would take a mismatch as final.
		return nil, retryable("the Gateway cannot read its tokens now; its log says why")
	case shared != "":
		return nil, wire.Invalid(wire.TokenMismatch, "unauthorized: the Gateway does not know this token")
	case auth.DeviceToken != "":
		return nil, wire.Invalid(wire.DeviceTokenMismatch, "unauthorized: the device token is no longer valid; pair again")
	}
	return nil, wire.Invalid(wire.TokenMissing, "unauthorized: the Gateway needs a token")
}

func (g *Gateway) hello(id string, features wire.Features, tick time.Duration, grant wire.Grant) []byte {
	data, _ := wire.Reply(id, &wire.Hello{ // nothing in it can fail to encode
		Type: "hello-ok", Protocol: wire.Protocol, Server: wire.Server{Version: version.Number, ConnID: rand.Text()},
		Features: features, Snapshot: wire.Snapshot{UptimeMs: time.Since(g.opened).Milliseconds()}, Auth: grant,
		Policy: wire.Policy{MaxPayload: wire.MaxFrame, MaxBufferedBytes: maxUnsent, TickIntervalMs: tick.Milliseconds()},
	})
	return data
}
