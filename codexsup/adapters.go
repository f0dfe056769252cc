package codexsup

import (
	"context"
)

// Reconfigured returns a channel that is closed once the settings now in force
// have been replaced.
func (s *Supervisor) Reconfigured() <-chan struct{} { return s.homes.Current().Replaced }

// ExecResume runs one turn of `codex exec resume` on a local catalog thread
// itself, in that thread's folder and as the user's Codex configuration has it,
// and returns the last message. It is how a paired node serves the spec's
// resume command, and needs [ScopeAdmin].
//
// Ending ctx ends Codex and its children. After any error but [ErrTurnFailed]
// and [ErrUncertain], the prompt did not run.
func (s *Supervisor) ExecResume(ctx context.Context, ref Ref, prompt string) (string, error) {
	return s.driver().ExecResume(ctx, ref, prompt)
}

// Listed reads a local thread afresh, and returns nil if it belongs in the
// catalog: it is interactive, not archived, and not made for a Chat. A node
// shows its Gateway no other.
func (s *Supervisor) Listed(ctx context.Context, ref Ref) error {
	return s.targets().Listed(ctx, ref)
}

// ReadNode runs one of the three commands that read a node's catalog, for a
// client that speaks them itself. It has the gates of [Supervisor.List], and the
// reply keeps only what package nodecmd names. The call's Progress and Input
// are not used.
//
// Any other command is [ErrForbidden]: it would get round a Chat's gates, or
// its reply has paths in it.
func (s *Supervisor) ReadNode(ctx context.Context, call Invocation) (JSON, error) {
	if _, err := s.targets().OpenCatalog(""); err != nil {
		return nil, err
	}
	return s.nodes.ReadNode(ctx, call)
}
