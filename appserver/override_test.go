package appserver_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func TestNarrowKeepsTheNarrowerSandboxAndWhatAProfileHides(t *testing.T) {
	home := codextest.NewHome(t)
	home.Configure(`default_permissions = ":read-only"
[permissions.looks]
extends = ":read-only"
[permissions.writes]
extends = "looks"
filesystem = { ":workspace_roots" = { "." = "write" } }
[permissions.online]
extends = ":workspace"
network = { enabled = true }
[permissions.all]
filesystem = { ":root" = "write" }`)
	conn, file := home.Dial(t), filepath.Join(home.Dir, "config.toml")
	plain := must(os.ReadFile(file))
	const readOnly, workspace = appserver.SandboxReadOnly, appserver.SandboxWorkspaceWrite
	for _, c := range []struct {
		configured string
		limit      appserver.Limit
		want       string
	}{
		{":danger-full-access", appserver.Limit{}, ":danger-full-access on-request"},
		{":danger-full-access", appserver.Limit{Sandbox: workspace, Approval: "never"}, "workspace-write on-request"},
		{":workspace", appserver.Limit{Sandbox: readOnly, Approval: "untrusted"}, "read-only untrusted"},
		{":read-only", appserver.Limit{Sandbox: workspace}, ":read-only on-request"},
		{":workspace", appserver.Limit{Sandbox: workspace, Profile: "writes"}, "writes on-request"},
		{":workspace", appserver.Limit{Sandbox: workspace, Profile: "online"}, ":workspace on-request"},
		{":workspace", appserver.Limit{Sandbox: readOnly, Profile: "gone"}, "read-only on-request"},
		{":read-only", appserver.Limit{Sandbox: workspace, Profile: "writes"}, ":read-only on-request"},
		{"writes", appserver.Limit{Sandbox: workspace, Profile: "writes"}, "writes on-request"},
		{"looks", appserver.Limit{Sandbox: readOnly}, "looks on-request"},
		{"writes", appserver.Limit{Sandbox: readOnly}, "writes untrusted"},
		{"online", appserver.Limit{Sandbox: workspace}, "online on-request"},
		{"all", appserver.Limit{Sandbox: workspace}, "workspace-write on-request"},
	} {
		check(os.WriteFile(file, plain, 0o600))
		home.Configure("default_permissions = '" + c.configured + "'")
		config := must(conn.ReadConfig(t.Context(), home.Work))
		policy := config.Narrow(config.Policy, c.limit)
		if got := cmp.Or(policy.Sandbox.Profile, policy.Sandbox.Mode()) + " " + policy.ApprovalName(); got != c.want {
			t.Errorf("%s within %+v is %s, want %s", c.configured, c.limit, got, c.want)
		}
	}
}
