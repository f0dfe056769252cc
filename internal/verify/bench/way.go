package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

// way is a running interface to a home. A feature that it lacks is nil.
type way struct {
	list func(ctx context.Context, q query) (page, error)
	// watch gives text that has a thread's id once the thread shows.
	watch func(ctx context.Context) (next func() (string, error), err error)
	// transcript gives the newest page, or at least as far as want.
	transcript func(ctx context.Context, thread, want string) (string, error)
	adopt      func(ctx context.Context, thread string) (key string, err error)
	send, ask  func(ctx context.Context, key, text string) (reply string, err error)
	// lastMessage gives what fork takes as before.
	lastMessage func(ctx context.Context, key string) (string, error)
	fork        func(ctx context.Context, key, before string) (child string, err error)
	forkThread  func(ctx context.Context, thread string) (fork string, err error)
	archive     func(ctx context.Context, thread string) error
	// shell runs `sessions` as a command beside the server.
	shell   func(ctx context.Context) (page, error)
	version func(ctx context.Context) (string, error)

	// search gives text that has the id of each hit's thread, or the end of it.
	search func(ctx context.Context, words string) (string, error)
	// status gives the overview as text, or at least as far as want.
	status func(ctx context.Context, want string) (string, error)
	// usage gives the input tokens of the last days.
	usage     func(ctx context.Context) (int64, error)
	adoptFull func(ctx context.Context, thread string) (key string, err error)
	// closeChat gives text that has the command which carries on in Codex.
	closeChat  func(ctx context.Context, key string) (string, error)
	export     func(ctx context.Context, thread string) (file []byte, err error)
	importFile func(ctx context.Context, file []byte, cwd string) (made string, err error)
	rescue     func(ctx context.Context, thread string) (made string, err error)
	rename     func(ctx context.Context, thread, name string) error

	// visit comes before a Chat's turns and is not timed.
	visit func(ctx context.Context, key string) error
	// another is a second client of the same server. When nil, clients share this one.
	another func(ctx context.Context) (*way, error)
	// stalls watches the server during a turn, and stop says how long it froze.
	stalls func(ctx context.Context) (stop func() time.Duration)
	// server is zero when there is no lasting process but this one.
	server process

	closers []func() error
}

// query asks for a page of 50, or with whole for as many rows as one call gives.
type query struct {
	search, cursor string
	whole          bool
	// scan has bare Codex look through the rollouts, and not only in its database.
	scan bool
}

type page struct {
	ids  []string
	next string
}

func (q query) limit() int {
	if q.whole {
		return 100
	}
	return pageSize
}

const pageSize = 50

func (w *way) atClose(close func() error) { w.closers = append(w.closers, close) }

func (w *way) close() (err error) {
	for _, close := range slices.Backward(w.closers) {
		err = errors.Join(err, close())
	}
	w.closers = nil
	return err
}

// poll is a watch for an interface that has none.
func (w *way) poll(ctx context.Context) (func() (string, error), error) {
	return func() (string, error) {
		sleep(ctx, 20*time.Millisecond)
		p, err := w.list(ctx, query{})
		return strings.Join(p.ids, " "), err
	}, nil
}

// site is where a way starts.
type site struct {
	home     *codextest.Home
	stateDir string
	// program is the codexsup binary.
	program string
}

// opener fills in w. The caller closes w, after a failure too.
type opener func(ctx context.Context, at site, w *way) error

// subject is an interface to measure.
type subject struct {
	// part is its name for -only.
	part, title string
	open        opener
	// oneShot means that every call starts a Codex, and so does bare Codex beside it.
	oneShot bool
	// unindexed means that every list goes to Codex.
	unindexed bool
	// searchesPrompts is set where a search is Codex's own, which finds no generated title.
	searchesPrompts bool
	// baseline means that an earlier program can be timed in the same way.
	baseline bool
	// rescan is set for a catalog that lags: it is how often that looks for threads.
	rescan time.Duration
}

var (
	viaOneShot = subject{part: "cli", title: "CLI, one-shot", open: openCLI, baseline: true, oneShot: true, unindexed: true}
	interfaces = []subject{
		{part: "api", title: "Go API", open: openAPI},
		{part: "gateway", title: "Gateway", open: openGateway, baseline: true},
		{part: "cli-serve", title: "CLI with serve", open: openCLIWithServe, baseline: true},
		viaOneShot,
		{part: "mcp", title: "MCP", open: openMCP, baseline: true, unindexed: true, searchesPrompts: true},
		{part: "ui", title: "UI", open: openUI},
	}
)
