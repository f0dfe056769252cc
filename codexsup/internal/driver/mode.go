package driver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// inPlaceIdle is how long a user's own thread stays loaded after a turn: enough
// for a goal or a queue to begin the next, and too little to be in Codex's way.
const inPlaceIdle = 500 * time.Millisecond

// keepThreadsOwn leaves a thread the instructions and tools that it has.
func (p *plan) keepThreadsOwn() {
	p.instructions, p.tools = nil, nil
	if p.config[serviceTier] == nil {
		// Codex would restore the thread's last tier, and `/codex fast off` would do nothing.
		p.config[serviceTier] = jsonx.AppendText(nil, cmp.Or(p.user.ServiceTier, "default"))
	}
}

// withEffort names a reasoning effort for a fork, which would take the configured one.
func withEffort(o appserver.Overrides, effort string) appserver.Overrides {
	if effort != "" {
		config := map[string]jsonx.Raw{}
		maps.Copy(config, o.Config)
		config["model_reasoning_effort"], o.Config = jsonx.AppendText(nil, effort), config
	}
	return o
}

// WarnOfTurns says what Codex will begin by itself once the Chat's thread is
// loaded. It is empty if that is nothing.
func (s *Driver) WarnOfTurns(ctx context.Context, chat store.Chat) string {
	h, err := s.Homes.Current().Home(chat.Route)
	if err != nil {
		return "" // The Chat's own state tells of that, and it loads nothing.
	}
	lease, err := h.Read(ctx)
	if err != nil {
		return unknownTurns
	}
	defer lease.Release()
	return pendingTurns(ctx, lease.Conn, chat.Thread)
}

const unknownTurns = "Codex did not say whether the thread has a goal or queued messages. If it has, your first message sets them off."

func pendingTurns(ctx context.Context, conn *appserver.Conn, thread string) string {
	goal, errGoal := conn.ReadGoal(ctx, thread)
	queue, errQueue := conn.ListQueue(ctx, thread)
	var pending []string
	if goal.Status == appserver.GoalActive {
		pending = append(pending, "an active goal")
	}
	if len(queue) == 1 {
		pending = append(pending, "a queued message")
	} else if len(queue) > 1 {
		pending = append(pending, fmt.Sprint(len(queue), " queued messages"))
	}
	switch {
	case len(pending) > 0:
		return "The thread has " + strings.Join(pending, " and ") + ", for which Codex begins turns by itself once a message loads it. " +
			"Stopping the Chat pauses a goal, and a full continuation takes over neither goal nor queue."
	case errGoal != nil || errQueue != nil:
		return unknownTurns
	}
	return ""
}
