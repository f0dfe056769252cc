package appserver

import (
	"strconv"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// The sandbox modes of [Overrides].
const (
	SandboxReadOnly       = "read-only"
	SandboxWorkspaceWrite = "workspace-write"
	SandboxFullAccess     = "danger-full-access"
)

// The approval policies that have a name.
const (
	ApprovalUntrusted = "untrusted"
	ApprovalOnRequest = "on-request"
	ApprovalNever     = "never"
)

func approvalNamed(name string) jsonx.Raw { return jsonx.Raw(strconv.Quote(name)) }

// The types of a [SandboxPolicy].
const (
	PolicyReadOnly       = "readOnly"
	PolicyWorkspaceWrite = "workspaceWrite"
	PolicyFullAccess     = "dangerFullAccess"
	// PolicyProfile is a permission profile of the user's own. It goes to Codex
	// by name, since the other types cannot say all that it may forbid.
	PolicyProfile = "profile"
)

// Policy is what a turn may do. A zero member leaves the thread's own in place.
type Policy struct {
	Approval jsonx.Raw     `json:"approvalPolicy,omitzero"` // "untrusted", "on-request", "never" or an object
	Reviewer string        `json:"approvalsReviewer,omitzero"`
	Sandbox  SandboxPolicy `json:"sandboxPolicy,omitzero"`
	// Sealed takes the shell, patches and files away from the turn and from the thread's later ones.
	Sealed bool `json:"-"`
}

// ApprovalName is the name of the approval policy, or granular for one that is an object.
func (p Policy) ApprovalName() (name string) {
	if len(p.Approval) > 0 && jsonx.Unmarshal(p.Approval, &name) != nil {
		return "granular"
	}
	return name
}

// SandboxPolicy is a whole sandbox, with its limits.
type SandboxPolicy struct {
	Type                string   `json:"type"`
	Profile             string   `json:"profile,omitzero"`        // if set, Codex is given this name alone
	WritableRoots       []string `json:"writableRoots,omitempty"` // besides the working folder
	NetworkAccess       bool     `json:"networkAccess,omitzero"`
	ExcludeTmpdirEnvVar bool     `json:"excludeTmpdirEnvVar,omitzero"`
	ExcludeSlashTmp     bool     `json:"excludeSlashTmp,omitzero"`
}

// Mode is the policy's sandbox mode, and read-only for a type that has none.
func (p SandboxPolicy) Mode() string {
	switch p.Type {
	case PolicyWorkspaceWrite:
		return SandboxWorkspaceWrite
	case PolicyFullAccess:
		return SandboxFullAccess
	}
	return SandboxReadOnly
}

// scanSandbox also reads an external sandbox, whose network access is a word.
func scanSandbox(s *jsonx.Scanner) (p SandboxPolicy) {
	for name := range s.Members() {
		switch string(name) {
		case "type":
			p.Type = s.Text()
		case "writableRoots":
			for range s.Elements() {
				p.WritableRoots = append(p.WritableRoots, s.Text())
			}
		case "networkAccess":
			access := string(s.Raw())
			p.NetworkAccess = access == "true" || access == `"enabled"`
		case "excludeTmpdirEnvVar":
			p.ExcludeTmpdirEnvVar = s.Bool()
		case "excludeSlashTmp":
			p.ExcludeSlashTmp = s.Bool()
		}
	}
	return p
}
