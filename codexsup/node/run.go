package node

import (
	"context"
	"crypto/x509"
	"errors"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Options configure [Run].
type Options struct {
	// Code is an invite's. It stands for URL, Token and RootCAs, and once it has
	// let the node in, the node needs none of them.
	Code string
	// URL is the Gateway's: wss://, or ws:// on loopback. Several, with commas
	// between them, are tried at once. Beside a Code it replaces the code's own.
	URL string
	// Token asks to pair. Once the node has been let in, it needs none.
	Token string
	// RootCAs replaces the system's roots.
	RootCAs *x509.CertPool
	// StateDir keeps the device key. See [codexsup.DefaultStateDir].
	StateDir string
	// Name is what the Gateway shows. One that is given with a Code is kept
	// for later runs. With none, it is the machine's name.
	Name string
	// AllowResume lets the Gateway run turns on this machine's threads, and
	// answer their requests for approval.
	AllowResume bool
	// Allow consents to more of [nodecmd.OptIns].
	Allow []nodecmd.Access

	// Logger is silent when nil. It never gets a token.
	Logger *slog.Logger
	// OnStatus is called when the Status changes, one call at a time.
	OnStatus func(Status)
}

// Status is how far a node has come.
type Status struct {
	State State `json:"state"`
	// NodeID is the hash of the device key. Compare it before approving.
	NodeID string `json:"nodeId"`
	// Commands are those that the node offers. The Gateway may allow fewer.
	Commands []string `json:"commands"`
	// Message says why the node waits or offers nothing, and what to do.
	Message string `json:"message,omitzero"`
}

// State is the core of a [Status].
type State string

// The states.
const (
	// Pairing waits for an operator of the Gateway to approve the device.
	Pairing State = "pairing"
	// Connected serves the commands that the Gateway has approved.
	Connected State = "connected"
	// Disconnected waits to try again.
	Disconnected State = "disconnected"
)

const (
	firstRetry = 250 * time.Millisecond
	// pairingRetry is short because a person is waiting for the node to appear.
	pairingRetry = 2 * time.Second
	longestRetry = 10 * time.Second
)

type node struct {
	sup     *codexsup.Supervisor
	parts   adapter.Parts
	opts    Options
	gateway wire.Invite
	device  *device
	// admitted is true once the Gateway has let the node in.
	admitted bool
	commands []string
	status   Status
	// running maps a thread to its runner.
	running    sync.Map
	turnsOwned ownedTurns
}

// Run serves a Gateway until ctx ends, and then stops its turns and returns
// nil. It returns an error only when trying again cannot help, as with a wrong
// token. A turn of a codexsup Gateway outlasts its connection, with its requests
// waiting. One of OpenClaw's is stopped, since nobody could come back to it.
func Run(ctx context.Context, sup *codexsup.Supervisor, opts Options) error {
	if err := sup.Caller().Require(codexsup.ScopeAdmin); err != nil {
		return err
	}
	for _, access := range opts.Allow {
		if known := nodecmd.OptIns(); !slices.Contains(known, access) {
			return codexsup.ErrInvalidArgument.Errorf("a node cannot allow %.80q; it knows of %q", access, known)
		}
	}
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	if opts.StateDir == "" {
		var err error
		if opts.StateDir, err = codexsup.DefaultStateDir(); err != nil {
			return err
		}
	}
	dir := filepath.Join(opts.StateDir, "node")
	gateway, err := findGateway(dir, opts)
	if err != nil {
		return err
	}
	device, err := openDevice(dir, gateway)
	if err != nil {
		return err
	}
	defer device.close()
	if opts.Name, err = nameOf(dir, opts); err != nil {
		return err
	}
	n := &node{sup: sup, parts: adapter.Of(sup), opts: opts, gateway: gateway, device: device, commands: consented(opts)}
	defer n.turnsOwned.stopAll()

	for pause := firstRetry; ; pause = min(2*pause, longestRetry) {
		err := n.connect(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if final := n.hopeless(err); final != nil {
			return final
		}
		if n.status.State == Connected {
			pause = firstRetry
		}
		if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Details.Code == wire.PairingRequired {
			n.turnsOwned.stopAll() // it was revoked
			pause = min(pause, pairingRetry)
			n.report(Pairing, "an operator of the Gateway must approve the device "+device.ID())
		} else {
			n.report(Disconnected, err.Error()+"; trying again")
		}
		if syncx.Sleep(ctx, pause-rand.N(pause/4)) != nil { // so that a fleet does not return all at once
			return nil
		}
	}
}

// hopeless returns the error that ends Run, or nil for one that may pass.
func (n *node) hopeless(err error) error {
	if errors.Is(err, wire.ErrBadURL) {
		return codexsup.ErrInvalidArgument.Errorf("%v", err)
	}
	joining := n.opts.Code != "" && !n.admitted
	// Later it may be another network's machine at the same address, which passes.
	if joining && errors.Is(err, wire.ErrWrongCertificate) {
		return codexsup.ErrForbidden.Errorf("%v, so nothing was sent to it; check the address, or make a new invite", err)
	}
	refusal, ok := errors.AsType[*wire.Error](err)
	if !ok {
		return nil
	}
	switch refusal.Details.Code {
	case wire.TokenMissing, wire.TokenMismatch, wire.DeviceTokenMismatch, wire.ScopeMismatch:
		if joining {
			return codexsup.ErrForbidden.Errorf("the invite was used or cancelled, or has expired; make a new one at the Gateway")
		}
		return codexsup.ErrForbidden.Errorf("the Gateway does not accept this node's token, or has revoked the node; join again with a new invite or token")
	case wire.PairingRejected:
		return codexsup.ErrForbidden.Errorf("an operator of the Gateway has rejected this node; it can come back once one approves or invites it")
	case wire.ProtocolMismatch:
		return codexsup.ErrUnsupportedVersion.Errorf("the Gateway does not speak protocol %d; update the older of the two", wire.Protocol)
	}
	return nil
}

func (n *node) report(state State, message string) {
	commands, withheld := n.offer()
	if state == Connected {
		message = withheld
	}
	status := Status{State: state, NodeID: n.device.ID(), Commands: slices.Clone(commands), Message: message}
	if state == n.status.State && message == n.status.Message && slices.Equal(commands, n.status.Commands) {
		return
	}
	n.status = status
	n.opts.Logger.Info("the node is "+string(state), "node", status.NodeID, "detail", message)
	if n.opts.OnStatus != nil {
		n.opts.OnStatus(status)
	}
}
