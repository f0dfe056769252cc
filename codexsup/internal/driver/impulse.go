package driver

import (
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
	// dequeued is when the queue last changed, unless a turn has begun or ended since.
	dequeued time.Time
	// began has the turns that either of them has set off.
	began map[string]bool
}

func (i *impulse) hear(e appserver.Event) {
	switch e.Method {
	case appserver.EventGoalUpdated, appserver.EventGoalCleared:
		goal, _ := e.Goal() // One that cannot be read is not active.
		i.goal = goal.Status == appserver.GoalActive
	case appserver.EventQueueChanged:
		i.dequeued = time.Now()
	case appserver.EventTurnStarted:
		if i.goal || time.Since(i.dequeued) < dequeueWindow {
			if i.began == nil {
				i.began = map[string]bool{}
			}
			i.began[e.TurnID] = true
		}
		fallthrough
	case appserver.EventTurnCompleted:
		i.dequeued = time.Time{}
	}
}
