package appserver

import (
	"context"
	"errors"
	"strings"
)

// ForkFile makes a thread from a legacy rollout anywhere on the App Server's
// machine, and leaves the file as it is. The file's policy and tools come
// along unless overridden, so it must be one that the caller trusts.
func (c *Conn) ForkFile(ctx context.Context, fence Fence, path string, o Overrides) (Loaded, error) {
	return c.load(ctx, fence, "thread/fork", struct {
		ForkParams
		Path         string `json:"path"`
		ExcludeTurns bool   `json:"excludeTurns"`
	}{ForkParams{Overrides: o}, path, true})
}

// LacksProvider reports whether Codex refused to load a thread because its
// configuration has no such model provider.
func LacksProvider(err error) bool {
	refusal, ok := errors.AsType[*RPCError](err)
	return ok && strings.Contains(refusal.Message, "Model provider `") && strings.Contains(refusal.Message, "` not found")
}
