package codexsup

import (
	"context"
	"iter"
)

// Service is what an operator can ask for. A [Supervisor] does it in this
// process, and the Gateway's client asks another; the Supervisor's methods
// carry the documentation.
//
// It will gain methods, so a host's own implementation must embed a Service.
type Service interface {
	Searcher
	Overseer
	Carrier

	List(ctx context.Context, q Query) iter.Seq2[Host, error]
	Watch(ctx context.Context, q Query) iter.Seq2[Change, error]
	Transcript(ctx context.Context, ref Ref, page Page) (Transcript, error)
	Follow(ctx context.Context, ref Ref) iter.Seq2[Event, error]
	Continue(ctx context.Context, ref Ref) (Chat, error)
	ContinueWith(ctx context.Context, ref Ref, opts ContinueOptions) (Chat, error)
	Archive(ctx context.Context, ref Ref, opts ArchiveOptions) (Archived, error)
	Diagnose(ctx context.Context, ref Ref) (Diagnosis, error)

	Chats(ctx context.Context) ([]Chat, error)
	Chat(ctx context.Context, key string) (Chat, error)
	WatchChats(ctx context.Context) iter.Seq2[ChatChange, error]
	History(ctx context.Context, key, afterID string) (History, error)
	HistoryPage(ctx context.Context, key string, q HistoryQuery) (History, error)
	Image(ctx context.Context, key, id string) (Image, error)
	Send(ctx context.Context, key string, in Input) (Turn, error)
	Ask(ctx context.Context, key string, in Input) (Turn, error)
	Attach(ctx context.Context, key, turnID string) (Turn, error)
	Stop(ctx context.Context, key string) (stopped bool, err error)
	Fork(ctx context.Context, key, beforeMessageID string) (Chat, error)
	Release(ctx context.Context, key string) (Handoff, error)
	CloseChat(ctx context.Context, key string) (Handoff, error)
	Abandon(ctx context.Context, key string) error

	NewChat(ctx context.Context, opts ChatOptions) (Chat, error)
	Patch(ctx context.Context, key string, patch ChatPatch) (Chat, error)
	Reset(ctx context.Context, key string) error
	Delete(ctx context.Context, key string) error
}
