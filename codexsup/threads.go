package codexsup

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/internal/browse"
)

// List gives one page of each host's catalog, as each host settles;
// [CompareHosts] puts them in order. A host's failure is that host's Error.
// The sequence's own error is about the call, and ends it.
//
// It is passive: it loads no thread and answers no request. The threads that
// were made for Chats are left out. Without [Options.Resident], a search may
// give a short page with a cursor to go on from.
func (s *Supervisor) List(ctx context.Context, q Query) iter.Seq2[Host, error] {
	return s.browser().List(ctx, q)
}

// Transcript returns a page of a thread, newest turn first. It loads nothing,
// so it works on a thread that another process has open, and on one that is
// not in the catalog. An archived thread is [ErrIneligible].
//
// A page that would pass 20 MiB has fewer turns, and its cursor skips none.
// One turn of that size is [ErrTooLarge], and that error's NextCursor leads
// past the turn.
func (s *Supervisor) Transcript(ctx context.Context, ref Ref, page Page) (Transcript, error) {
	return s.browser().Transcript(ctx, ref, page)
}

// Archive moves a local thread, and the threads that it spawned, out of the
// catalog. Codex's `thread/unarchive` brings them back.
//
// It reads Codex afresh, and refuses if the thread or a descendant is running,
// held by another process or bound to a Chat, or if a branch of the thread has
// not run its first turn.
func (s *Supervisor) Archive(ctx context.Context, ref Ref, opts ArchiveOptions) (Archived, error) {
	return s.driver().Archive(ctx, ref, opts)
}

// Diagnose looks for what is wrong, and changes no thread. With no thread in
// ref it checks Codex, each of the agent's homes and the store. With one, it
// says why that thread is missing or unreadable, and what to do.
//
// A fault is a [Finding] and no error, a missing Codex included. Findings name
// paths, so the caller needs [ScopeAdmin].
func (s *Supervisor) Diagnose(ctx context.Context, ref Ref) (Diagnosis, error) {
	return s.doctor().Diagnose(ctx, ref)
}

// All gives every page of every host that q selects, so one host can come many
// times. A host's pages come in order, and its last has an Error or no
// NextCursor. With no Limit the pages are of whatever size is quickest.
func All(ctx context.Context, service Service, q Query) iter.Seq2[Host, error] {
	return browse.All(ctx, service.List, q)
}
