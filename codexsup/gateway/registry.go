package gateway

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/privatefile"
)

// registry is what outlives a Gateway. One that is in use is never changed.
type registry struct {
	// Tokens maps a token's hash to its scopes.
	Tokens map[string][]codexsup.Scope `json:"tokens"`
	Nodes  map[string]pairedNode       `json:"nodes"`
	// IssuedAt maps a token's hash to a time in Unix milliseconds.
	IssuedAt map[string]int64  `json:"issuedAt,omitempty"`
	Invites  map[string]invite `json:"invites,omitempty"`
	// Rejected are the devices that may not ask to pair.
	Rejected map[string]profile `json:"rejected,omitempty"`
}

type pairedNode struct {
	profile
	// TokenHash is of the node's device token.
	TokenHash string   `json:"tokenHash,omitzero"`
	Approved  []string `json:"approvedCommands"`
	// Declined are the commands that it may not ask for again.
	Declined []string `json:"declinedCommands,omitempty"`
}

// registryFile is shared by every process on one state folder.
type registryFile struct {
	path string
	// mu keeps the registries that are adopted in the file's own order.
	mu   sync.Mutex
	seen atomic.Pointer[fs.FileInfo]
}

func (f *registryFile) unchanged() bool {
	seen := f.seen.Load()
	now, err := os.Stat(f.path)
	if seen == nil || *seen == nil || err != nil {
		return seen != nil && *seen == nil && errors.Is(err, fs.ErrNotExist)
	}
	return os.SameFile(*seen, now) && now.ModTime().Equal((*seen).ModTime()) && now.Size() == (*seen).Size()
}

// read also returns what unchanged compares, which is nil if there is no file.
func (f *registryFile) read() (*registry, fs.FileInfo, error) {
	r := new(registry)
	info, err := os.Stat(f.path)
	if err == nil {
		var data []byte
		if data, err = os.ReadFile(f.path); err == nil {
			err = jsonx.Unmarshal(data, r)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, f.failure(err)
	}
	ensure(&r.Tokens)
	ensure(&r.Nodes)
	ensure(&r.IssuedAt)
	ensure(&r.Invites)
	ensure(&r.Rejected)
	return r, info, nil
}

func ensure[V any](m *map[string]V) {
	if *m == nil {
		*m = map[string]V{}
	}
}

// failure keeps the cause, which has paths in it, out of what callers are sent.
func (f *registryFile) failure(cause error) error {
	return errors.Join(codexsup.ErrUnavailable.Errorf(
		"%s in the state folder cannot be used; mend it, or remove it and pair again", filepath.Base(f.path)).Lasting(), cause)
}

// refresh reads the file again if it has changed.
func (g *Gateway) refresh() error {
	if g.file.unchanged() {
		return nil
	}
	g.file.mu.Lock()
	defer g.file.mu.Unlock()
	r, info, err := g.file.read()
	if err == nil {
		g.adopt(r, info)
	}
	return err
}

// update changes the file, and then the Gateway to match.
func (g *Gateway) update(edit func(*registry) error) error {
	f := &g.file
	f.mu.Lock()
	defer f.mu.Unlock()
	lock := flock.New(f.path + ".lock")
	if err := errors.Join(os.MkdirAll(filepath.Dir(f.path), 0o700), lock.Lock()); err != nil {
		return f.failure(err)
	}
	defer lock.Close()
	r, _, err := f.read()
	if err != nil {
		return err
	}
	if err := edit(r); err != nil {
		return err
	}
	data, err := jsonx.Indent(r)
	if err == nil {
		err = privatefile.Write(f.path, data)
	}
	if err != nil {
		return f.failure(err)
	}
	info, _ := os.Stat(f.path) // without it, the next refresh reads the file
	g.adopt(r, info)
	return nil
}

func (g *Gateway) adopt(r *registry, info fs.FileInfo) {
	g.change(func() {
		g.registry = r
		g.reconcileTokens()
	})
	g.file.seen.Store(&info)
}
