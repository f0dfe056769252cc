package codexsup

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/internal/homes"
)

// Harness is what a host brings to an agent's turns. The zero value runs them
// as the user's own Codex configuration says, with no extra tools.
//
// A panic in one of its functions fails that call alone. One that ignores the
// end of its context is left behind after a second.
type Harness struct {
	// Cwd replaces the source's folder as the place where a new Chat works.
	Cwd string
	// ApprovalPolicy ("untrusted", "on-request", "never") and Sandbox
	// ("read-only", "workspace-write", "danger-full-access") replace what the
	// user's Codex configuration gives for the Chat's folder.
	ApprovalPolicy, Sandbox string
	// Config overrides keys of Codex's configuration for the Chat's thread.
	// A locked Chat ignores those that choose a model or provider.
	Config map[string]JSON
	// Env is added to the environment of the commands that Codex runs.
	Env map[string]string
	// Tools are declared when a Chat's thread is made, and fixed from then on.
	// A call to one that is no longer here reports that it did not start.
	Tools []Tool
	// Instructions replace the few default lines of developer instructions.
	Instructions string
	// Prompt may rewrite the instructions before each turn. What it returns is
	// used as it is, even if empty. A change reloads the thread.
	Prompt func(ctx context.Context, chat Chat, instructions string) (string, error)
	// OnRequest answers approvals, questions and elicitations. It runs on its
	// own goroutine, and ctx ends when the request is settled some other way.
	// An error declines, unless the sender is [Input.Interactive].
	OnRequest func(ctx context.Context, chat Chat, request Request) (Answer, error)
	// Sandboxed holds this agent's turns to workspace-write at most, and refuses
	// those on paired nodes, where that sandbox could not follow them.
	Sandboxed bool
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	// InputSchema is a JSON Schema. It is any object when nil.
	InputSchema JSON
	// Offered, if set, says under which settings the tool exists.
	Offered func(Settings) bool
	// Run returns the text that the model sees. ctx ends with the turn.
	Run func(ctx context.Context, call ToolCall) (string, error)
}

// ToolCall is one use of a [Tool].
type ToolCall struct {
	// Sender is the Supervisor with the rights of whoever sent the turn's message.
	Sender *Supervisor
	// ChatKey is empty when the call does not come from a Chat.
	ChatKey   string
	Arguments JSON
}

// servedBy has each tool's call come with a view of the sender's rights.
func (h Harness) servedBy(p *parts) homes.Harness {
	served := homes.Harness{
		Cwd: h.Cwd, ApprovalPolicy: h.ApprovalPolicy, Sandbox: h.Sandbox, Config: h.Config, Env: h.Env,
		Instructions: h.Instructions, Prompt: h.Prompt, OnRequest: h.OnRequest, Sandboxed: h.Sandboxed,
	}
	for _, tool := range h.Tools {
		served.Tools = append(served.Tools, homes.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema, Offered: tool.Offered,
			Run: func(ctx context.Context, sender Caller, chatKey string, arguments JSON) (string, error) {
				return tool.Run(ctx, ToolCall{Sender: &Supervisor{parts: p, caller: sender}, ChatKey: chatKey, Arguments: arguments})
			},
		})
	}
	return served
}
