package api

import (
	"context"
	"slices"
)

// Scope is a right that a caller holds. The names are OpenClaw's.
type Scope string

// The scopes.
const (
	// ScopeRead lists Chats and reads their history.
	ScopeRead Scope = "operator.read"
	// ScopeWrite adds the catalog, transcripts, local continuation, turns and archive.
	ScopeWrite Scope = "operator.write"
	// ScopeAdmin holds every scope. It alone continues a thread on a node,
	// deletes and resets Chats, and uses agent tools.
	ScopeAdmin Scope = "operator.admin"
	// ScopePairing approves and revokes nodes at a Gateway.
	ScopePairing Scope = "operator.pairing"
)

// Caller is someone whom the owner serves. The zero value has no rights.
type Caller struct {
	Scopes []Scope
	// Authority, if set, revokes the caller when it ends: from then on no call
	// is served and no native write begins for one that is under way.
	Authority context.Context
}

// Can reports whether the caller holds the scope, or one that implies it.
func (c Caller) Can(scope Scope) bool {
	if c.Authority != nil && c.Authority.Err() != nil {
		return false
	}
	return slices.ContainsFunc(c.Scopes, func(held Scope) bool {
		return held == scope || held == ScopeAdmin || held == ScopeWrite && scope == ScopeRead
	})
}

// Require is nil if the caller holds the scope, and [ErrForbidden] if not.
func (c Caller) Require(scope Scope) error {
	if !c.Can(scope) {
		return missingScope(scope)
	}
	return nil
}

// missingScope has the words that OpenClaw's clients look for.
func missingScope(scope Scope) *Error { return ErrForbidden.Errorf("missing scope: %s", scope) }
