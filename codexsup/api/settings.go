package api

import (
	"net/http"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

// Settings are the switches and connections that an operator configures. The
// zero value is the safe default. Package config reads them from a file.
type Settings struct {
	// CatalogDisabled turns off listing, reading, continuing and archiving.
	// Existing Chats go on.
	CatalogDisabled bool
	// DaemonDisabled keeps away from Codex's shared daemon: no status is read
	// from it, and none of its threads can be joined.
	DaemonDisabled bool
	// Supervision, when unset, lets an operator continue and chat, and offers
	// no agent tools. On adds the tools. Off makes no new supervised Chat, and
	// the existing ones keep their lock and refuse to run.
	Supervision Switch
	// AllowRawTranscripts lets agent tools read transcript text.
	AllowRawTranscripts bool
	// AllowWriteControls lets agent tools steer, interrupt, fork, rename and archive.
	AllowWriteControls bool

	AppServer AppServer
	// Homes are more Codex homes to list. They need the stdio transport.
	Homes []Home
	// Endpoints are the App Servers that the five compatibility tools reach.
	// With none, they use the supervision connection.
	Endpoints []Endpoint
	// Agents names agents beyond those of [Options.Agents]. They use the main
	// agent's Harness and a Codex home of their own.
	Agents []string
	// Sandboxed names the agents that are sandboxed, as [Harness.Sandboxed] does.
	Sandboxed []string
	Retention Retention
}

// Switch is a setting that can be left unset.
type Switch uint8

// The positions of a Switch.
const (
	Unset Switch = iota
	On
	Off
)

// AppServer says how to reach Codex.
type AppServer struct {
	// Transport is stdio when empty: a private Codex child.
	Transport appserver.Transport
	// HomeScope, when unset, is the user's home for supervision over stdio or a
	// Unix socket, and the agent's for a WebSocket and for ordinary Chats.
	HomeScope HomeScope
	// Command is CODEX_BIN when empty, or else codex on PATH.
	Command  string
	Args     []string
	ClearEnv []string

	URL       string
	AuthToken string
	Headers   map[string]string

	RequestTimeout time.Duration
	// ApprovalPolicy and Sandbox take Codex's own values, and replace what the
	// user's Codex configuration gives. A [Harness] that sets them wins.
	ApprovalPolicy, Sandbox string
	// Reviewer is who decides on requests for approval: "user" or "auto_review".
	// It too replaces what the user's Codex configuration gives.
	Reviewer string
}

// Options are those with which package appserver makes this connection.
func (a AppServer) Options() appserver.Options {
	header := http.Header{}
	for name, value := range a.Headers {
		header.Set(name, value)
	}
	return appserver.Options{
		Transport: a.Transport, Command: a.Command, Args: a.Args, ClearEnv: a.ClearEnv,
		URL: a.URL, AuthToken: a.AuthToken, Header: header, RequestTimeout: a.RequestTimeout,
	}
}

// HomeScope says whose Codex home a connection uses.
type HomeScope string

// The home scopes.
const (
	UserHome  HomeScope = "user"
	AgentHome HomeScope = "agent"
)

// Home is a Codex home to list beside the user's.
type Home struct{ Path, Label string }

// Endpoint is an App Server for the compatibility tools.
type Endpoint struct {
	ID, Label string
	// URL is ws://, wss:// or unix://. Without one, Command is started on stdio.
	URL string
	// AuthTokenEnv names the environment variable that holds the bearer token.
	AuthTokenEnv string
	Command      string
	Args         []string
	Cwd          string
}

// Retention bounds the ordinary Chats that are kept, the least recently used
// going first. A zero member is no bound. Locked Chats are always kept.
type Retention struct {
	MaxAge   time.Duration
	MaxChats int
	MaxBytes int64
}
