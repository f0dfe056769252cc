package gateway

import (
	"path/filepath"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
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
	// Owners maps each Gateway on a shared store to the hash of its generated token.
	Owners map[string]string `json:"owners,omitempty"`
}

type pairedNode struct {
	profile
	// TokenHash is of the node's device token.
	TokenHash string   `json:"tokenHash,omitzero"`
	Approved  []string `json:"approvedCommands"`
	// Declined are the commands that it may not ask for again.
	Declined []string `json:"declinedCommands,omitempty"`
}

// keeper holds the encoded registry, which is nil until it is first written.
type keeper interface {
	// unchanged is true if read would give what it gave before adopted was last called.
	unchanged() bool
	read() (data []byte, adopted func(), err error)
	update(edit func([]byte) ([]byte, error)) error
	failure(cause error) error
}

func newKeeper(opts Options) keeper {
	file := &registryFile{path: filepath.Join(opts.StateDir, "pairings.json")}
	if opts.Store == nil {
		return file
	}
	return sharedNote{opts.Store, "pairings", func() ([]byte, error) {
		data, _, err := file.read()
		return data, err
	}}
}

func (g *Gateway) decodeRegistry(data []byte) (*registry, error) {
	r := new(registry)
	if data != nil {
		if err := jsonx.Unmarshal(data, r); err != nil {
			return nil, g.keeper.failure(err)
		}
	}
	ensure(&r.Tokens)
	ensure(&r.Nodes)
	ensure(&r.IssuedAt)
	ensure(&r.Invites)
	ensure(&r.Rejected)
	ensure(&r.Owners)
	return r, nil
}

func ensure[V any](m *map[string]V) {
	if *m == nil {
		*m = map[string]V{}
	}
}

// refresh reads the registry again if it has changed.
func (g *Gateway) refresh() error {
	if g.keeper.unchanged() {
		return nil
	}
	g.adopting.Lock()
	defer g.adopting.Unlock()
	data, adopted, err := g.keeper.read()
	if err != nil {
		return err
	}
	r, err := g.decodeRegistry(data)
	if err == nil {
		g.adopt(r)
		adopted()
	}
	return err
}

// update changes the registry, and then the Gateway to match.
func (g *Gateway) update(edit func(*registry) error) error {
	g.adopting.Lock()
	defer g.adopting.Unlock()
	var r *registry
	err := g.keeper.update(func(data []byte) (_ []byte, err error) {
		if r, err = g.decodeRegistry(data); err != nil {
			return nil, err
		}
		if err := edit(r); err != nil {
			return nil, err
		}
		return jsonx.Indent(r)
	})
	if err == nil {
		g.adopt(r)
	}
	return err
}

func (g *Gateway) adopt(r *registry) {
	g.change(func() {
		g.registry = r
		g.reconcileTokens()
	})
}
