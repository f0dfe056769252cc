package fleettest

import (
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// Link is a stretch of network before a Gateway, which a test can break.
type Link struct {
	// URL takes the place of the Gateway's.
	URL string

	mu     sync.Mutex
	target string
	silent bool
	// allowance, if it is not zero, is how many more bytes pass before a cut.
	allowance int
	// open has both ends of each connection, and whether it still carries anything.
	open map[net.Conn]bool
}

// NewLink leads to a Gateway's ws:// URL.
func NewLink(tb testing.TB, url string) *Link {
	tb.Helper()
	listener := expect.Must(net.Listen("tcp", "127.0.0.1:0"))(tb)
	l := &Link{URL: "ws://" + listener.Addr().String(), open: map[net.Conn]bool{}}
	l.Lead(url)
	tb.Cleanup(func() {
		listener.Close()
		l.Cut()
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			l.join(near)
		}
	}()
	return l
}

// Lead sends new connections to another Gateway, as after a restart.
func (l *Link) Lead(url string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.target = strings.TrimPrefix(url, "ws://")
}

// Silence drops all that is sent, and tells neither side, until Cut.
func (l *Link) Silence() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.silent = true
	for conn := range l.open {
		l.open[conn] = false
	}
}

// Cut ends the connections, and lets new ones through.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.silent = false
	for conn := range l.open {
		conn.Close()
	}
	clear(l.open)
}

// CutAfter cuts the link once, when about that many more bytes have passed in either direction.
func (l *Link) CutAfter(bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.allowance = bytes
}

func (l *Link) join(near net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	far, err := net.Dial("tcp", l.target)
	if err != nil {
		near.Close()
		return
	}
	l.open[near], l.open[far] = !l.silent, !l.silent
	go l.carry(near, far)
	go l.carry(far, near)
}

func (l *Link) carry(from, to net.Conn) {
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		l.mu.Lock()
		carries, spent := l.open[from], l.allowance > 0 && l.allowance <= n
		l.allowance = max(l.allowance-n, 0)
		l.mu.Unlock()
		if spent {
			l.Cut()
			return
		}
		if carries {
			_, _ = to.Write(buffer[:n]) // the other direction finds it out
		}
		if err != nil {
			if carries {
				to.Close()
			}
			return
		}
	}
}
