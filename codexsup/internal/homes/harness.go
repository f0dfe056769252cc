package homes

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// Harness is the front package's Harness, which documents it, with tools
// that need no Supervisor.
type Harness struct {
	Cwd, ApprovalPolicy, Sandbox string
	Config                       map[string]api.JSON
	Env                          map[string]string
	Tools                        []Tool
	Instructions                 string
	Prompt                       func(ctx context.Context, chat api.Chat, instructions string) (string, error)
	OnRequest                    func(ctx context.Context, chat api.Chat, request api.Request) (api.Answer, error)
	Sandboxed                    bool
}

// Tool is a function that the model may call, with the sender's rights.
type Tool struct {
	Name, Description string
	InputSchema       api.JSON
	Offered           func(api.Settings) bool
	Run               func(ctx context.Context, sender api.Caller, chatKey string, arguments api.JSON) (string, error)
}
