package appserver

import (
	"context"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// absentProvider keeps a resume from loading anything. Codex ignores an
// override for a thread that is running, and refuses this one for any other.
const absentProvider = "codexsup-joins-only-a-loaded-thread"

// RejoinThread subscribes to a thread that another client runs on this App
// Server, and is refused if the thread would have to be loaded. It returns the
// newest turn so far, with its unfinished items. By then each request that the
// thread waits for has reached this connection's subscriptions, perhaps twice.
func (c *Conn) RejoinThread(ctx context.Context, fence Fence, threadID string) (newest Turn, err error) {
	type page struct {
		Limit     int    `json:"limit"`
		ItemsView string `json:"itemsView"`
	}
	params := struct {
		threadRef
		Provider     string `json:"modelProvider"`
		ExcludeTurns bool   `json:"excludeTurns"`
		Page         page   `json:"initialTurnsPage,omitzero"`
	}{threadRef{threadID}, absentProvider, true, page{1, "full"}}
	err = c.write(ctx, fence, "thread/resume", params, func(s *jsonx.Scanner) error {
		for name := range s.Members() {
			if string(name) == "initialTurnsPage" && s.Peek() == '{' {
				return pageOf(new(string), new(string), func(s *jsonx.Scanner) { newest = scanTurn(s) })(s)
			}
		}
		return nil
	})
	if err != nil {
		return Turn{}, err
	}
	// Codex repeats the requests after its reply, and does not say when it has
	// done so. It has before it replies to the next resume.
	params.Page = page{}
	return newest, c.Write(ctx, fence, "thread/resume", params, nil)
}
