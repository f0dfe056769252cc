package appserver

import (
	"context"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Overrides replace settings of a thread as it is loaded. Zero members are not sent.
type Overrides struct {
	Model         string    `json:"model,omitzero"`
	ModelProvider string    `json:"modelProvider,omitzero"`
	Cwd           string    `json:"cwd,omitzero"`
	Approval      jsonx.Raw `json:"approvalPolicy,omitzero"`
	Reviewer      string    `json:"approvalsReviewer,omitzero"`
	// Sandbox is a mode, and Profile a permission profile in its place. Starting
	// a thread with a writable one makes Codex mark Cwd as trusted in the user's
	// config.toml, which [Config.Starting] avoids.
	Sandbox               string               `json:"sandbox,omitzero"`
	Profile               string               `json:"permissions,omitzero"`
	DeveloperInstructions *string              `json:"developerInstructions,omitzero"`
	Config                map[string]jsonx.Raw `json:"config,omitempty"`
}

// StartParams describes a new thread.
type StartParams struct {
	Overrides
	ThreadSource string     `json:"threadSource,omitzero"`
	Ephemeral    bool       `json:"ephemeral,omitzero"`
	DynamicTools []ToolSpec `json:"dynamicTools,omitempty"`
}

// ForkParams describes a copy of a thread. Without overrides it takes the
// configured model, and may take the source's last policy.
type ForkParams struct {
	ThreadID     string `json:"threadId"`
	BeforeTurnID string `json:"beforeTurnId,omitzero"` // the first turn left out
	ThreadSource string `json:"threadSource,omitzero"`
	Ephemeral    bool   `json:"ephemeral,omitzero"`
	Overrides
}

// ResumeParams names a thread to load. Codex ignores the overrides while the thread has a subscriber.
type ResumeParams struct {
	ThreadID string `json:"threadId"`
	Overrides
}

// ToolSpec describes a dynamic tool, whose calls arrive as requests of kind [RequestToolCall].
type ToolSpec struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	InputSchema jsonx.Raw `json:"inputSchema"` // default: any object
}

// MarshalJSON encodes the tool as Codex takes it.
func (t ToolSpec) MarshalJSON() ([]byte, error) {
	if len(t.InputSchema) == 0 {
		t.InputSchema = jsonx.Raw(`{"type":"object"}`)
	}
	type plain ToolSpec
	return marshalWith([]byte(`,"type":"function"`), plain(t))
}

// Loaded is a thread that this connection is now subscribed to, with the settings in force.
type Loaded struct {
	Thread               Thread
	Model, ModelProvider string
	Mode                 Mode
	Policy
	// Profile is the permission profile that Sandbox stands for, if any.
	Profile string
}

// Mode is a way of working, with the model and reasoning effort that go with it.
type Mode struct {
	Name     string `json:"mode"`
	Settings struct {
		Model  string `json:"model"`
		Effort string `json:"reasoning_effort,omitzero"`
	} `json:"settings"`
}

// The names of a [Mode]. In Plan mode the model changes nothing, whatever it is
// asked. Codex 0.154.0 names no mode as it loads a thread, and uses the default.
const (
	ModeDefault = "default"
	ModePlan    = "plan"
)

// StartThread starts a thread. It has no rollout until its first injection or turn.
func (c *Conn) StartThread(ctx context.Context, fence Fence, p StartParams) (Loaded, error) {
	return c.load(ctx, fence, "thread/start", p)
}

// ForkThread copies a thread, even one that another process holds. The reply leaves out its turns.
func (c *Conn) ForkThread(ctx context.Context, fence Fence, p ForkParams) (Loaded, error) {
	return c.load(ctx, fence, "thread/fork", struct {
		ForkParams
		ExcludeTurns bool `json:"excludeTurns"`
	}{p, true})
}

// ResumeThread loads a thread and takes its writer lock. The reply leaves out its turns.
func (c *Conn) ResumeThread(ctx context.Context, fence Fence, p ResumeParams) (Loaded, error) {
	return c.load(ctx, fence, "thread/resume", struct {
		ResumeParams
		ExcludeTurns bool `json:"excludeTurns"`
	}{p, true})
}

func (c *Conn) load(ctx context.Context, fence Fence, method string, params any) (Loaded, error) {
	var l Loaded
	err := c.write(ctx, fence, method, params, func(s *jsonx.Scanner) error {
		result := s.Rest()
		for name := range s.Members() {
			switch string(name) {
			case "model":
				l.Model = s.Text()
			case "modelProvider":
				l.ModelProvider = s.Text()
			case "collaborationMode":
				_ = jsonx.Unmarshal(s.Raw(), &l.Mode) // a member of an unexpected shape reads as zero
			case "approvalPolicy":
				l.Approval = s.Raw().Clone()
			case "approvalsReviewer":
				l.Reviewer = s.Text()
			case "activePermissionProfile":
				var active struct {
					ID string `json:"id"`
				}
				_ = jsonx.Unmarshal(s.Raw(), &active) // likewise
				l.Profile = active.ID
			case "sandbox":
				l.Sandbox = scanSandbox(s)
			}
		}
		return threadInto(&l.Thread)(jsonx.Scan(result))
	})
	if err != nil {
		return Loaded{}, err
	}
	c.router.learn(l.Thread.ID, l.Thread.ParentThreadID)
	return l, nil
}

// Unsubscribe stops a thread's events, and returns unsubscribed, notSubscribed
// or notLoaded. Codex keeps the writer lock until [EventThreadClosed].
func (c *Conn) Unsubscribe(ctx context.Context, fence Fence, threadID string) (status string, err error) {
	var result struct {
		Status string `json:"status"`
	}
	err = c.Write(ctx, fence, "thread/unsubscribe", threadRef{threadID}, &result)
	return result.Status, err
}
