package wire

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/netguard"
)

// HandshakeTimeout is how long either side waits for the other to get in.
const HandshakeTimeout = 15 * time.Second

// DialOptions describe a client.
type DialOptions struct {
	// URL is ws, wss, http or https. Without TLS it must be on loopback.
	// Several, with commas between them, are ways to one Gateway.
	URL string
	// RootCAs replaces the system's roots.
	RootCAs *x509.CertPool
	// Pin, from [Pin], is the one certificate to trust, under any name.
	Pin string
	// Role is [RoleOperator] when empty.
	Role                   string
	DisplayName            string
	Scopes, Caps, Commands []string
	// Token is the Gateway's, and DeviceToken one from an earlier [Grant].
	Token, DeviceToken string
	// Identity signs the handshake. A node needs one.
	Identity *Identity
	// OnEvent gets each event but ticks, in order, before any reply that came
	// after it, and perhaps before Dial returns. Nothing is read while it runs,
	// so it must not block, or wait for a Call.
	OnEvent func(c *Conn, event string, payload jsonx.Raw)
}

// ErrBadURL means that Dial refused its URL, and that trying again cannot help.
var ErrBadURL = errors.New("the Gateway's URL cannot be used")

// Dial connects and shakes hands. If the Gateway refuses, the error is an
// [*Error]. ctx governs only the handshake.
func Dial(ctx context.Context, opts DialOptions) (*Conn, error) {
	if err := CheckURL(opts.URL); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, HandshakeTimeout)
	defer cancel()
	socket, err := reach(ctx, opts)
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(MaxFrame)
	hello, err := shakeHands(ctx, socket, opts)
	if err != nil {
		_ = socket.CloseNow()
		return nil, err
	}
	return newConn(socket, hello, opts.OnEvent), nil
}

func checkAddress(address string) error {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "":
	case u.Scheme == "wss" || u.Scheme == "https":
		return nil
	case u.Scheme != "ws" && u.Scheme != "http":
	case netguard.IsLoopback(u.Hostname()):
		return nil
	default:
		return fmt.Errorf("%w: a token would cross the network to %s in the clear; use wss://, or a tunnel that ends on loopback", ErrBadURL, u.Hostname())
	}
	return fmt.Errorf("%w: write it like ws://127.0.0.1:18789 or wss://host:18789", ErrBadURL)
}

func shakeHands(ctx context.Context, socket *websocket.Conn, opts DialOptions) (hello Hello, err error) {
	var challenge Challenge
	if err := await(ctx, socket, &challenge, func(f Frame) bool { return f.Name == EventChallenge }); err != nil {
		return hello, err
	}
	role := cmp.Or(opts.Role, RoleOperator)
	connect := Connect{
		MinProtocol: Protocol, MaxProtocol: Protocol, Role: role, Scopes: opts.Scopes, Client: describe(role, opts.DisplayName),
		Caps: opts.Caps, Commands: opts.Commands, Auth: Auth{Token: opts.Token, DeviceToken: opts.DeviceToken},
	}
	if opts.Identity != nil {
		opts.Identity.Sign(&connect, challenge)
	}
	request, err := Request(MethodConnect, MethodConnect, &connect)
	if err != nil {
		return hello, err
	}
	if err := socket.Write(ctx, websocket.MessageText, request); err != nil {
		return hello, fmt.Errorf("the handshake with the Gateway failed: %w", plain(err))
	}
	err = await(ctx, socket, &hello, func(f Frame) bool { return f.Type == TypeReply })
	return hello, err
}

// await decodes the body of the first frame that is wanted.
func await(ctx context.Context, socket *websocket.Conn, body any, wanted func(Frame) bool) error {
	for {
		f, err := Read(ctx, socket)
		switch {
		case err != nil:
			return fmt.Errorf("the handshake with the Gateway failed: %w", plain(err))
		case !wanted(f):
		case f.Error != nil:
			return f.Error
		default:
			return jsonx.Unmarshal(f.Body, body)
		}
	}
}
