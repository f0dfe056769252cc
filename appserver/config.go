package appserver

import (
	"cmp"
	"context"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Config is what the user's Codex configuration gives for one folder.
type Config struct {
	Model, ModelProvider string // empty where Codex's own default applies
	Policy
}

// ReadConfig returns the configuration for cwd, and changes nothing.
func (c *Conn) ReadConfig(ctx context.Context, cwd string) (Config, error) {
	var result struct {
		Config struct {
			Model          string    `json:"model"`
			ModelProvider  string    `json:"model_provider"`
			Approval       jsonx.Raw `json:"approval_policy"`
			Reviewer       string    `json:"approvals_reviewer"`
			SandboxMode    string    `json:"sandbox_mode"`
			WorkspaceWrite struct {
				WritableRoots       []string `json:"writable_roots"`
				NetworkAccess       bool     `json:"network_access"`
				ExcludeTmpdirEnvVar bool     `json:"exclude_tmpdir_env_var"`
				ExcludeSlashTmp     bool     `json:"exclude_slash_tmp"`
			} `json:"sandbox_workspace_write"`
		} `json:"config"`
	}
	params := struct {
		Cwd string `json:"cwd,omitzero"`
	}{cwd}
	if err := c.Call(ctx, "config/read", params, &result); err != nil {
		return Config{}, err
	}
	u := result.Config
	policy := Policy{Approval: u.Approval, Reviewer: cmp.Or(u.Reviewer, "user"), Sandbox: SandboxPolicy{Type: PolicyReadOnly}}
	if len(u.Approval) == 0 || string(u.Approval) == "null" {
		policy.Approval = jsonx.Raw(`"on-request"`)
	}
	switch w := u.WorkspaceWrite; u.SandboxMode {
	case SandboxWorkspaceWrite:
		policy.Sandbox = SandboxPolicy{PolicyWorkspaceWrite, w.WritableRoots, w.NetworkAccess, w.ExcludeTmpdirEnvVar, w.ExcludeSlashTmp}
	case SandboxFullAccess:
		policy.Sandbox.Type = PolicyFullAccess
	}
	return Config{u.Model, u.ModelProvider, policy}, nil
}
