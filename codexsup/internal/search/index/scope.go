package index

import "github.com/codexsup/go-sdk/internal/said"

// Scope says which threads may show their text, beside those of the catalog.
type Scope struct {
	// Hidden has the threads that are left out, unless a Chat runs on them.
	Hidden map[string]bool
	// Chats has the title, perhaps empty, of each thread that a Chat runs on.
	Chats map[string]string
}

// shows takes a thread's current file, or nil. With exec, it admits the threads of `codex exec`.
func (s Scope) shows(thread *file, exec bool) bool {
	if thread == nil || thread.archived() {
		return false
	}
	_, chat := s.Chats[thread.thread]
	return chat || !s.Hidden[thread.thread] && (thread.Source == said.ByPerson || thread.Source == said.ByExec && exec)
}
