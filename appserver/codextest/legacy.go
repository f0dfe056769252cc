package codextest

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

type sessionMeta struct {
	ID         string    `json:"id"`
	Timestamp  string    `json:"timestamp"`
	Cwd        string    `json:"cwd"`
	Originator string    `json:"originator"`
	Version    string    `json:"cli_version"`
	Source     jsonx.Raw `json:"source"`
	Provider   string    `json:"model_provider"`
	Git        gitInfo   `json:"git,omitzero"`
}

type gitInfo struct {
	Branch string `json:"branch"`
}

type turnContext struct {
	TurnID   string    `json:"turn_id"`
	Cwd      string    `json:"cwd"`
	Approval string    `json:"approval_policy"`
	Sandbox  jsonx.Raw `json:"sandbox_policy"`
	Model    string    `json:"model"`
	Summary  string    `json:"summary"`
}

type eventMessage struct {
	Type        string   `json:"type"`
	TurnID      string   `json:"turn_id,omitzero"`
	Message     *string  `json:"message,omitzero"`
	Text        string   `json:"text,omitzero"`
	Images      []string `json:"images,omitzero"`
	LocalImages []string `json:"local_images,omitzero"`
	LastMessage string   `json:"last_agent_message,omitzero"`
	Reason      string   `json:"reason,omitzero"`
	StartedAt   int64    `json:"started_at,omitzero"`
	CompletedAt int64    `json:"completed_at,omitzero"`
}

// legacyRollout builds a rollout in the form that Codex wrote before it
// paginated history, the only form that needs no rows in its database.
type legacyRollout struct {
	thread *Thread
	stamp  string
	data   []byte
}

func writeRollout(t *Thread) error {
	r := legacyRollout{thread: t, stamp: t.Time.Format("2006-01-02T15:04:05.000Z")}
	r.add("session_meta", sessionMeta{t.ID, r.stamp, t.Cwd, "codex_cli_rs", OldestVersion, sourceOf(t), t.Provider, gitInfo{t.Branch}})
	for _, turn := range t.Turns {
		r.addTurn(turn)
	}
	if err := os.MkdirAll(filepath.Dir(t.Path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(t.Path, r.data, 0o600); err != nil {
		return err
	}
	// Codex takes a thread's last use from its file.
	return os.Chtimes(t.Path, time.Time{}, t.Time)
}

func sourceOf(t *Thread) jsonx.Raw {
	if t.Parent != "" {
		return jsonx.Raw(`{"subagent":{"thread_spawn":{"parent_thread_id":` + string(encode(t.Parent)) + `,"depth":1}}}`)
	}
	switch t.Source {
	case "cli", "vscode", "exec", "mcp":
		return encode(t.Source)
	default:
		return encode(map[string]string{"custom": t.Source})
	}
}

func (r *legacyRollout) add(kind string, payload any) {
	r.data = append(r.data, `{"timestamp":"`+r.stamp+`","type":"`+kind+`","payload":`...)
	r.data = append(r.data, encode(payload)...)
	r.data = append(r.data, "}\n"...)
}

func (r *legacyRollout) addEvent(e eventMessage) { r.add("event_msg", e) }

func (r *legacyRollout) addItem(i item) { r.add("response_item", i) }

func (r *legacyRollout) addTurn(turn Turn) {
	at := r.thread.Time.Unix()
	r.addEvent(eventMessage{Type: "task_started", TurnID: turn.ID, StartedAt: at})
	sandbox := encode(map[string]string{"type": cmp.Or(r.thread.Sandbox, appserver.SandboxFullAccess)})
	r.add("turn_context", turnContext{turn.ID, r.thread.Cwd, cmp.Or(r.thread.Approval, "on-request"), sandbox, r.thread.Model, "auto"})
	if turn.User != "" || len(turn.Images)+len(turn.LocalImages) > 0 {
		content := []part{{Type: "input_text", Text: turn.User}}
		for _, url := range turn.Images {
			content = append(content, part{Type: "input_image", ImageURL: url})
		}
		r.addItem(item{Type: "message", Role: "user", Content: content})
		r.addEvent(eventMessage{Type: "user_message", Message: &turn.User, Images: turn.Images, LocalImages: turn.LocalImages})
	}
	if turn.Reasoning != "" {
		r.addEvent(eventMessage{Type: "agent_reasoning", Text: turn.Reasoning})
		r.addItem(reasoningItem(turn.Reasoning))
	}
	if turn.ToolOutput != "" {
		call := callItem("call_"+turn.ID, "exec_command", encode(execArguments{Cmd: "make test"}))
		r.addItem(call)
		r.addItem(item{Type: "function_call_output", CallID: call.CallID, Output: encode(turn.ToolOutput)})
	}
	if turn.Assistant != "" {
		r.addEvent(eventMessage{Type: "agent_message", Message: &turn.Assistant})
		r.addItem(assistantItem(turn.Assistant))
	}
	switch turn.Status {
	case Completed:
		r.addEvent(eventMessage{Type: "task_complete", TurnID: turn.ID, LastMessage: turn.Assistant, CompletedAt: at})
	case Interrupted:
		r.addEvent(eventMessage{Type: "turn_aborted", TurnID: turn.ID, Reason: "interrupted", CompletedAt: at})
	case Unfinished:
	}
}
