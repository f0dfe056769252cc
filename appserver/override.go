package appserver

import (
	"maps"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Override returns the user's policy with another approval policy or sandbox
// mode. One that is empty, or that the machine's requirements forbid, stays as
// the user has it, and so do the user's limits for workspace-write.
func (c Config) Override(approval, sandbox string) Policy {
	policy := c.Policy
	if approval != "" {
		c.setApproval(&policy, approval)
	}
	if other, allowed := c.sandboxIn(sandbox); allowed && sandbox != "" {
		policy.Sandbox = other
	}
	return policy
}

func (c Config) setApproval(p *Policy, name string) {
	if approval := approvalNamed(name); c.rules.allowsApproval(approval) {
		p.Approval = approval
	}
}

// Limit is a policy that a thread has run under. A zero member is no limit.
type Limit struct {
	// Sandbox is a mode, and Profile the user's own permission profile that amounted to it.
	Sandbox, Profile string
	// Approval limits only if it is untrusted.
	Approval string
}

// Narrow returns the narrower of a policy and a limit.
//
// A permission profile may hide files that every mode shows, so none is given
// up for a mode that merely writes less. Such a profile, and one that the
// machine's requirements insist on, stays, and asks before each change.
func (c Config) Narrow(p Policy, limit Limit) Policy {
	if limit.Approval == ApprovalUntrusted {
		c.setApproval(&p, ApprovalUntrusted)
	}
	own := p.Sandbox.Type == PolicyProfile
	if limit.Sandbox == "" || own && p.Sandbox.Profile == limit.Profile {
		return p
	}
	now, bound := c.reachOf(p.Sandbox), reachOfMode(limit.Sandbox)
	if !own && c.canUse(limit.Profile) && c.settings.Profiles.reachOf(limit.Profile) <= now {
		p.Sandbox = profileNamed(limit.Profile)
		return p
	}
	if now <= bound || now == reachFurther && bound == reachWorkspace {
		return p
	}
	for _, mode := range []string{limit.Sandbox, SandboxReadOnly} {
		if narrower, allowed := c.sandboxIn(mode); allowed && (!own || now == reachAll) {
			p.Sandbox = narrower
			return p
		}
	}
	c.setApproval(&p, ApprovalUntrusted)
	return p
}

func (c Config) canUse(profile string) bool {
	_, defined := c.settings.Profiles[profile]
	return c.rules.usable[profile] || defined && c.rules.usable == nil
}

func (c Config) reachOf(s SandboxPolicy) reach {
	switch {
	case s.Type == PolicyProfile:
		return c.settings.Profiles.reachOf(s.Profile)
	case s.Type == PolicyWorkspaceWrite && (s.NetworkAccess || len(s.WritableRoots) > 0):
		return reachFurther
	}
	return reachOfMode(s.Mode())
}

// Loading returns o with a policy, for a fork or a resume. A turn that Codex
// starts by itself runs under the policy that its thread was loaded with.
func (p Policy) Loading(o Overrides) Overrides {
	o.Approval, o.Reviewer, o.Sandbox, o.Profile = p.Approval, p.Reviewer, "", p.Sandbox.Profile
	if o.Profile == "" {
		o.Sandbox = p.Sandbox.Mode()
	}
	return o
}

// Starting is [Policy.Loading] for a new thread, whose first turn must then be
// given p. It keeps Codex from marking a folder that has no verdict as trusted
// in the user's config.toml, which would let the folder's own configuration run programs.
func (c Config) Starting(p Policy, o Overrides) Overrides {
	if readOnly, allowed := c.sandboxIn(SandboxReadOnly); c.trust == "" && allowed {
		p.Sandbox = readOnly
		return p.Loading(o)
	}
	return p.Loading(c.Inheriting(o))
}

// Inheriting returns o for a fork that is given no policy, and so shows the one
// that Codex hands down. Like [Config.Starting], it leaves config.toml as it is.
func (c Config) Inheriting(o Overrides) Overrides {
	if c.trust != "" {
		return o
	}
	// A verdict for this thread alone will do. Untrusted also keeps AGENTS.md
	// from the model, so it is only for a folder with a configuration to keep out.
	level := "trusted"
	if c.hasUntrustedLayer {
		level = "untrusted"
	}
	verdict, _ := jsonx.Marshal(projects{c.cwd: {Trust: level}})
	config := map[string]jsonx.Raw{"projects": verdict}
	maps.Copy(config, o.Config)
	o.Config = config
	return o
}
