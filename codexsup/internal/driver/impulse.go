package driver

import (
	"context"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

// dequeueWindow is how soon a turn follows the notice that Codex has taken its
// message from the queue. A later one is not the queue's.
const dequeueWindow = 5 * time.Second

// impulse follows what has Codex begin turns on a thread by itself: its goal and
// its queue. Codex does not say who has begun a turn, so on a shared App Server
// any other turn is taken for another client's.
type impulse struct {
	goal bool
	// queued means that a message waits for the running turn to complete.
	queued bool
	// dequeued is when the queue last changed or came due, unless a turn has begun or ended since.
	dequeued time.Time
	// began has the turns that either of them has set off.
	began map[string]bool
}

func (i *impulse) hear(ctx context.Context, conn *appserver.Conn, e appserver.Event) {
	switch e.Method {
	case appserver.EventGoalUpdated, appserver.EventGoalCleared:
		goal, _ := e.Goal() // One that cannot be read is not active.
		i.goal = goal.Status == appserver.GoalActive
	case appserver.EventQueueChanged:
		// The notice that a message has left the queue can come after its turn has begun.
		waiting, _ := conn.ListQueue(context.WithoutCancel(ctx), e.ThreadID) // One that cannot be read is empty.
		i.queued, i.dequeued = len(waiting) > 0, time.Now()
	case appserver.EventTurnStarted:
		if i.goal || time.Since(i.dequeued) < dequeueWindow {
			if i.began == nil {
				i.began = map[string]bool{}
			}
			i.began[e.TurnID] = true
		}
		i.dequeued = time.Time{}
	case appserver.EventTurnCompleted:
		// After an interrupt, the queue waits to be started.
		if i.dequeued = (time.Time{}); i.queued && e.Turn != nil && e.Turn.Status != appserver.TurnInterrupted {
			i.dequeued = time.Now()
		}
	}
}
