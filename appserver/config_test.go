package appserver_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

func TestReadConfigGivesThePolicyOfARealStart(t *testing.T) {
	home := codextest.NewHome(t)
	repo, plain := filepath.Join(home.Work, "repo"), filepath.Join(home.Work, "plain")
	for _, args := range []string{"init -q repo", "-C repo -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first", "-C repo worktree add -q ../tree"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = home.Work, home.Env()
		check(git.Run())
	}
	for _, dir := range []string{"repo/sub", "repo/strict/.codex", "repo/hollow/.git", "repo/hollow/sub", "plain/sub", "plain/.git"} {
		check(os.MkdirAll(filepath.Join(home.Work, dir), 0o700))
	}
	check(os.WriteFile(filepath.Join(repo, "strict/.codex/config.toml"), []byte(`sandbox_mode = "read-only"`), 0o600))
	verdict := func(dir, level string) string { return fmt.Sprintf("\n[projects.%q]\ntrust_level = %q\n", dir, level) }
	limits := fmt.Sprintf("\n[sandbox_workspace_write]\nwritable_roots = [%q]\nnetwork_access = true\nexclude_slash_tmp = true\n", plain)

	conn := home.Dial(t)
	for _, c := range []struct{ name, cwd, toml string }{
		{"nothing set", "repo", ""},
		{"trusted repository", "repo/sub", verdict(repo, "trusted")},
		{"untrusted repository", "repo/sub", verdict(repo, "untrusted")},
		{"worktree of a trusted repository", "tree", verdict(repo, "trusted")},
		{"trusted plain folder", "plain", verdict(plain, "trusted")},
		{"below a trusted plain folder", "plain/sub", verdict(plain, "trusted")},
		{"below an empty .git in a trusted repository", "repo/hollow/sub", verdict(repo, "trusted")},
		{"below a trusted folder with an empty .git", "repo/hollow/sub", verdict(filepath.Join(repo, "hollow"), "trusted")},
		{"mode with limits", "repo", `sandbox_mode = "workspace-write"` + limits},
		{"limits without a mode", "repo", limits + verdict(repo, "trusted")},
		{"full access", "repo", "sandbox_mode = \"danger-full-access\"\napproval_policy = \"never\""},
		{"built-in profile", "repo", `default_permissions = ":workspace"` + limits},
		{"profile beside a mode", "repo", "default_permissions = \":read-only\"\nsandbox_mode = \"danger-full-access\""},
		{"project mode over a profile", "repo/strict", `default_permissions = ":danger-full-access"` + verdict(repo, "trusted")},
		{"reviewer", "repo", `approvals_reviewer = "auto_review"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			check(home.WriteConfig(home.Dir, c.toml))
			sameAsAStart(t, conn, filepath.Join(home.Work, c.cwd), nil)
		})
	}

	home.Configure(`default_permissions = ":danger-full-access"`)
	for _, overrides := range []map[string]jsonx.Raw{
		{"sandbox_mode": jsonx.Raw(`"read-only"`), "approval_policy": jsonx.Raw(`"never"`)},
		{"sandbox_mode": jsonx.Raw(`"workspace-write"`), "sandbox_workspace_write.network_access": jsonx.Raw(`false`)},
		{"default_permissions": jsonx.Raw(`":workspace"`), "approvals_reviewer": jsonx.Raw(`"user"`)},
	} {
		sameAsAStart(t, conn, repo, overrides)
	}
}

// sameAsAStart compares what is worked out with what Codex does, and returns it.
func sameAsAStart(t *testing.T, conn *appserver.Conn, cwd string, overrides map[string]jsonx.Raw) appserver.Config {
	t.Helper()
	config := must(must(conn.ReadConfig(t.Context(), cwd)).With(overrides))
	var want struct {
		appserver.Policy
		Model   string                  `json:"model"`
		Sandbox appserver.SandboxPolicy `json:"sandbox"`
		Profile struct {
			ID string `json:"id"`
		} `json:"activePermissionProfile"`
	}
	start := appserver.StartParams{Overrides: appserver.Overrides{Cwd: cwd, Config: overrides}, Ephemeral: true}
	check(conn.Write(t.Context(), nil, "thread/start", start, &want))
	want.Policy.Sandbox = want.Sandbox
	if config.Sandbox.Profile != "" {
		want.Policy.Sandbox.Profile = want.Profile.ID
	}
	if want.Profile.ID != "" && want.Profile.ID[0] != ':' {
		want.Policy.Sandbox = appserver.SandboxPolicy{Type: appserver.PolicyProfile, Profile: want.Profile.ID}
	}
	if got, want := must(jsonx.Marshal(config.Policy)), must(jsonx.Marshal(want.Policy)); !bytes.Equal(got, want) {
		t.Errorf("with %s: got %s, Codex uses %s", overrides, got, want)
	}
	if config.Model != want.Model {
		t.Errorf("got model %s, Codex uses %s", config.Model, want.Model)
	}
	return config
}

func TestATurnRunsUnderTheUsersOwnProfileAndLeavesTheConfigAlone(t *testing.T) {
	home := codextest.NewHome(t)
	home.Configure("default_permissions = \"mine\"\n[permissions.mine]\nextends = \":workspace\"")
	file := filepath.Join(home.Dir, "config.toml")
	before := must(os.ReadFile(file))
	s := newSession(t, home.Dial(t), home)
	config := must(s.conn.ReadConfig(t.Context(), home.Work))
	must(s.conn.StartTurn(t.Context(), nil, appserver.TurnParams{ThreadID: s.id, Text: "go", Cwd: home.Work, Policy: config.Policy}))
	s.finish()

	var resumed struct {
		Profile struct {
			ID string `json:"id"`
		} `json:"activePermissionProfile"`
	}
	check(s.conn.Write(t.Context(), nil, "thread/resume", map[string]string{"threadId": s.id}, &resumed))
	if resumed.Profile.ID != "mine" {
		t.Errorf("the thread runs under profile %q", resumed.Profile.ID)
	}
	if !bytes.Equal(before, must(os.ReadFile(file))) {
		t.Error("config.toml changed")
	}
}
