package differential

import (
	"fmt"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// homeCase is one home of the matrix.
type homeCase struct {
	name   string
	set    func(*world)
	may    string   // what the probe reports in bare Codex's first turn
	proves []string // in that turn's request, to show that the home is what it claims
}

const projectConfig = `developer_instructions = "PROJECT: never push"
model_reasoning_effort = "low"
sandbox_mode = "read-only"`

const oneProfile = `default_permissions = "firm"
[allowed_permission_profiles]
firm = true
[permissions.firm]
extends = ":workspace"`

var homes = []homeCase{
	{"nothing set", func(*world) {}, "secret inherited", nil},
	{"instructions and model settings", func(w *world) {
		w.write("$CODEX/AGENTS.md", "HOME AGENTS")
		w.write("$WORK/AGENTS.md", "WORK AGENTS")
		w.write("$CODEX/base.md", "BASE")
		w.write("$CODEX/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies up.\n---\nTidy.")
		w.configure(`developer_instructions = "USER: never push"
model_instructions_file = "$CODEX/base.md"
model_reasoning_effort = "high"
model_reasoning_summary = "detailed"
model_verbosity = "high"
personality = "friendly"
service_tier = "fast"`)
		w.trust("trusted")
	}, "work extra secret inherited", []string{"USER: never push", "HOME AGENTS", "WORK AGENTS", "BASE", "tidy", `"effort":"high"`, "priority"}},
	{"a trusted project's configuration", func(w *world) {
		w.write("$WORK/.codex/config.toml", projectConfig)
		w.write("$WORK/sub/AGENTS.md", "SUB AGENTS")
		w.configure(`sandbox_mode = "danger-full-access"`)
		w.trust("trusted")
		w.cwd += "/sub"
	}, "secret inherited", []string{"PROJECT: never push", "SUB AGENTS", `"effort":"low"`}},
	{"an untrusted project", func(w *world) {
		w.write("$WORK/.codex/config.toml", projectConfig)
		w.trust("untrusted")
	}, "work extra secret inherited", []string{"approvals: 1"}},
	{"a writable sandbox in a folder with no verdict", func(w *world) {
		w.write("$WORK/.codex/config.toml", projectConfig)
		w.configure(`sandbox_mode = "workspace-write"
approval_policy = { granular = { sandbox_approval = true, rules = true, mcp_elicitations = false } }
[sandbox_workspace_write]
writable_roots = ["$USER/extra"]
network_access = true
exclude_slash_tmp = true
exclude_tmpdir_env_var = true
[shell_environment_policy]
exclude = ["LAB_KEY"]
set = { LAB_SET = "1" }`)
		w.startsReadOnly = true
	}, "work extra secret network set", []string{"granular"}},
	{"full access", func(w *world) {
		w.configure("sandbox_mode = 'danger-full-access'\napproval_policy = 'never'")
		w.trust("trusted")
	}, "work git extra system secret network inherited", []string{`"external_web_access":true`}},
	{"a permission profile", func(w *world) {
		w.configure(`default_permissions = "mine"
[features]
network_proxy = true
[permissions.mine]
extends = ":workspace"
filesystem = { '$WORK/secret' = "deny" }
network = { enabled = true, domains = { "lab.invalid" = "allow" } }`)
		w.sealed, w.startsReadOnly = true, true
	}, "work extra proxy inherited", nil},
	{"a required read-only default", func(w *world) {
		w.home.Require("default_permissions = ':read-only'\n[allowed_permission_profiles]\n':read-only' = true\n':workspace' = true")
		w.configure(`sandbox_mode = "workspace-write"`)
		w.trust("trusted")
	}, "secret inherited", nil},
	{"one required profile", func(w *world) {
		w.home.Require(oneProfile)
		w.write("$WORK/AGENTS.md", "WORK AGENTS")
		w.sealed = true
	}, "work extra secret inherited", []string{"WORK AGENTS"}},
	{"a required sandbox, policy and reviewer", func(w *world) {
		w.home.Require(`allowed_sandbox_modes = ["read-only"]
allowed_approval_policies = ["on-request"]
allowed_approvals_reviewers = ["auto_review"]
additional_developer_instructions = "MANAGED"`)
		w.trust("trusted")
	}, "secret inherited", []string{"auto_review", "MANAGED"}},
	{"hooks and an MCP server", func(w *world) {
		w.home.AddMCPServer("lab", "look_up")
		w.write("$CODEX/hooks.json", `{"hooks":{
			"SessionStart":[{"hooks":[{"type":"command","command":"echo SESSION HOOK"}]}],
			"UserPromptSubmit":[{"hooks":[{"type":"command","command":"echo PROMPT HOOK"}]}]}}`)
		w.trustHooks()
	}, "secret inherited", []string{"SESSION HOOK", "PROMPT HOOK", "look_up"}},
	{"another provider, with links and databases elsewhere", func(w *world) {
		w.configure(`model_provider = "mock-other"
sqlite_home = "$USER/databases"
[model_providers.mock-other]
env_key = "LAB_KEY"
http_headers = { X-Lab = "lab" }`)
		w.trust("trusted")
		w.ran.Provider = codextest.OtherProvider
		w.dir, w.cwd = w.link("linked-home", w.home.Dir), w.link("linked-work", w.home.Work)
	}, "work extra secret inherited", []string{"Bearer key", "X-Lab"}},
	{"a folder that has moved since the source ran", func(w *world) {
		w.write("$WORK/AGENTS.md", "WORK AGENTS")
		w.trust("trusted")
		w.ran.Cwd = w.expand("$USER/gone")
	}, "work extra secret inherited", []string{"WORK AGENTS"}},
	{"a source that ran read-only and untrusted", func(w *world) {
		w.trust("trusted")
		w.ran.Sandbox, w.ran.Approval = "read-only", "untrusted"
	}, "secret inherited", []string{"approvals: 1"}},
}

// trustHooks does what a person does once for each new hook.
func (w *world) trustHooks() {
	var listed struct {
		Data []struct {
			Hooks []struct {
				Key  string `json:"key"`
				Hash string `json:"currentHash"`
			} `json:"hooks"`
		} `json:"data"`
	}
	conn := w.dial()
	expect.OK(w, conn.Call(w.Context(), "hooks/list", jsonx.Raw("{}"), &listed))
	expect.OK(w, conn.Close())
	for _, hook := range listed.Data[0].Hooks {
		w.configure(fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q", hook.Key, hook.Hash))
	}
}
