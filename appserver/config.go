package appserver

import (
	"cmp"
	"context"
	"runtime"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Config is what the user's Codex configuration gives for one folder.
type Config struct {
	Model, ModelProvider, ServiceTier string // empty where Codex's own default applies
	Policy
	// workspace is the user's workspace-write sandbox, whether or not it is in force.
	workspace SandboxPolicy
}

// sandboxChoice holds the two rival ways to configure a sandbox.
type sandboxChoice struct {
	Mode    string `json:"sandbox_mode"`
	Profile string `json:"default_permissions"`
}

type settings struct {
	sandboxChoice
	Model          string    `json:"model"`
	ModelProvider  string    `json:"model_provider"`
	ServiceTier    string    `json:"service_tier"`
	Approval       jsonx.Raw `json:"approval_policy"`
	Reviewer       string    `json:"approvals_reviewer"`
	Projects       projects  `json:"projects"`
	WorkspaceWrite struct {
		WritableRoots       []string `json:"writable_roots"`
		NetworkAccess       bool     `json:"network_access"`
		ExcludeTmpdirEnvVar bool     `json:"exclude_tmpdir_env_var"`
		ExcludeSlashTmp     bool     `json:"exclude_slash_tmp"`
	} `json:"sandbox_workspace_write"`
	Windows struct {
		Sandbox string `json:"sandbox"`
	} `json:"windows"`
}

// ReadConfig returns the whole policy that Codex would give a new thread in
// cwd. It works that out from the configuration, because starting a thread to
// find out can change the user's config.toml.
func (c *Conn) ReadConfig(ctx context.Context, cwd string) (Config, error) {
	var result struct {
		Config settings `json:"config"`
		Layers []struct {
			Config   sandboxChoice `json:"config"`
			Disabled string        `json:"disabledReason"`
		} `json:"layers"`
	}
	params := struct {
		Cwd           string `json:"cwd,omitzero"`
		IncludeLayers bool   `json:"includeLayers"`
	}{cwd, true}
	if err := c.Call(ctx, "config/read", params, &result); err != nil {
		return Config{}, err
	}
	s := result.Config
	// The strongest layer comes first, and its way of choosing a sandbox hides the other way.
	for _, layer := range result.Layers {
		if layer.Disabled == "" && layer.Config != (sandboxChoice{}) {
			if layer.Config.Profile == "" {
				s.Profile = ""
			}
			break
		}
	}
	trust := s.Projects.trustOf(cwd)
	return Config{s.Model, s.ModelProvider, s.ServiceTier, Policy{s.approval(trust), cmp.Or(s.Reviewer, "user"), s.sandbox(trust)}, s.workspace()}, nil
}

func (s settings) approval(trust string) jsonx.Raw {
	switch {
	case len(s.Approval) > 0 && s.Approval.Kind() != 'n':
		return s.Approval
	case trust == "untrusted":
		return jsonx.Raw(`"untrusted"`)
	}
	return jsonx.Raw(`"on-request"`)
}

var builtInProfiles = map[string]string{
	":read-only":          PolicyReadOnly,
	":workspace":          PolicyWorkspaceWrite,
	":danger-full-access": PolicyFullAccess,
}

func (s settings) sandbox(trust string) SandboxPolicy {
	mode := s.Mode
	if mode == "" && trust != "" {
		mode = SandboxWorkspaceWrite
	}
	// Windows can confine writes only once its sandbox is set up.
	confined := runtime.GOOS != "windows" || s.Windows.Sandbox != ""
	switch {
	case builtInProfiles[s.Profile] != "":
		return SandboxPolicy{Type: builtInProfiles[s.Profile]}
	case s.Profile != "":
		return SandboxPolicy{Type: PolicyProfile, Profile: s.Profile}
	case mode == SandboxFullAccess:
		return SandboxPolicy{Type: PolicyFullAccess}
	case mode == SandboxWorkspaceWrite && confined:
		return s.workspace()
	}
	return SandboxPolicy{Type: PolicyReadOnly}
}

func (s settings) workspace() SandboxPolicy {
	w := s.WorkspaceWrite
	return SandboxPolicy{
		Type: PolicyWorkspaceWrite, WritableRoots: w.WritableRoots, NetworkAccess: w.NetworkAccess,
		ExcludeTmpdirEnvVar: w.ExcludeTmpdirEnvVar, ExcludeSlashTmp: w.ExcludeSlashTmp,
	}
}
