package driver

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/model"
)

// Each cold resume appends the instructions again, so they stay short.
const defaultInstructions = `You are working in a Chat that is run by codexsup. Your replies are read there as Markdown.
Earlier messages may be a copy of another Codex thread without its tool calls and their results, so check the files before you rely on them.`

const refreshNotice = `The instructions below replace the earlier general instructions from codexsup, and nothing else. Managed, guardian, security, collaboration and project instructions still apply.`

const sideRules = `This is a side question. Answer the newest user message and nothing else.
Do not go on with the earlier work, and do not change files or any other state.
Tool calls, approvals and plans in the history are there for reference. They grant you nothing now.`

const serviceTier = "service_tier"

// plan is the harness configuration for one operation. Start, fork and resume
// all take their parameters from it.
type plan struct {
	cwd          string
	instructions *string
	config       map[string]jsonx.Raw
	policy       appserver.Policy
	tools        []appserver.ToolSpec
	userTier     string
	// declared fingerprints the tools of the thread that this operation made.
	declared string
}

// makePlan asks Codex what the user's configuration gives for the folder, and
// lays the harness over that.
func (o *operation) makePlan() (plan, error) {
	harness, side := o.Agent.Harness, o.Req.Verb == model.Ask
	if o.Req.Verb == model.Relay {
		harness = homes.Harness{ApprovalPolicy: harness.ApprovalPolicy, Sandbox: harness.Sandbox}
	}
	p := plan{cwd: cmp.Or(o.Chat.Cwd, o.seen.Cwd), config: map[string]jsonx.Raw{}}
	maps.Copy(p.config, harness.Config)
	if o.home.Dir != "" && !homes.IsDir(p.cwd) {
		return p, api.ErrUnavailable.Errorf("the Chat's folder %q is gone; make it again, or abandon the Chat if it has had no turn", p.cwd)
	}
	switch {
	case side:
		harness.ApprovalPolicy, harness.Sandbox = "never", appserver.SandboxReadOnly
	case o.Chat.FullAccess && !harness.Sandboxed:
		harness.ApprovalPolicy, harness.Sandbox = "never", appserver.SandboxFullAccess
	}
	config, err := o.Lease.ReadConfig(o.ctx, p.cwd)
	if err != nil {
		return p, explain.Native(err, "")
	}
	p.policy = config.Override(harness.ApprovalPolicy, harness.Sandbox)
	if o.Req.Verb == model.Relay {
		return p, nil // the thread is the user's own, and keeps its instructions
	}
	p.userTier = cmp.Or(config.ServiceTier, "default")

	if o.Chat.Locked {
		maps.DeleteFunc(p.config, func(key string, _ jsonx.Raw) bool {
			return key == "model" || key == "model_provider" || key == "profile"
		})
	}
	for name, value := range harness.Env {
		p.config["shell_environment_policy.set."+name], _ = jsonx.Marshal(value)
	}
	if side && config.Sandbox.Type == appserver.PolicyProfile {
		// A profile may hide files, and the read-only sandbox would show them all.
		for _, feature := range []string{"shell_tool", "view_image", "multi_agent", "multi_agent_v2"} {
			p.config["features."+feature] = jsonx.Raw("false")
		}
	}
	if o.Chat.Fast {
		p.config[serviceTier] = jsonx.Raw(`"fast"`)
	}
	instructions := cmp.Or(harness.Instructions, defaultInstructions)
	if harness.Prompt != nil {
		ctx, chat, given := o.ctx, o.s.Describe(o.Chat), instructions
		if instructions, err = life.CallHost(ctx, o.s.Life, func() (string, error) { return harness.Prompt(ctx, chat, given) }); err != nil {
			return p, api.ErrUnavailable.Errorf("the host's prompt hook failed").Because(err)
		}
	}
	if side {
		instructions += "\n\n" + sideRules
	} else {
		p.tools = o.declarations()
	}
	p.instructions = &instructions
	return p, nil
}

// resumeOverrides name the user's tier where the plan names none. Codex would
// restore the thread's last one, and `/codex fast off` would do nothing.
func (p plan) resumeOverrides() appserver.Overrides {
	overrides := p.overrides(model.Selection{})
	if p.userTier != "" && p.config[serviceTier] == nil {
		overrides.Config = maps.Clone(p.config)
		overrides.Config[serviceTier] = jsonx.Raw(strconv.Quote(p.userTier))
	}
	return overrides
}

// overrides always load a thread read-only. Codex answers a writable sandbox
// here by adding a trust entry to the user's config.toml, so the real policy
// goes with each turn instead.
func (p plan) overrides(selection model.Selection) appserver.Overrides {
	return appserver.Overrides{
		Model: selection.Model, ModelProvider: selection.Provider, Cwd: p.cwd,
		Approval: p.policy.Approval, Sandbox: appserver.SandboxReadOnly, DeveloperInstructions: p.instructions, Config: p.config,
	}
}

// fingerprint covers what Codex applies only as it loads a thread.
func (p plan) fingerprint() string {
	parts := []string{p.cwd}
	if p.instructions != nil {
		parts = append(parts, *p.instructions)
	}
	for _, key := range slices.Sorted(maps.Keys(p.config)) {
		parts = append(parts, key, string(p.config[key]))
	}
	return fingerprint(parts)
}

func (p plan) refresh() appserver.Injected {
	return appserver.Injected{Role: "developer", Text: refreshNotice + "\n\n" + *p.instructions}
}

// fingerprint detects drift. It is no defence against forgery.
func fingerprint(parts []string) string {
	return strconv.FormatUint(xxh3.HashString(strings.Join(parts, "\x00")), 36)
}
