package homes

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/model"
)

// homeSpec is all that the settings say about one Codex home.
type homeSpec struct {
	// HomeID is the id under which the store knows the home, wherever it moves.
	HomeID string
	// WireID is OpenClaw's id for the home, which follows from its path.
	WireID string
	// Connection also tells apart the ways of reaching it.
	Connection string
	// Dir is the home's real path, and empty for a WebSocket server.
	Dir    string
	Server api.AppServer
}

// Home is one Codex home with its two connections. Reads have one to
// themselves, so that a huge transcript cannot take a running turn down with
// it, and so that nothing passive is ever subscribed to a thread.
type Home struct {
	homeSpec
	Options        appserver.Options
	Reader, Runner *appserver.Client
	// Private is true for an agent's home, which is made on first use.
	Private bool
	Catalog homeCatalog

	registry *Registry
	// named is the path as configured, and mark the state of its markFile.
	named   string
	mark    atomic.Pointer[stamp]
	unsaved atomic.Pointer[sighting]
	login   login
}

// newHomeSpec is given no id for a WebSocket server, which is known by its URL.
func newHomeSpec(server api.AppServer, dir, id string) homeSpec {
	// These are sent with each turn and need no new connection.
	server.ApprovalPolicy, server.Sandbox, server.Reviewer = "", "", ""
	server.Transport, server.HomeScope = server.ActualTransport(), ""
	spec, address := homeSpec{Server: server}, server.URL
	if server.Transport != appserver.WebSocket {
		spec.Dir = RealPath(dir)
		address = spec.Dir
	}
	if server.Transport == appserver.Stdio {
		spec.Server.URL = ""
	}
	spec.WireID = pathID(address)
	spec.HomeID = cmp.Or(id, spec.WireID)
	spec.Connection = records.Digest(spec.HomeID + "\x00" + string(server.Transport) + "\x00" + spec.Server.URL)[:32]
	return spec
}

// RealPath resolves links, and gives the same answer once a missing folder is made.
func RealPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

func (c *Registry) newHome(spec homeSpec, named string) *Home {
	h := &Home{homeSpec: spec, Private: strings.HasPrefix(spec.Dir, RealPath(c.Opts.StateDir)+string(filepath.Separator))}
	h.registry, h.named, h.login.seen = c, named, map[*appserver.Client][]stamp{}
	h.Options = spec.Server.Options()
	h.Options.Home, h.Options.Logger, h.Options.OnStarting = spec.Dir, c.life.Log, c.Opts.OnStarting
	// Codex would keep a thread's writer lock for a minute after we let go.
	h.Options.Config = []string{"thread_unload_delay_secs=0"}
	if c.Opts.AppServer != nil {
		c.Opts.AppServer(&h.Options)
	}
	passive := h.Options
	if h.Shared() {
		passive.ClientName = cmp.Or(passive.ClientName, appserver.PassiveName)
	}
	h.Reader, h.Runner = appserver.NewClient(passive), appserver.NewClient(h.Options)
	h.Catalog.init(h, c.life.Log)
	return h
}

// Route is how a Chat names the home.
func (h *Home) Route() model.Route { return model.Route{Host: h.HomeID, Connection: h.Connection} }

// Shared reports whether other clients may use the same App Server.
func (h *Home) Shared() bool { return h.Server.Transport != appserver.Stdio }

// Read leases the passive connection. Its error is an *Error.
func (h *Home) Read(ctx context.Context) (*appserver.Lease, error) { return h.Acquire(ctx, h.Reader) }

// Acquire leases a connection of the home's Reader or Runner. Its error is an *Error.
func (h *Home) Acquire(ctx context.Context, client *appserver.Client) (*appserver.Lease, error) {
	if !h.inPlace() {
		// The caller may be the home's index, which a new setup waits for.
		h.registry.life.Spawn(h.registry.refresh)
		return nil, explain.Superseded()
	}
	if h.Private {
		if err := os.MkdirAll(h.Dir, 0o700); err != nil {
			return nil, api.ErrUnavailable.Errorf("the agent's Codex home cannot be made in the state folder").Because(err)
		}
	}
	if !h.Shared() {
		h.login.renew(h.Dir, client)
	}
	lease, err := client.Acquire(ctx)
	switch {
	case err == nil:
		// A home's first Codex marks it, and that is noted before any Chat has a thread there.
		if h.mark.Load().FileInfo == nil {
			h.inPlace()
		}
		h.save()
		return lease, nil
	case !h.Shared() && !IsDir(h.Dir):
		return nil, api.ErrUnavailable.Errorf("there is no Codex home yet, or it was moved; run `codex` once to make one, put it back, or set CODEX_HOME").Lasting().Because(err)
	}
	return nil, explain.Native(err, "")
}

// Admit refuses one more thread beside those that are loaded, if the home's
// Codex would run out of descriptors and so fail the turns that it runs.
func (h *Home) Admit(loaded int) error {
	if most := appserver.MaxThreads(); loaded >= most && !h.Shared() {
		return api.ErrUnavailable.Errorf("Codex has file descriptors for only %d Chats at once; wait for a turn to end, or raise the hard limit on open files and restart", most)
	}
	return nil
}

// Files returns the folder that the connection's App Server keeps its threads
// in, or "" if that may be on another machine.
func (h *Home) Files(conn *appserver.Conn) string {
	if h.Server.Transport == appserver.Unix {
		return conn.Info().CodexHome
	}
	return h.Dir
}

// retire lets the home's turns finish and then its connections close.
func (h *Home) retire() {
	h.Catalog.close()
	h.Reader.Drain()
	h.Runner.Drain()
}

func (h *Home) close() {
	h.Catalog.close()
	var closing sync.WaitGroup
	closing.Go(func() { _ = h.Reader.Close() })
	closing.Go(func() { _ = h.Runner.Close() })
	closing.Wait()
}
