package appserver

import (
	"context"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// NeedsLogin reports whether the configured provider wants a login that Codex lacks.
func (c *Conn) NeedsLogin(ctx context.Context) (bool, error) {
	var result struct {
		Account  *jsonx.Raw `json:"account"`
		Required bool       `json:"requiresOpenaiAuth"`
	}
	err := c.Call(ctx, "account/read", nil, &result)
	return result.Required && result.Account == nil, err
}

// LoginRefused reports whether a failed turn's message says that the provider
// refused the login.
func LoginRefused(message string) bool { return strings.Contains(message, "status 401") }

// retireIfSignedOut follows a turn whose login was refused. Codex reads a key
// only as it starts, so only another would use a new one.
func (c *Conn) retireIfSignedOut(e *Event) {
	_, own := c.stream.(*child)
	if !own || e.Method != EventTurnCompleted || e.Turn == nil || e.Turn.Error == nil {
		return
	}
	if failure := e.Turn.Error; string(failure.Info) == `"unauthorized"` || LoginRefused(failure.Message) {
		c.mu.Lock()
		c.retired = true
		c.mu.Unlock()
		go c.retire() // It may close the connection, which waits for our caller.
	}
}
