package appserver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Config is what the user's Codex configuration gives for one folder, within
// what the machine's requirements allow.
type Config struct {
	Model, ModelProvider, ServiceTier string // empty where Codex's own default applies
	DeveloperInstructions             string
	Policy

	cwd, trust string
	settings   settings
	rules      requirements
	mcpServers map[string]mcpServer
	// hasUntrustedLayer means that the folder has a .codex of its own, which Codex leaves out.
	hasUntrustedLayer bool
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
	Instructions   string    `json:"developer_instructions"`
	Approval       jsonx.Raw `json:"approval_policy"`
	Reviewer       string    `json:"approvals_reviewer"`
	Projects       projects  `json:"projects"`
	Profiles       profiles  `json:"permissions"`
	WorkspaceWrite struct {
		WritableRoots       []string `json:"writable_roots"`
		NetworkAccess       bool     `json:"network_access"`
		ExcludeTmpdirEnvVar bool     `json:"exclude_tmpdir_env_var"`
		ExcludeSlashTmp     bool     `json:"exclude_slash_tmp"`
	} `json:"sandbox_workspace_write"`
	Windows struct {
		Sandbox string `json:"sandbox"`
	} `json:"windows"`

	// modeWins means that a stronger layer names a mode than any names a profile.
	modeWins bool
}

// ReadConfig returns the whole policy that Codex would give a new thread in
// cwd. It works that out from the configuration, because starting a thread to
// find out can change the user's config.toml.
func (c *Conn) ReadConfig(ctx context.Context, cwd string) (Config, error) {
	config := Config{cwd: cwd}
	required := make(chan error)
	go func() { required <- c.readRequirements(ctx, cwd, &config.rules) }()
	var result struct {
		Config struct {
			settings
			MCPServers map[string]mcpServer `json:"mcp_servers"`
		} `json:"config"`
		Layers []struct {
			Config   sandboxChoice `json:"config"`
			Disabled string        `json:"disabledReason"`
		} `json:"layers"`
	}
	params := struct {
		Cwd           string `json:"cwd,omitzero"`
		IncludeLayers bool   `json:"includeLayers"`
	}{cwd, true}
	err := c.Call(ctx, "config/read", params, &result)
	if err = cmp.Or(err, <-required); err != nil {
		return Config{}, err
	}
	config.settings, config.mcpServers = result.Config.settings, result.Config.MCPServers
	// The strongest layer comes first.
	for _, layer := range slices.Backward(result.Layers) {
		if layer.Disabled != "" {
			config.hasUntrustedLayer = true
		} else if layer.Config != (sandboxChoice{}) {
			config.settings.modeWins = layer.Config.Profile == ""
		}
	}
	return config.resolved(), nil
}

// With returns the configuration of a thread that is loaded with these [Overrides.Config].
func (c Config) With(overrides map[string]jsonx.Raw) (Config, error) {
	if len(overrides) == 0 {
		return c, nil
	}
	s := &c.settings
	s.Projects, s.Profiles = maps.Clone(s.Projects), maps.Clone(s.Profiles)
	s.Approval, s.WorkspaceWrite.WritableRoots = s.Approval.Clone(), slices.Clone(s.WorkspaceWrite.WritableRoots)
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		value, err := overrides[key], error(nil)
		for _, name := range slices.Backward(strings.Split(key, ".")) {
			if err == nil {
				value, err = jsonx.Marshal(map[string]jsonx.Raw{name: value})
			}
		}
		if err = cmp.Or(err, jsonx.Unmarshal(value, s)); err != nil {
			return Config{}, fmt.Errorf("the override of %s does not fit Codex's configuration: %w", key, err)
		}
	}
	s.modeWins = overrides["default_permissions"] == nil && (s.modeWins || overrides["sandbox_mode"] != nil)
	return c.resolved(), nil
}

func (c Config) resolved() Config {
	s := c.settings
	c.Model, c.ModelProvider, c.ServiceTier, c.DeveloperInstructions = s.Model, s.ModelProvider, s.ServiceTier, s.Instructions
	c.trust = s.Projects.trustOf(c.cwd)
	c.Policy = Policy{Approval: c.approval(), Reviewer: c.reviewer(), Sandbox: c.sandbox()}
	if c.reviewed() && c.Sandbox.Type == PolicyFullAccess {
		c.Sandbox = SandboxPolicy{Type: PolicyWorkspaceWrite}
	}
	return c
}

func (c Config) approval() jsonx.Raw {
	approval := c.settings.Approval
	if len(approval) == 0 || approval.Kind() == 'n' {
		approval = approvalNamed(ApprovalOnRequest)
		if c.trust == "untrusted" {
			approval = approvalNamed(ApprovalUntrusted)
		}
	}
	if !c.rules.allowsApproval(approval) {
		return c.rules.Approvals[0]
	}
	return approval
}

// reviewed reports whether the machine requires a sandbox and automatic review for the configured model.
func (c Config) reviewed() bool { return slices.Contains(c.rules.AutoReview.Models, c.Model) }

func (c Config) reviewer() string {
	reviewer := cmp.Or(c.settings.Reviewer, "user")
	switch {
	case c.reviewed():
		return "auto_review"
	case !c.rules.allowsReviewer(reviewer):
		return c.rules.Reviewers[0]
	}
	return reviewer
}

func (c Config) sandbox() SandboxPolicy {
	s := c.settings
	if c.rules.Profiles != nil {
		// Where the machine lists the profiles, Codex takes no notice of a mode.
		if c.rules.allowsProfile(s.Profile) {
			return profileNamed(s.Profile)
		}
		return profileNamed(cmp.Or(c.rules.DefaultProfile, builtInProfiles[SandboxWorkspaceWrite]))
	}
	if s.Profile != "" && !s.modeWins {
		if c.rules.allowsProfile(s.Profile) {
			return profileNamed(s.Profile)
		}
		return SandboxPolicy{Type: PolicyReadOnly}
	}
	mode := s.Mode
	if mode == "" && c.trust != "" {
		mode = SandboxWorkspaceWrite
	}
	// Windows can confine writes only once its sandbox is set up.
	confined := runtime.GOOS != "windows" || s.Windows.Sandbox != ""
	if sandbox, allowed := c.sandboxIn(mode); allowed && (confined || mode != SandboxWorkspaceWrite) {
		return sandbox
	}
	return SandboxPolicy{Type: PolicyReadOnly}
}

// sandboxIn returns the user's sandbox of that mode, whether or not it is in force.
func (c Config) sandboxIn(mode string) (sandbox SandboxPolicy, allowed bool) {
	name := cmp.Or(builtInProfiles[mode], builtInProfiles[SandboxReadOnly])
	sandbox = profileNamed(name)
	if c.rules.Profiles == nil {
		sandbox.Profile = ""
		if w := c.settings.WorkspaceWrite; mode == SandboxWorkspaceWrite {
			sandbox.WritableRoots, sandbox.NetworkAccess = w.WritableRoots, w.NetworkAccess
			sandbox.ExcludeTmpdirEnvVar, sandbox.ExcludeSlashTmp = w.ExcludeTmpdirEnvVar, w.ExcludeSlashTmp
		}
	}
	return sandbox, c.rules.allowsProfile(name)
}
