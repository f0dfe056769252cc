package appserver_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

const builtInsAllowed = "[allowed_permission_profiles]\n':read-only' = true\n':workspace' = true\n"

func TestReadConfigKeepsToTheMachinesRequirements(t *testing.T) {
	for name, requirements := range map[string]string{
		"a read-only default": "default_permissions = ':read-only'\n" + builtInsAllowed,
		"no default":          builtInsAllowed,
		"only read-only":      "allowed_sandbox_modes = ['read-only']",
		"no full access":      "allowed_sandbox_modes = ['read-only', 'workspace-write']",
		"one profile":         "default_permissions = 'firm'\n[allowed_permission_profiles]\nfirm = true\n[permissions.firm]\nextends = ':workspace'",
		"one reviewer":        "allowed_approvals_reviewers = ['auto_review']",
		"a reviewed model":    "[auto_review]\nrequired_on_models = ['" + codextest.DefaultModel + "']",
		"only on-request":     "allowed_approval_policies = ['on-request']",
		"never on-request":    "allowed_approval_policies = ['untrusted', 'never']",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home, ctx := codextest.NewHome(t), t.Context()
			home.Require(requirements)
			check(os.MkdirAll(filepath.Join(home.Work, ".codex"), 0o700))
			conn := home.Dial(t)
			file := filepath.Join(home.Dir, "config.toml")
			plain := must(os.ReadFile(file))
			trusted := fmt.Sprintf("\n[projects.%q]\ntrust_level = 'trusted'", home.Work)
			for _, toml := range []string{
				"", trusted, "sandbox_mode = 'workspace-write'\napproval_policy = 'never'", "sandbox_mode = 'danger-full-access'",
				"default_permissions = ':workspace'", "default_permissions = 'mine'\n[permissions.mine]\nextends = ':workspace'",
			} {
				check(os.WriteFile(file, plain, 0o600))
				home.Configure(toml)
				before := must(os.ReadFile(file))
				config := must(conn.ReadConfig(ctx, home.Work))
				// Codex takes whatever is worked out, and is given no cause to trust the folder.
				id := must(conn.StartThread(ctx, nil, appserver.StartParams{Overrides: config.Starting(config.Policy, appserver.Overrides{Cwd: home.Work}), Ephemeral: true})).Thread.ID
				if !bytes.Equal(before, must(os.ReadFile(file))) {
					t.Errorf("with %q, config.toml changed", toml)
				}
				s := &session{t, conn, id, conn.Subscribe(id)}
				if toml == "" {
					must(conn.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: id, Text: "go", Policy: config.Override("never", appserver.SandboxReadOnly)}))
					s.finish()
				}
				sameAsAStart(t, conn, home.Work, nil)
			}
		})
	}
}
