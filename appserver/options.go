package appserver

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"
)

// Transport is the way to reach an App Server.
type Transport string

// The transports. The empty Transport means Stdio.
const (
	Stdio     Transport = "stdio"     // a child process of our own
	Unix      Transport = "unix"      // a running server's socket
	WebSocket Transport = "websocket" // a running server's ws:// or wss:// address
)

// PassiveName is the ClientName for one who only reads from a shared server.
// Codex stamps any other on the threads and model requests of all its clients.
const PassiveName = "codex_app_server_daemon"

// Options says which App Server to use. The zero value starts the user's own
// Codex on the user's own Codex home.
type Options struct {
	Transport Transport

	Command  string   // default: CODEX_BIN, else codex on PATH
	Args     []string // default: app-server
	Config   []string // key=value overrides, each passed with -c
	Dir      string   // the child's working folder
	Home     string   // the child's CODEX_HOME
	Env      []string // KEY=VALUE pairs added to the child's environment
	ClearEnv []string // names removed from it

	// URL is unix://PATH, ws://… or wss://…. For Unix it defaults to the
	// control socket in the Codex home.
	URL string
	// AuthToken is sent as a bearer token, and never over plain ws:// beyond loopback.
	AuthToken string
	Header    http.Header

	ClientName     string        // default: codexsup
	RequestTimeout time.Duration // for each attempt of a call; default: 60 s
	MaxFrame       int           // bytes in one incoming message; default: 64 MiB
	MaxInFlight    int           // unanswered requests; default: 64
	Logger         *slog.Logger  // default: silent

	// SilenceLimit is how long a server that owes a reply or runs a turn may send
	// nothing, though it is asked for a sign of life. Then the connection ends
	// with [ErrUnresponsive], and a child is killed. The default is 20 s or a third
	// of RequestTimeout, whichever is longer, and none for a stream from Connect.
	SilenceLimit time.Duration

	// OnStarting is called about once a second while a start is slow, as when
	// Codex indexes a large home for the first time.
	OnStarting func(waited time.Duration)

	// Connect replaces the transport with a stream of JSON lines. Closing the
	// stream must end any Read or Write in progress.
	Connect func(ctx context.Context) (io.ReadWriteCloser, error)
}

func (o Options) withDefaults() Options {
	o.Transport = cmp.Or(o.Transport, Stdio)
	o.ClientName = cmp.Or(o.ClientName, "codexsup")
	o.RequestTimeout = cmp.Or(max(o.RequestTimeout, 0), time.Minute)
	if o.SilenceLimit <= 0 && o.Connect == nil {
		o.SilenceLimit = max(20*time.Second, o.RequestTimeout/3)
	}
	o.MaxFrame = cmp.Or(max(o.MaxFrame, 0), 64<<20)
	o.MaxInFlight = cmp.Or(max(o.MaxInFlight, 0), 64)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return o
}
