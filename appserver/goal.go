package appserver

import "context"

// The common statuses of a [Goal]. Only an active one starts turns.
const (
	GoalActive = "active"
	GoalPaused = "paused"
)

// Goal is an objective for which Codex starts one turn after another while its thread is loaded.
type Goal struct {
	Objective   string `json:"objective"`
	Status      string `json:"status"`
	TokenBudget int64  `json:"tokenBudget"` // 0 for none
	TokensUsed  int64  `json:"tokensUsed"`
}

type goalHolder struct {
	Goal Goal `json:"goal"`
}

// ReadGoal returns the goal of a stored thread, loaded or not, or the zero Goal.
func (c *Conn) ReadGoal(ctx context.Context, threadID string) (Goal, error) {
	var result goalHolder
	err := c.Call(ctx, "thread/goal/get", threadRef{threadID}, &result)
	return result.Goal, err
}

// PauseGoal keeps the thread's goal from starting more turns, and leaves a
// running one alone. Codex refuses if the thread has no goal.
func (c *Conn) PauseGoal(ctx context.Context, fence Fence, threadID string) error {
	return c.Write(ctx, fence, "thread/goal/set", struct {
		ThreadID string `json:"threadId"`
		Status   string `json:"status"`
	}{threadID, GoalPaused}, nil)
}

// Goal decodes an [EventGoalUpdated].
func (e Event) Goal() (Goal, error) {
	p, err := payload[goalHolder](e)
	return p.Goal, err
}
