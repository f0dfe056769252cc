package gateway

import (
	"context"
	"crypto/x509"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/internal/wire"
)

// DialOptions configure [Dial].
type DialOptions struct {
	// URL is like ws://127.0.0.1:18789, and wss:// for another machine. The
	// http and https schemes mean the same. Several, with commas between them,
	// are tried at once.
	URL   string
	Token string
	// Scopes are asked for, and the token caps them. With none, the client
	// gets all that the token allows.
	Scopes []codexsup.Scope
	// RootCAs replaces the system's roots.
	RootCAs *x509.CertPool
	// DeviceKeyFile holds a key to sign with, and is made if it is missing.
	// Only OpenClaw's Gateway asks for one, of a client on another machine.
	DeviceKeyFile string
	// OnStarting is called about once a second while a call is under way and
	// the Gateway's Codex is slow to start. It must not block or use the Client.
	OnStarting func(waited time.Duration)
	// Relocate, if set, gives the URL and token for each connection after the
	// first, for a Gateway that has others after a restart.
	Relocate func() (url, token string, err error)
	// OnLink is told when a stream loses the Gateway and starts to wait for it,
	// and when it is back. It must not block or use the Client.
	OnLink func(connected bool)
}

// Client is a [codexsup.Service] and a [Pairing] at a Gateway. It is safe for
// concurrent use. If its connection ends, the next call makes another; no call
// is ever repeated.
//
// At OpenClaw's Gateway, List, Continue and Archive work, and the rest fail
// with [codexsup.ErrUnsupportedVersion].
type Client struct {
	dial wire.DialOptions
	opts DialOptions
	// waiting is true while streams wait for the Gateway.
	waiting atomic.Bool
	// ours is false at OpenClaw's Gateway.
	ours bool
	// lists maps a progress id to its *progress.
	lists sync.Map

	life context.Context
	end  context.CancelFunc
	// conn holds the connection while nobody is replacing it.
	conn chan *wire.Conn
}

var (
	_ codexsup.Service = (*Client)(nil)
	_ Pairing          = (*Client)(nil)
)

// Dial connects to a Gateway. ctx governs only that much.
func Dial(ctx context.Context, opts DialOptions) (*Client, error) {
	if len(opts.Scopes) == 0 {
		opts.Scopes = []codexsup.Scope{codexsup.ScopeAdmin}
	}
	c := &Client{conn: make(chan *wire.Conn, 1), opts: opts}
	c.dial = wire.DialOptions{URL: opts.URL, RootCAs: opts.RootCAs, Token: opts.Token, Scopes: scopeNames(opts.Scopes), Caps: []string{capOwnClient}, OnEvent: c.hear}
	var err error
	if opts.DeviceKeyFile != "" {
		if c.dial.Identity, err = wire.LoadIdentity(opts.DeviceKeyFile); err != nil {
			return nil, codexsup.ErrInvalidArgument.Errorf("%v", err)
		}
	}
	conn, err := wire.Dial(ctx, c.dial)
	if err != nil {
		return nil, clientError(ctx, err, false)
	}
	c.life, c.end = context.WithCancel(context.Background())
	c.ours = conn.Has(listMethod.name)
	c.conn <- conn
	return c, nil
}

// Close ends the connection and the calls on it. Turns go on.
func (c *Client) Close() error {
	c.end()
	conn := <-c.conn
	c.conn <- conn
	return conn.Close()
}

// connect returns a connection that had not ended a moment ago.
func (c *Client) connect(ctx context.Context) (conn *wire.Conn, err error) {
	select {
	case conn = <-c.conn:
		defer func() { c.conn <- conn }()
	case <-ctx.Done():
		return nil, codexsup.AsError(ctx.Err())
	}
	if c.life.Err() != nil {
		return conn, codexsup.ErrUnavailable.Errorf("the client is closed").Lasting()
	}
	if conn.Err() == nil {
		return conn, nil
	}
	dialing, cancel := syncx.Until(ctx, c.life)
	defer cancel()
	dial := c.dial
	if c.opts.Relocate != nil {
		if dial.URL, dial.Token, err = c.opts.Relocate(); err != nil {
			return conn, codexsup.AsError(err)
		}
	}
	fresh, err := wire.Dial(dialing, dial)
	if err != nil {
		return conn, clientError(ctx, err, false)
	}
	return fresh, nil
}

func (c *Client) hear(_ *wire.Conn, event string, payload jsonx.Raw) {
	if hear := events[event]; hear != nil {
		hear(c, payload)
	}
}

// ask calls the method at c's Gateway.
func (m *method[P, R]) ask(ctx context.Context, c *Client, params P) (result R, err error) {
	if !c.ours && strings.HasPrefix(m.name, "codexsup.") {
		return result, errNeedsOurs("this")
	}
	conn, err := c.connect(ctx)
	if err != nil {
		return result, err
	}
	if err := conn.Call(ctx, m.name, &params, &result); err != nil {
		return *new(R), clientError(ctx, err, m.writes)
	}
	return result, nil
}

func errNeedsOurs(what string) error {
	return codexsup.ErrUnsupportedVersion.Errorf("%s needs a codexsup Gateway; OpenClaw's can only list, continue and archive", what)
}

// clientError gives any failure of a call as the Supervisor would.
func clientError(ctx context.Context, err error, writes bool) error {
	refusal, refused := errors.AsType[*wire.Error](err)
	switch {
	case refused:
		return refusalError(refusal)
	case errors.Is(err, wire.ErrBadURL):
		return codexsup.ErrInvalidArgument.Errorf("%v", err)
	case errors.Is(err, wire.ErrTooLarge):
		return codexsup.ErrTooLarge.Errorf("the request is over %d MiB, which is the Gateway's limit", wire.MaxFrame>>20)
	case writes && !errors.Is(err, wire.ErrNotSent):
		lost := codexsup.ErrUncertain.Errorf("the Gateway did not answer, so it may have done it; look before trying again")
		return causedError{lost, err}
	case ctx.Err() != nil:
		return codexsup.AsError(ctx.Err())
	}
	return codexsup.ErrUnavailable.Errorf("%v; check that the Gateway runs, and its URL", err)
}

// causedError lets errors.Is find a cancellation behind an uncertain write.
type causedError struct {
	error
	cause error
}

func (e causedError) Unwrap() []error { return []error{e.error, e.cause} }

// refusalError takes our Gateway's own code, or else the nearest to OpenClaw's.
func refusalError(refusal *wire.Error) *codexsup.Error {
	kind, details := codexsup.ErrInvalidArgument, refusal.Details
	switch {
	case details.Codexsup != nil:
		cause := details.Codexsup
		e := &codexsup.Error{Code: codexsup.Code(cause.Code), Message: refusal.Message, HeldBy: (*codexsup.Holder)(cause.HeldBy), NextCursor: cause.NextCursor, Retryable: cause.Retryable}
		if cause.Next != nil {
			e.Next = &codexsup.Step{Action: codexsup.Action(cause.Next.Action), Target: cause.Next.Target}
		}
		return e
	case refusal.Code == wire.Forbidden, refusal.Code == wire.NotPaired, missingScope.MatchString(refusal.Message),
		strings.HasPrefix(details.Code, "AUTH_"), strings.HasPrefix(details.Code, "DEVICE_"):
		kind = codexsup.ErrForbidden
	case details.Code == wire.ProtocolMismatch:
		kind = codexsup.ErrUnsupportedVersion
	case refusal.Code == wire.Unavailable:
		kind = codexsup.ErrUnavailable
	case details.Code == wire.CatalogError:
		kind = codexsup.ErrIneligible
	}
	return kind.Errorf("%s", refusal.Message)
}

func errorOnly(_ done, err error) error { return err }

func errUnreadable(cause error) error {
	return codexsup.ErrUnsupportedVersion.Errorf("the Gateway's reply cannot be read (%v); use the same version on both sides", cause)
}
