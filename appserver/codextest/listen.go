package codextest

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

var listeningOn = regexp.MustCompile(`(ws://127\.0\.0\.1:[1-9]\d*)\D`)

// Listen starts a shared App Server on a Unix socket, or on a loopback
// WebSocket that wants a token, and returns the options that reach it. The
// server runs until the test ends.
func (h *Home) Listen(tb TB, transport appserver.Transport) appserver.Options {
	tb.Helper()
	dir, err := os.MkdirTemp(h.User, "")
	h.must(err)
	log, err := os.Create(filepath.Join(dir, "log"))
	h.must(err)
	defer log.Close()
	logged := func() string {
		text, _ := os.ReadFile(log.Name())
		return string(text)
	}

	options := h.Options()
	options.Transport = transport
	var (
		args  []string
		ready func() bool
	)
	switch transport {
	case appserver.Unix:
		socket := filepath.Join(dir, "s")
		options.URL = "unix://" + socket
		args = []string{"--listen", options.URL}
		ready = func() bool { return accepts(socket) }
	case appserver.WebSocket:
		options.AuthToken = rand.Text()
		token := filepath.Join(dir, "token")
		h.must(os.WriteFile(token, []byte(options.AuthToken), 0o600))
		// Codex picks the port, so no other process can take it first.
		args = []string{"--listen", "ws://127.0.0.1:0", "--ws-auth", "capability-token", "--ws-token-file", token}
		ready = func() bool {
			match := listeningOn.FindStringSubmatch(logged())
			if match != nil {
				options.URL = match[1]
			}
			return match != nil
		}
	default:
		tb.Fatalf("codextest: Listen takes appserver.Unix or appserver.WebSocket, not %q", transport)
	}

	server := h.appServer(args...)
	server.Stderr = log
	h.must(server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	tb.Cleanup(func() {
		_ = server.Process.Kill()
		<-exited
	})
	for deadline := time.After(patience); !ready(); {
		select {
		case <-exited:
			tb.Fatalf("codextest: Codex exited before it listened:\n%s", logged())
		case <-deadline:
			tb.Fatalf("codextest: Codex did not listen in %v:\n%s", patience, logged())
		case <-time.After(10 * time.Millisecond):
		}
	}
	return options
}

func accepts(socket string) bool {
	conn, err := new(net.Dialer).DialContext(context.Background(), "unix", socket)
	return err == nil && conn.Close() == nil
}
