package appserver

import (
	"strconv"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Override returns the user's policy with another approval policy or sandbox
// mode. An empty one stays as the user has it.
func (c Config) Override(approval, sandbox string) Policy {
	policy := c.Policy
	if approval != "" {
		policy.Approval = jsonx.Raw(strconv.Quote(approval))
	}
	switch sandbox {
	case "", policy.Sandbox.Mode():
	case SandboxWorkspaceWrite:
		policy.Sandbox = SandboxPolicy{Type: PolicyWorkspaceWrite}
	case SandboxFullAccess:
		policy.Sandbox = SandboxPolicy{Type: PolicyFullAccess}
	default:
		policy.Sandbox = SandboxPolicy{Type: PolicyReadOnly}
	}
	return policy
}
