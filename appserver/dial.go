package appserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/internal/version"
)

// MinVersion is the oldest Codex that this package accepts.
const MinVersion = "0.149.0"

const (
	// indexLimit bounds the wait for a start that may be building an index.
	indexLimit = 30 * time.Minute
	// startRetries bounds the restarts after Codex lost a race for its database.
	startRetries = 10
)

// Info describes the App Server behind a connection.
type Info struct {
	Version   string
	CodexHome string
	PID       int // 0 unless the server is our child
}

// Dial opens and initializes one connection. ctx bounds only the start.
func Dial(ctx context.Context, o Options) (*Conn, error) {
	o = o.withDefaults()
	defer reportProgress(o.OnStarting)()
	for attempt := 0; ; attempt++ {
		c, err := dialOnce(ctx, o)
		if err == nil {
			return c, nil
		}
		exit, exited := errors.AsType[*exitError](err)
		if !exited || !exit.contended() || attempt == startRetries {
			return nil, notSent(err)
		}
		o.Logger.Debug("starting Codex again", "cause", err)
		if err := backOff(ctx, attempt); err != nil {
			return nil, notSent(err)
		}
	}
}

func dialOnce(ctx context.Context, o Options) (*Conn, error) {
	stream, err := connect(ctx, o)
	if err != nil {
		return nil, err
	}
	c := newConn(stream, o)
	if err := c.initialize(ctx); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

func connect(ctx context.Context, o Options) (io.ReadWriteCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if o.Connect != nil {
		return o.Connect(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, o.RequestTimeout)
	defer cancel()
	switch o.Transport {
	case Stdio:
		return startChild(o)
	case Unix:
		return dialUnix(ctx, o)
	case WebSocket:
		return dialWebSocket(ctx, o)
	}
	return nil, fmt.Errorf("unknown transport %q; use stdio, unix or websocket", o.Transport)
}

type initializeParams struct {
	ClientInfo struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"clientInfo"`
	Capabilities struct {
		ExperimentalAPI bool `json:"experimentalApi"`
	} `json:"capabilities"`
}

func (c *Conn) initialize(ctx context.Context) error {
	var params initializeParams
	params.ClientInfo.Name, params.ClientInfo.Version = c.options.ClientName, version.Number
	params.Capabilities.ExperimentalAPI = true
	var result struct {
		UserAgent string `json:"userAgent"`
		CodexHome string `json:"codexHome"`
	}
	own, _ := c.stream.(*child)
	request := call{method: "initialize", params: params, decode: into(&result)}
	if own != nil {
		request.busy = func() bool {
			return time.Since(own.started) < indexLimit && own.mayBeIndexing()
		}
	}
	if err := c.do(ctx, request); err != nil {
		return err
	}
	if own != nil {
		c.info.PID = own.PID()
		if err := own.tether(); err != nil {
			c.options.Logger.Warn("only its closed input will end Codex if this program dies", "cause", err)
		}
	}
	_, product, _ := strings.Cut(result.UserAgent, "/")
	c.info.Version, _, _ = strings.Cut(product, " ")
	c.info.CodexHome = result.CodexHome
	if slices.Compare(versionNumbers(c.info.Version), versionNumbers(MinVersion)) < 0 {
		return fmt.Errorf("%w: found %q, need %s or newer; update it with `npm install -g @openai/codex`", ErrUnsupportedVersion, c.info.Version, MinVersion)
	}
	c.beginWatching()
	return c.post(ctx, []byte(`{"method":"initialized"}`+"\n"), nil)
}

// versionNumbers leaves at zero whatever it cannot read.
func versionNumbers(version string) []int {
	n := make([]int, 3)
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2])
	return n
}

// reportProgress calls report once a second until stop returns.
func reportProgress(report func(waited time.Duration)) (stop func()) {
	if report == nil {
		return func() {}
	}
	began, stopped := time.Now(), make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for {
			select {
			case <-time.After(time.Second):
				report(time.Since(began))
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		reporter.Wait()
	}
}

// backOff waits longer for each attempt, by a random share so that rivals spread out.
func backOff(ctx context.Context, attempt int) error {
	limit := min(50*time.Millisecond<<attempt, time.Second)
	return syncx.Sleep(ctx, limit/2+rand.N(limit/2))
}
