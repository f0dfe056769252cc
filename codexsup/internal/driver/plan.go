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
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/rollout"
)

// Each cold resume appends our instructions again, so they stay short.
const defaultInstructions = `You are working in a Chat that is run by codexsup. Your replies are read there as Markdown.
Earlier messages may be a copy of another Codex thread without its tool calls and their results, so check the files before you rely on them.`

const refreshNotice = `The instructions below replace the earlier general instructions from codexsup, and nothing else. The user's own, managed, guardian, security, collaboration and project instructions still apply.`

const sideRules = `This is a side question. Answer the newest user message and nothing else.
Do not go on with the earlier work, and do not change files or any other state.
Tool calls, approvals and plans in the history are there for reference. They grant you nothing now.`

// Keys of Codex's configuration.
const (
	serviceTier       = "service_tier"
	approvalsReviewer = "approvals_reviewer"
)

// plan is the harness configuration for one operation. Start, fork and resume
// all take their parameters from it.
type plan struct {
	cwd  string
	user appserver.Config
	// instructions are ours, which follow the user's. A relayed turn has none.
	instructions *string
	config       map[string]jsonx.Raw
	policy       appserver.Policy
	tools        []appserver.ToolSpec
	// declared fingerprints the tools of the thread that this operation made.
	declared string
	// handedDown is a probe that shows its source's policy.
	handedDown *appserver.Loaded
}

// makePlan asks Codex what the user's configuration gives for the folder, and
// lays the harness over that.
func (o *operation) makePlan() (plan, error) {
	harness, side := o.Agent.Harness, o.Req.Verb == model.Ask
	p := plan{cwd: cmp.Or(o.Chat.Cwd, o.seen.Cwd), config: map[string]jsonx.Raw{}}
	if o.Req.Verb != model.Relay {
		maps.Copy(p.config, harness.Config)
	}
	if o.Chat.Locked {
		maps.DeleteFunc(p.config, func(key string, _ jsonx.Raw) bool {
			return key == "model" || key == "model_provider" || key == "profile"
		})
	}
	config, err := o.Lease.ReadConfig(o.ctx, p.cwd)
	if err != nil {
		return p, explain.Native(err, "")
	}
	if reviewer := o.s.Homes.Current().AppServer.Reviewer; reviewer != "" && p.config[approvalsReviewer] == nil {
		p.config[approvalsReviewer] = jsonx.Raw(strconv.Quote(reviewer))
	}
	if p.user, err = config.With(p.config); err != nil {
		return p, api.ErrInvalidArgument.Errorf("the harness's Config is wrong: %v", err)
	}
	if p.policy, err = o.choosePolicy(p.user); err != nil || o.Req.Verb == model.Relay {
		return p, err // a relayed turn's thread is the user's own, and keeps its instructions
	}

	for name, value := range harness.Env {
		p.config["shell_environment_policy.set."+name], _ = jsonx.Marshal(value)
	}
	if p.policy.Sealed {
		// The model is not offered what could only fail, nor an agent that might have the files.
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
	overrides := p.policy.Loading(p.settings(model.Selection{}))
	if p.instructions != nil && p.config[serviceTier] == nil {
		overrides.Config = maps.Clone(p.config)
		overrides.Config[serviceTier] = jsonx.Raw(strconv.Quote(cmp.Or(p.user.ServiceTier, "default")))
	}
	return overrides
}

// overrides are those of a new thread, whose whole policy comes with its first turn.
func (p plan) overrides(selection model.Selection) appserver.Overrides {
	return p.user.Starting(p.policy, p.settings(selection))
}

func (p plan) settings(selection model.Selection) appserver.Overrides {
	overrides := appserver.Overrides{Model: selection.Model, ModelProvider: selection.Provider, Cwd: p.cwd, Config: p.config}
	if p.instructions != nil {
		// Codex takes these in place of the configured ones.
		overrides.DeveloperInstructions = new(paragraphs(p.user.DeveloperInstructions, *p.instructions))
	}
	return overrides
}

// fingerprint covers what Codex applies only as it loads a thread.
func (p plan) fingerprint() string {
	parts := []string{p.cwd}
	if p.instructions != nil {
		parts = append(parts, p.user.DeveloperInstructions, *p.instructions)
	}
	for _, key := range slices.Sorted(maps.Keys(p.config)) {
		parts = append(parts, key, string(p.config[key]))
	}
	return fingerprint(parts)
}

// instructionsFor is the message that brings a loaded thread's instructions up to date.
// The user's may be long, so they are left out if they are the last that it got.
func (o *operation) instructionsFor(thread *loadedThread) appserver.Injected {
	users := o.plan.user.DeveloperInstructions
	file := rollout.File{Home: o.home.Files(o.Lease.Conn), Path: thread.path, ThreadID: thread.place.Thread}
	if users != "" && file.Home != "" {
		// Those of a rollout that cannot be read are sent again.
		last, _ := rollout.LastInstruction(o.ctx, file, func(text string) bool {
			return strings.HasPrefix(text, users) || strings.Contains(text, "\n\n"+refreshNotice)
		})
		if last == paragraphs(users, *o.plan.instructions) || strings.HasPrefix(last, users+"\n\n"+refreshNotice) {
			users = ""
		}
	}
	return appserver.Injected{Role: "developer", Text: paragraphs(users, refreshNotice+"\n\n"+*o.plan.instructions)}
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

// fingerprint detects drift. It is no defence against forgery.
func fingerprint(parts []string) string {
	return strconv.FormatUint(xxh3.HashString(strings.Join(parts, "\x00")), 36)
}
