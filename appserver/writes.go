package appserver

import (
	"cmp"
	"context"
	"errors"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Injected is a message that the model sees and the thread's turns do not show.
type Injected struct {
	Role string // user, assistant or developer
	Text string
}

// TurnParams describes a turn. Codex keeps its settings for later turns.
type TurnParams struct {
	ThreadID    string   `json:"threadId"`
	Text        string   `json:"-"`
	Images      []string `json:"-"`                            // data URLs; Codex refuses remote ones
	ClientID    string   `json:"clientUserMessageId,omitzero"` // comes back as the user item's ClientID
	Cwd         string   `json:"cwd,omitzero"`
	Model       string   `json:"model,omitzero"`
	Effort      string   `json:"effort,omitzero"`            // of reasoning, such as low or high
	Mode        Mode     `json:"collaborationMode,omitzero"` // its settings count where Model and Effort are empty
	ServiceTier *string  `json:"-"`                          // nil keeps the thread's tier, and "" clears it
	Policy      Policy   `json:"-"`
}

type textPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// inputPart is a piece of a user's message.
type inputPart struct {
	Type string  `json:"type"`
	Text *string `json:"text,omitzero"`
	URL  string  `json:"url,omitzero"`
}

// inputOf puts the images first, as Codex's own clients do.
func inputOf(text string, images []string) []inputPart {
	var parts []inputPart
	for _, url := range images {
		parts = append(parts, inputPart{Type: "image", URL: url})
	}
	if text != "" || len(images) == 0 {
		parts = append(parts, inputPart{Type: "text", Text: &text})
	}
	return parts
}

// InjectItems adds messages to a loaded thread's history without running a turn.
func (c *Conn) InjectItems(ctx context.Context, fence Fence, threadID string, items []Injected) error {
	type message struct {
		Type    string     `json:"type"`
		Role    string     `json:"role"`
		Content []textPart `json:"content"`
	}
	messages := make([]message, len(items))
	for i, item := range items {
		part := textPart{"input_text", item.Text}
		if item.Role == "assistant" {
			part.Type = "output_text"
		}
		messages[i] = message{"message", item.Role, []textPart{part}}
	}
	return c.Write(ctx, fence, "thread/inject_items", struct {
		ThreadID string    `json:"threadId"`
		Items    []message `json:"items"`
	}{threadID, messages}, nil)
}

// StartTurn begins a turn on a loaded thread; subscribe first to see all of
// it. If a turn is running, Codex steers that one and returns it.
func (c *Conn) StartTurn(ctx context.Context, fence Fence, p TurnParams) (Turn, error) {
	if settings := &p.Mode.Settings; p.Mode.Name != "" {
		settings.Model, settings.Effort = cmp.Or(p.Model, settings.Model), cmp.Or(p.Effort, settings.Effort)
	}
	params := struct {
		TurnParams
		Policy
		Input        []inputPart `json:"input"`
		Tier         **string    `json:"serviceTier,omitzero"`
		Profile      string      `json:"permissions,omitzero"`
		Environments []struct{}  `json:"environments,omitzero"`
	}{TurnParams: p, Policy: p.Policy, Input: inputOf(p.Text, p.Images)}
	if p.Policy.Sealed {
		params.Environments = []struct{}{}
	}
	if p.Policy.Sandbox.Profile != "" {
		params.Profile, params.Sandbox = p.Policy.Sandbox.Profile, SandboxPolicy{}
	}
	if p.ServiceTier != nil {
		params.Tier = new(*string)
		if *p.ServiceTier != "" {
			*params.Tier = p.ServiceTier
		}
	}
	var turn Turn
	err := c.write(ctx, fence, "turn/start", params, turnInto(&turn))
	return turn, err
}

func turnInto(turn *Turn) decoder {
	return func(s *jsonx.Scanner) error {
		for name := range s.Members() {
			if string(name) == "turn" {
				*turn = scanTurn(s)
			}
		}
		if turn.ID == "" {
			return errors.New("it names no turn")
		}
		return nil
	}
}

// SteerTurn adds a user message to the running turn. The images are data URLs.
func (c *Conn) SteerTurn(ctx context.Context, fence Fence, threadID, turnID, text, clientID string, images ...string) error {
	return c.Write(ctx, fence, "turn/steer", struct {
		ThreadID string      `json:"threadId"`
		TurnID   string      `json:"expectedTurnId"`
		Input    []inputPart `json:"input"`
		ClientID string      `json:"clientUserMessageId,omitzero"`
	}{threadID, turnID, inputOf(text, images), clientID}, nil)
}

// InterruptTurn stops the running turn. Codex refuses until it has sent [EventTurnStarted].
func (c *Conn) InterruptTurn(ctx context.Context, fence Fence, threadID, turnID string) error {
	return c.Write(ctx, fence, "turn/interrupt", struct {
		ThreadID string `json:"threadId"`
		TurnID   string `json:"turnId"`
	}{threadID, turnID}, nil)
}

// ArchiveThread archives a thread and its descendants. It ends any turn that they run on this App Server.
func (c *Conn) ArchiveThread(ctx context.Context, fence Fence, threadID string) error {
	return c.Write(ctx, fence, "thread/archive", threadRef{threadID}, nil)
}

// UnarchiveThread restores an archived thread.
func (c *Conn) UnarchiveThread(ctx context.Context, fence Fence, threadID string) (Thread, error) {
	var thread Thread
	err := c.write(ctx, fence, "thread/unarchive", threadRef{threadID}, threadInto(&thread))
	return thread, err
}

// DeleteThread removes a thread and its descendants for good. Codex refuses
// while another process holds one of them, or a fork still reads its history.
func (c *Conn) DeleteThread(ctx context.Context, fence Fence, threadID string) error {
	return c.Write(ctx, fence, "thread/delete", threadRef{threadID}, nil)
}

// RenameThread names a thread, loaded or not.
func (c *Conn) RenameThread(ctx context.Context, fence Fence, threadID, name string) error {
	return c.Write(ctx, fence, "thread/name/set", struct {
		ThreadID string `json:"threadId"`
		Name     string `json:"name"`
	}{threadID, name}, nil)
}

// CompactThread begins to compact a loaded thread's history, which runs as a turn.
func (c *Conn) CompactThread(ctx context.Context, fence Fence, threadID string) error {
	return c.Write(ctx, fence, "thread/compact/start", threadRef{threadID}, nil)
}
