package rollout_test

import (
	"os"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
	want "github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/rollout"
)

func TestLastPolicyFollowsTurnsSettingsAndForks(t *testing.T) {
	home, ctx := codextest.NewHome(t), t.Context()
	home.Configure("default_permissions = 'mine'\n[permissions.mine]\nextends = ':workspace'")
	conn := home.Dial(t)
	last := func(id string) rollout.Policy {
		path := want.Must(conn.ReadThread(ctx, id))(t).Path
		return want.Must(rollout.LastPolicy(ctx, rollout.File{Home: home.Dir, Path: path, ThreadID: id}))(t)
	}
	id := want.Must(codextest.NewThread(ctx, conn, "one"))(t)
	want.Same(t, "under a profile", last(id), rollout.Policy{Sandbox: "workspace-write", Profile: "mine", Approval: "on-request"})

	// A change of settings between turns is what the next turn would run under.
	for policy, recorded := range map[string]rollout.Policy{
		`"sandboxPolicy":{"type":"dangerFullAccess"},"approvalPolicy":"never"`: {Sandbox: "danger-full-access", Approval: "never"},
		`"permissions":":workspace","approvalPolicy":"on-request"`:             {Sandbox: "workspace-write", Approval: "on-request"},
		`"sandboxPolicy":{"type":"readOnly"},"approvalPolicy":"untrusted"`:     {Sandbox: "read-only", Approval: "untrusted"},
	} {
		other := home.Dial(t)
		changed := want.Must(codextest.NewThread(ctx, other, "one"))(t)
		events := other.Subscribe(changed)
		want.OK(t, other.Write(ctx, nil, "thread/settings/update", jsonx.Raw(`{"threadId":"`+changed+`",`+policy+`}`), nil))
		for want.Must(events.Next(ctx))(t).Method != "thread/settings/updated" {
		}
		want.OK(t, other.Close())
		want.Same(t, policy, last(changed), recorded)
	}

	fork := want.Must(conn.ForkThread(ctx, nil, appserver.ForkParams{ThreadID: id}))(t)
	want.Same(t, "a fork with no turn of its own", last(fork.Thread.ID).Profile, "mine")

	old := home.Add(codextest.Thread{Sandbox: "read-only", Approval: "untrusted"})
	want.OK(t, os.WriteFile(old.Path, append(want.Must(os.ReadFile(old.Path))(t), "{\"torn\n{}\n"...), 0o600))
	want.Same(t, "before a damaged line", last(old.ID), rollout.Policy{Sandbox: "read-only", Approval: "untrusted"})
}
