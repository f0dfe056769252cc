package codexsup

import (
	"context"
	"errors"
	"slices"

	"github.com/codexsup/go-sdk/internal/syncx"
)

// Supervisor is the front of the catalog, the Chats and the archiver. It is
// safe for concurrent use, and several processes may share one state folder.
type Supervisor struct {
	*parts
	caller Caller
	// owns is true only for what Open returned.
	owns bool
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
	s := &Supervisor{parts: p, caller: Caller{Scopes: []Scope{ScopeAdmin}}, owns: true}
	if err := s.Configure(opts.Settings); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if opts.Fleet != nil {
		s.driver().AdoptAll()
	}
	if opts.Resident {
		p.life.Spawn(s.chats().KeepRetention)
	}
	return s, nil
}

// As returns a view that has only those of the caller's rights that s has too.
// An adapter serves others through such views.
func (s *Supervisor) As(caller Caller) *Supervisor {
	narrowed := Caller{Authority: syncx.Either(s.caller.Authority, caller.Authority)}
	for _, scope := range []Scope{ScopeRead, ScopeWrite, ScopeAdmin, ScopePairing} {
		named := slices.Contains(caller.Scopes, scope) || slices.Contains(s.caller.Scopes, scope)
		if named && (Caller{Scopes: caller.Scopes}).Can(scope) && s.caller.Can(scope) {
			narrowed.Scopes = append(narrowed.Scopes, scope)
		}
	}
	return &Supervisor{parts: s.parts, caller: narrowed}
}

// Caller returns whom this view serves.
func (s *Supervisor) Caller() Caller { return s.caller }

// Close interrupts the running turns, records how they ended and stops Codex.
// It takes bounded time and leaves no goroutine or child. A view cannot do it.
func (s *Supervisor) Close() error {
	if !s.owns {
		return ErrForbidden.Errorf("only the program that opened the Supervisor can close it")
	}
	return s.close()
}
