package codexsup

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
)

const (
	// ChangeStatus is a step of a thread or Chat, which [Query.Status] asks for.
	ChangeStatus = api.ChangeStatus
	// EventReverted tells a follower to read the transcript again.
	EventReverted = api.EventReverted
)

// Watch gives the changes of the rows that q selects, by its Agent, Search,
// Cwd and HostIDs, and ends without an error when ctx does. A row that comes to
// match, or stops matching, is added or removed. With [Query.Status] it also
// tells as threads and Chats begin to wait or work, finish or fail.
//
// List after [ChangeReady], and again after a [ChangeResync]. A change may
// repeat what such a list showed. A slow reader holds up nobody.
func (s *Supervisor) Watch(ctx context.Context, q Query) iter.Seq2[Change, error] {
	return s.browser().Watch(ctx, q, s.WatchStatus)
}

// Follow shows a thread as another process runs it, from the start of its
// newest turn on. It only reads, so there are no deltas and no requests: each
// turn is an [EventStarted], an [EventItem] for each item, and an [EventDone].
// A turn whose process died is done as [Interrupted], and turns that are taken
// back give an [EventReverted].
//
// It ends without an error when ctx does, or when the thread is archived.
func (s *Supervisor) Follow(ctx context.Context, ref Ref) iter.Seq2[Event, error] {
	return s.browser().Follow(ctx, ref)
}
