package homes

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
)

// stamp tells one state of a file from the next. It is zero for a file that is
// missing or empty.
type stamp struct{ fs.FileInfo }

func stampOf(dir, name string) stamp {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil || info.Size() == 0 {
		return stamp{}
	}
	return stamp{info}
}

func (s stamp) equal(other stamp) bool {
	if s.FileInfo == nil || other.FileInfo == nil {
		return s == other
	}
	return os.SameFile(s.FileInfo, other.FileInfo) && s.ModTime().Equal(other.ModTime()) && s.Size() == other.Size()
}

// inPlace reports whether the home's path still leads to this home. A running
// Codex would go on with the databases of one that was set aside.
func (h *Home) inPlace() bool {
	if h.Dir == "" {
		return true
	}
	known, now := h.mark.Load(), stampOf(h.named, markFile)
	if same := known.equal(now); same || known.FileInfo != nil {
		return same
	}
	// Codex has run here for the first time, or a home was put here.
	found, err := h.registry.identify(h.named, nil)
	if err != nil || found.id != h.HomeID {
		return false
	}
	h.unsaved.Store(found.unsaved)
	h.mark.Store(&now)
	return true
}

func (u *setup) inPlace() bool {
	for _, h := range u.ByConnection {
		if !h.inPlace() {
			return false
		}
	}
	return true
}

// checked is this setup, or the one in force once each home that was moved or
// replaced under it has been looked at afresh.
func (u *setup) checked() *setup {
	if u.inPlace() {
		return u
	}
	u.registry.refresh()
	return u.registry.Current()
}

func (c *Registry) refresh() {
	c.configuring.Lock()
	defer c.configuring.Unlock()
	if now := c.Current(); !now.inPlace() {
		if err := c.configure(now.Settings); err != nil {
			c.life.Log.Warn("a Codex home has changed and cannot be set up again", "error", err)
		}
	}
}

// login follows the files that Codex reads only as it starts.
type login struct {
	mu   sync.Mutex
	seen map[*appserver.Client][]stamp
}

// renew retires the client's Codex if those have changed since its last use.
func (l *login) renew(dir string, client *appserver.Client) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := []stamp{stampOf(dir, "auth.json"), stampOf(dir, ".env")}
	if before, used := l.seen[client]; used && !slices.EqualFunc(before, now, stamp.equal) {
		client.Retire()
	}
	l.seen[client] = now
}
