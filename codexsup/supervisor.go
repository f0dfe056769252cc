package codexsup

import (
	"context"
	"errors"
)

// Supervisor is the front of the catalog, the Chats and the archiver. It is
// safe for concurrent use, and several processes may share one state folder.
type Supervisor struct {
	*parts
	caller Caller
}

var _ Service = (*Supervisor)(nil)

// Open returns a Supervisor whose caller is the owner. It never waits for
// Codex, and unless it is [Options.Resident] starts none until a call needs one.
func Open(ctx context.Context, opts Options) (*Supervisor, error) {
	if err := opts.fillDefaults(); err != nil {
		return nil, err
	}
	p, err := openParts(ctx, opts)
	if err != nil {
		return nil, err
	}
	s := &Supervisor{p, Caller{Scopes: []Scope{ScopeAdmin}}}
	if err := s.Configure(opts.Settings); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if opts.Resident {
		p.life.Spawn(s.chats().KeepRetention)
	}
	return s, nil
}

// As returns a view that has only the caller's rights. An adapter serves
// others through such views, and never lets them Configure or Close.
func (s *Supervisor) As(caller Caller) *Supervisor { return &Supervisor{s.parts, caller} }

// Caller returns whom this view serves.
func (s *Supervisor) Caller() Caller { return s.caller }

// Close interrupts the running turns, records how they ended and stops Codex.
// It takes bounded time and leaves no goroutine or child.
func (s *Supervisor) Close() error { return s.close() }
