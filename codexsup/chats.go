package codexsup

import (
	"context"
	"iter"
)

// Continue returns the Chat for a catalog thread, and makes it the first time.
//
// For a local thread the Chat is a branch: it holds a bounded mirror of the
// visible messages, and its first turn starts a new native thread. The source
// is only ever read. For a thread on a paired node, which needs [ScopeAdmin],
// the Chat's turns run on that very thread.
func (s *Supervisor) Continue(ctx context.Context, ref Ref) (Chat, error) {
	return s.ContinueWith(ctx, ref, ContinueOptions{})
}

// ContinueWith is Continue with options. A pending branch takes in the turns that
// its source has gained, and one that has started says how far it is behind.
func (s *Supervisor) ContinueWith(ctx context.Context, ref Ref, opts ContinueOptions) (Chat, error) {
	return s.chats().Continue(ctx, ref, opts)
}

// Abandon removes a Chat that never had a thread of its own: a branch before
// its first turn, or a non-ready fork. The source can then be archived.
func (s *Supervisor) Abandon(ctx context.Context, key string) error {
	return s.chats().Abandon(ctx, key)
}

// Chats lists every Chat, the most recently used first.
func (s *Supervisor) Chats(ctx context.Context) ([]Chat, error) {
	return s.chats().Chats(ctx)
}

// History returns a Chat with its messages after the given one, or with all of
// them for "". It first takes in any turns that another Codex client added to
// the Chat's thread, and settles a message that a crash left in flight. If
// Codex cannot be asked, it returns what the store has.
func (s *Supervisor) History(ctx context.Context, key, afterID string) (History, error) {
	return s.chats().History(ctx, key, afterID)
}

// Fork makes a new Chat from a Chat's history before one of its user messages,
// and leaves the parent as it is.
//
// Before an imported message, the child is a pending branch of the source, cut
// there. Before a later one it is a native fork of the Chat's own thread, on
// that thread's model, and the source need not exist any more.
func (s *Supervisor) Fork(ctx context.Context, key, beforeMessageID string) (Chat, error) {
	return s.chats().Fork(ctx, key, beforeMessageID)
}

// NewChat makes an ordinary Chat. It runs on its agent's own Codex home, which
// needs a login of its own, unless [AppServer.HomeScope] is [UserHome].
func (s *Supervisor) NewChat(ctx context.Context, opts ChatOptions) (Chat, error) {
	return s.chats().NewChat(ctx, opts)
}

// Patch changes a Chat's title or folder, or the model of an ordinary Chat, or
// allows a change of model provider.
func (s *Supervisor) Patch(ctx context.Context, key string, patch ChatPatch) (Chat, error) {
	return s.chats().Patch(ctx, key, patch)
}

// Reset empties an ordinary Chat, whose next turn starts a new thread. The old
// thread stays in Codex. It needs [ScopeAdmin], and a locked Chat refuses.
func (s *Supervisor) Reset(ctx context.Context, key string) error {
	return s.chats().Reset(ctx, key)
}

// Delete removes an ordinary Chat and its messages, and erases the threads that
// were made for it in its agent's own home. Any other thread stays in Codex.
// It needs [ScopeAdmin], and a locked Chat refuses.
func (s *Supervisor) Delete(ctx context.Context, key string) error {
	return s.chats().Delete(ctx, key)
}

// Bind points an ordinary Chat at an existing thread, so that its turns run on
// that very thread. With no HostID the thread is on the Chat's own connection.
// It needs [ScopeAdmin], and a locked Chat refuses.
func (s *Supervisor) Bind(ctx context.Context, key string, ref Ref) (Chat, error) {
	return s.chats().Bind(ctx, key, ref)
}

// Release frees a Chat's thread, so that Codex itself can resume it at once.
// The Chat stays bound, and takes in the turns that are added there. An idle
// Chat does this by itself after [Options.IdleRelease].
//
// Threads that it spawned are freed with it. Release interrupts one that is still
// working, where an idle Chat waits for it.
func (s *Supervisor) Release(ctx context.Context, key string) (Handoff, error) {
	return s.chats().Release(ctx, key)
}

// Prune deletes the ordinary Chats that are past [Settings.Retention], and
// returns their keys. A resident Supervisor does this by itself every hour.
// Locked Chats are neither counted nor deleted, and a busy one waits its turn.
func (s *Supervisor) Prune(ctx context.Context) (deleted []string, err error) {
	return s.chats().Prune(ctx)
}

// Chat describes one Chat. It first looks at the Chat's thread and source, as
// History does, where [Supervisor.Chats] only reads the store.
func (s *Supervisor) Chat(ctx context.Context, key string) (Chat, error) {
	return s.chats().Chat(ctx, key)
}

// WatchChats names each Chat that any process changes or removes, and ends without
// an error when ctx does. Its first change names none: read the Chats after that.
// A slow reader holds up nobody, and hears of several changes as one.
func (s *Supervisor) WatchChats(ctx context.Context) iter.Seq2[ChatChange, error] {
	return s.chats().WatchChats(ctx)
}

// HistoryPage is History a page at a time, from either end.
func (s *Supervisor) HistoryPage(ctx context.Context, key string, q HistoryQuery) (History, error) {
	return s.chats().HistoryPage(ctx, key, q)
}

// Image returns one of the images that a Chat's messages name, with its Data.
func (s *Supervisor) Image(ctx context.Context, key, id string) (Image, error) {
	return s.chats().Image(ctx, key, id)
}

// CloseChat removes any Chat that runs no turn, dead ones included. Its thread
// goes back to Codex and the catalog for good, with all of its turns. An ordinary
// Chat, or one on a node, needs [ScopeAdmin].
func (s *Supervisor) CloseChat(ctx context.Context, key string) (Handoff, error) {
	return s.chats().Close(ctx, key)
}
