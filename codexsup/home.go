package codexsup

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// homeSpec is all that the settings say about one Codex home.
type homeSpec struct {
	// homeID is OpenClaw's id for the home.
	homeID string
	// connection also tells apart the ways of reaching it.
	connection string
	// dir is the home's real path, and empty for a WebSocket server.
	dir    string
	server AppServer
}

// home is one Codex home with its two connections. Reads have one to
// themselves, so that a huge transcript cannot take a running turn down with
// it, and so that nothing passive is ever subscribed to a thread.
type home struct {
	homeSpec
	options        appserver.Options
	reader, runner *appserver.Client
	// private is true for an agent's home, which is made on first use.
	private bool
	catalog homeCatalog
}

func newHomeSpec(server AppServer, dir string) homeSpec {
	// These two are sent with each turn and need no new connection.
	server.ApprovalPolicy, server.Sandbox = "", ""
	server.Transport, server.HomeScope = server.transport(), ""
	spec, identity := homeSpec{server: server}, server.URL
	if server.Transport != appserver.WebSocket {
		spec.dir = realPath(dir)
		identity = spec.dir
	}
	if server.Transport == appserver.Stdio {
		spec.server.URL = ""
	}
	spec.homeID = sha256Hex("openclaw:codex-session-catalog-home:v1\x00" + identity)
	spec.connection = sha256Hex(spec.homeID + "\x00" + string(server.Transport) + "\x00" + spec.server.URL)[:32]
	return spec
}

func sha256Hex(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// realPath resolves links, and gives the same answer once a missing folder is made.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func (c *core) newHome(spec homeSpec) *home {
	h := &home{homeSpec: spec, private: strings.HasPrefix(spec.dir, realPath(c.opts.StateDir)+string(filepath.Separator))}
	h.options = spec.server.Options()
	h.options.Home, h.options.Logger, h.options.OnStarting = spec.dir, c.opts.Logger, c.opts.OnStarting
	// Codex would keep a thread's writer lock for a minute after we let go.
	h.options.Config = []string{"thread_unload_delay_secs=0"}
	if c.opts.AppServer != nil {
		c.opts.AppServer(&h.options)
	}
	h.reader, h.runner = appserver.NewClient(h.options), appserver.NewClient(h.options)
	h.catalog.init(h, c.opts.Logger)
	return h
}

func (h *home) route() model.Route { return model.Route{Host: h.homeID, Connection: h.connection} }

// shared reports whether other clients may use the same App Server.
func (h *home) shared() bool { return h.server.Transport != appserver.Stdio }

// read leases the passive connection. Its error is an *Error.
func (h *home) read(ctx context.Context) (*appserver.Lease, error) { return h.acquire(ctx, h.reader) }

func (h *home) acquire(ctx context.Context, client *appserver.Client) (*appserver.Lease, error) {
	if h.private {
		if err := os.MkdirAll(h.dir, 0o700); err != nil {
			return nil, ErrUnavailable.Errorf("the agent's Codex home cannot be made in the state folder").because(err)
		}
	}
	lease, err := client.Acquire(ctx)
	switch {
	case err == nil:
		return lease, nil
	case !h.shared() && !isDir(h.dir):
		return nil, ErrUnavailable.Errorf("there is no Codex home yet; run `codex` once, or set CODEX_HOME").because(err)
	}
	return nil, nativeError(err, "")
}

// files returns the folder that the connection's App Server keeps its threads
// in, or "" if that may be on another machine.
func (h *home) files(conn *appserver.Conn) string {
	if h.server.Transport == appserver.Unix {
		return conn.Info().CodexHome
	}
	return h.dir
}

// retire lets the home's turns finish and then its connections close.
func (h *home) retire() {
	h.catalog.close()
	h.reader.Retire()
	h.runner.Retire()
}

func (h *home) close() {
	h.catalog.close()
	var closing sync.WaitGroup
	closing.Go(func() { _ = h.reader.Close() })
	closing.Go(func() { _ = h.runner.Close() })
	closing.Wait()
}
