package appserver

import (
	"strconv"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Override returns the user's policy with another approval policy or sandbox
// mode. An empty one stays as the user has it, and so do the limits that the
// user has set for workspace-write.
func (c Config) Override(approval, sandbox string) Policy {
	policy := c.Policy
	if approval != "" {
		policy.Approval = jsonx.Raw(strconv.Quote(approval))
	}
	switch sandbox {
	case "":
	case SandboxWorkspaceWrite:
		policy.Sandbox = c.workspace
	case SandboxFullAccess:
		policy.Sandbox = SandboxPolicy{Type: PolicyFullAccess}
	default:
		policy.Sandbox = SandboxPolicy{Type: PolicyReadOnly}
	}
	return policy
}
