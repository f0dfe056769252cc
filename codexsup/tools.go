package codexsup

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/internal/agenttools"
)

// RunTool runs one of the agent tools, which package tools describes and
// serves, and returns a JSON object. It needs [ScopeAdmin]. The result and the
// error's Message are bounded and redacted, and fit for a model to read.
func (s *Supervisor) RunTool(ctx context.Context, req ToolRequest) (JSON, error) {
	box := s.tools()
	box.Reader = s
	return box.RunTool(ctx, req)
}

// ThreadActions returns the values of the member "action" of [ToolThreads].
func ThreadActions() []string { return agenttools.ThreadActionNames() }
