package appserver

import "context"

// BackgroundTerminal is a command that still runs. Interrupting its turn does not end it.
type BackgroundTerminal struct {
	ItemID    string `json:"itemId"`
	ProcessID string `json:"processId"` // Codex's own name for it, not the system's
	Command   string `json:"command"`
}

// ListBackgroundTerminals returns the running commands of a loaded thread.
func (c *Conn) ListBackgroundTerminals(ctx context.Context, threadID string) ([]BackgroundTerminal, error) {
	return listAll[BackgroundTerminal](ctx, c, "thread/backgroundTerminals/list", listParams{ThreadID: threadID})
}

// TerminateBackgroundTerminal ends a command. One that has ended already is no error.
func (c *Conn) TerminateBackgroundTerminal(ctx context.Context, fence Fence, threadID, processID string) error {
	return c.Write(ctx, fence, "thread/backgroundTerminals/terminate", struct {
		ThreadID  string `json:"threadId"`
		ProcessID string `json:"processId"`
	}{threadID, processID}, nil)
}
