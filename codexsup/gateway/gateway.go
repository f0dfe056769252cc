package gateway

import (
	"context"
	"crypto/x509"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Options configure [Open]. The zero value serves this machine alone, under a
// generated token.
type Options struct {
	// StateDir keeps the tokens and the pairings. See [codexsup.DefaultStateDir].
	StateDir string
	// Store, if set, keeps the tokens and the pairings in StateDir's place, so that
	// several Gateways share them. It begins with those of the first one's StateDir.
	Store store.Store
	// Token is the owner's, and holds every scope. When it is empty, one is
	// generated and kept in the file gateway-token in StateDir.
	Token string
	// Authenticate gives the rights of a token that the host itself handed out.
	// Ending the Caller's Authority cuts its connections.
	Authenticate func(token string) (codexsup.Caller, bool)
	// NodePolicy says which of a node's commands may be approved and invoked.
	NodePolicy nodecmd.Policy
	// AllowCommands adds commands to the allow list wherever the host keeps its
	// node policy, and returns the policy as it then is. An invite that allows
	// turns calls it. When it is nil, the policy stays as it is.
	AllowCommands func(commands []string) (nodecmd.Policy, error)

	// URL is where nodes reach the Gateway, for invites. It may have several,
	// with commas between them, as [MachineURL] does.
	URL string
	// Pinned is a certificate with no issuer that nodes know, as from
	// [SharedCertificate]. An invited node trusts its key, and no other.
	Pinned *x509.Certificate

	// AllowedHosts are the names, without a port, that clients may use besides
	// localhost, an IP address and the name of a TLS connection.
	AllowedHosts []string
	// AllowedOrigins are the sites besides the Gateway's own, written like
	// "https://example.com", whose pages may connect.
	AllowedOrigins []string
	// BehindTLSProxy admits requests from other machines that come without
	// TLS, because a proxy has ended it.
	BehindTLSProxy bool

	// Logger is silent when nil. At [slog.LevelInfo] it gets who paired,
	// approved, ran and was refused what. It never gets a token.
	Logger *slog.Logger
}

// Gateway keeps tokens and paired nodes. Open it first, give it to the
// Supervisor as [codexsup.Options.Fleet], and serve its [Gateway.Handler].
type Gateway struct {
	opts   Options
	owner  *credential
	keeper keeper
	// adopting keeps the registries that are adopted in the keeper's own order.
	adopting sync.Mutex
	timing   timing
	opened   time.Time

	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup

	lobby   lobby
	streams streamTable
	tally   *tally
	// changed rings when watched does.
	changed syncx.Bell

	mu        sync.Mutex
	registry  *registry
	policy    nodecmd.Policy
	issued    map[string]*credential
	knocking  map[string]*knock
	links     map[string]*link
	operators map[*operator]struct{}
	listeners map[*listener]struct{}
	// lastSeen is when each node's link ended or fell silent, in Unix milliseconds.
	lastSeen map[string]int64
	// fleet, requests and watched are what reconcile last made of the rest.
	fleet    []codexsup.Node
	requests map[string]pairRequest
	watched  []NodeStatus
}

var (
	_ codexsup.Fleet = (*Gateway)(nil)
	_ Pairing        = (*Gateway)(nil)
)

// timing is how long a Gateway waits for its peers.
type timing struct {
	handshake, tick, pong, write time.Duration
	// probe is how often a node is pinged, and silence how long its pong may take.
	probe, silence time.Duration
	invite         time.Duration
	// knock is how long a device's request outlives its last attempt.
	knock time.Duration
	// stream is how long a stream that was opened over HTTP outlives its last poll.
	stream time.Duration
}

var usualTiming = timing{
	handshake: wire.HandshakeTimeout, tick: wire.TickInterval, pong: 25 * time.Second, write: time.Minute,
	probe: 5 * time.Second, silence: 5 * time.Second, invite: 10 * time.Minute, knock: 5 * time.Minute, stream: 2 * time.Minute,
}

// Open reads the state folder, and listens on nothing.
func Open(opts Options) (*Gateway, error) { return open(opts, usualTiming) }

func open(opts Options, timing timing) (g *Gateway, err error) {
	if opts.StateDir == "" {
		if opts.StateDir, err = codexsup.DefaultStateDir(); err != nil {
			return nil, err
		}
	}
	generated := opts.Token == ""
	if generated {
		if opts.Token, err = keptToken(filepath.Join(opts.StateDir, "gateway-token")); err != nil {
			return nil, err
		}
	}
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	g = &Gateway{
		opts: opts, timing: timing, opened: time.Now(), policy: opts.NodePolicy,
		owner:  &credential{hash: hashToken(opts.Token), name: "owner", caller: codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeAdmin}}},
		keeper: newKeeper(opts),
		issued: map[string]*credential{}, knocking: map[string]*knock{}, links: map[string]*link{},
		operators: map[*operator]struct{}{}, listeners: map[*listener]struct{}{}, lastSeen: map[string]int64{}, tally: newTally(),
	}
	if generated && opts.Store != nil {
		err = g.shareOwner()
	} else {
		err = g.refresh()
	}
	if err != nil {
		return nil, err
	}
	g.life, g.end = context.WithCancel(context.Background())
	g.spawn(g.keepFresh)
	return g, nil
}

// Close cuts every connection and waits for their calls to return. Turns go on
// until the Supervisor is closed.
func (g *Gateway) Close() error {
	g.mu.Lock()
	g.end()
	g.mu.Unlock()
	g.work.Wait()
	return nil
}

// SetNodePolicy takes effect at once. A command that it newly allows still
// needs approval, but no reconnect.
func (g *Gateway) SetNodePolicy(policy nodecmd.Policy) {
	g.change(func() { g.policy = policy })
}

// enter admits one piece of work that Close must wait for, until g.work.Done.
func (g *Gateway) enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.life.Err() != nil {
		return false
	}
	g.work.Add(1)
	return true
}

// spawn runs work that ends soon after g.life does, unless Close has begun.
func (g *Gateway) spawn(work func()) bool {
	if !g.enter() {
		return false
	}
	go func() {
		defer g.work.Done()
		work()
	}()
	return true
}

// keepFresh takes in what other processes on the same state folder revoke, and
// drops the requests that have lapsed.
func (g *Gateway) keepFresh() {
	ticks := time.NewTicker(g.timing.tick)
	defer ticks.Stop()
	for {
		select {
		case <-ticks.C:
			if _, err := g.ListNodes(g.life); err != nil {
				g.opts.Logger.Warn("the pairings were not read again", "error", err)
			}
		case <-g.life.Done():
			return
		}
	}
}
