package nodecmd_test

import (
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/nodecmd"
)

func TestInvocableIsDeclaredApprovedAndAllowed(t *testing.T) {
	const list, turns, resume, stream = nodecmd.ThreadsList, nodecmd.TurnsList, nodecmd.Resume, nodecmd.StreamTurn
	all := []string{list, turns, resume, stream, "system.run"}
	for name, c := range map[string]struct {
		policy                   nodecmd.Policy
		declared, approved, want []string
	}{
		"by default only reads":      {nodecmd.Policy{}, all, all, []string{turns, list}},
		"resume needs its allow":     {nodecmd.Policy{Allow: []string{resume}}, all, all, []string{turns, list, resume}},
		"so does the streamed turn":  {nodecmd.Policy{Allow: []string{stream}}, all, all, []string{turns, list, stream}},
		"deny beats allow":           {nodecmd.Policy{Allow: []string{resume}, Deny: []string{resume, list}}, all, all, []string{turns}},
		"names are exact":            {nodecmd.Policy{Allow: []string{"*", "codex.*"}}, all, all, []string{turns, list}},
		"allowed but not approved":   {nodecmd.Policy{Allow: all}, all, []string{list}, []string{list}},
		"approved, declared no more": {nodecmd.Policy{Allow: all}, []string{list, list}, all, []string{list}},
	} {
		if got := c.policy.Invocable(c.declared, c.approved); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
