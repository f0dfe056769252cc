package codextest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
)

// Proxy stands between a client and real Codex processes, one for each physical
// connection. It records every request and applies the [Rule]s added to it.
type Proxy struct {
	home *Home
	args []string

	mu         sync.Mutex
	rules      []*armedRule
	calls      []*Call
	links      []*link
	errConnect error
}

// NewProxy returns a proxy to this home's Codex, which is closed when the test
// ends. The args follow `codex app-server`.
func (h *Home) NewProxy(tb TB, args ...string) *Proxy {
	p := &Proxy{home: h, args: args}
	tb.Cleanup(p.close)
	return p
}

// Connect starts a Codex and returns the stream to it. Closing the stream ends that Codex.
func (p *Proxy) Connect(ctx context.Context) (io.ReadWriteCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.errConnect != nil {
		return nil, p.errConnect
	}
	// Not StdoutPipe, which Wait would close before the last frames are read.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childOut.Close()
	l := &link{proxy: p, number: len(p.links) + 1, codex: p.home.appServer(p.args...), exited: make(chan struct{})}
	l.codex.Stdout = childOut
	if l.stdin, err = l.codex.StdinPipe(); err == nil {
		err = l.codex.Start()
	}
	if err != nil {
		_ = stdout.Close()
		return nil, fmt.Errorf("the fault proxy cannot start Codex: %w", err)
	}
	var theirs net.Conn
	theirs, l.client = net.Pipe()
	p.links = append(p.links, l)
	go func() {
		_ = l.codex.Wait()
		close(l.exited)
	}()
	go l.pumpRequests()
	go l.pumpReplies(stdout)
	return clientEnd{theirs, l}, nil
}

// FailConnect makes new connections fail with err, until it is called with nil.
func (p *Proxy) FailConnect(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.errConnect = err
}

// Connections returns how many physical connections were made, and how many
// of them still have their Codex.
func (p *Proxy) Connections() (made, open int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.links {
		select {
		case <-l.exited:
		default:
			open++
		}
	}
	return len(p.links), open
}

// Kill kills every Codex behind the proxy and waits until they are gone.
func (p *Proxy) Kill() {
	p.mu.Lock()
	links := slices.Clone(p.links)
	p.mu.Unlock()
	for _, l := range links {
		l.kill()
	}
}

func (p *Proxy) close() {
	p.FailConnect(errors.New("the fault proxy's test has ended"))
	p.Kill()
}

// appServer returns the command for a Codex that outlives the call that starts it.
func (h *Home) appServer(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), h.Codex, append([]string{"app-server"}, args...)...)
	cmd.Dir = h.Work
	cmd.Env = append(os.Environ(), h.Env()...)
	return cmd
}
