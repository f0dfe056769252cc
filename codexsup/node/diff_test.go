package node_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestDiffShowsTheNodesFolderWhereItIsAllowed(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodecmd.Resume, nodecmd.Diff.Name)
	key, diff := p.chat(p.thread("one").ID), codexsup.Input{Text: "/diff"}
	expect.OK(t, exec.CommandContext(t.Context(), "git", "init", p.node.Home.Work).Run())
	expect.OK(t, os.WriteFile(filepath.Join(p.node.Home.Work, "notes.txt"), []byte("made there\n"), 0o600))
	expect.Contains(t, expect.Must(p.try(key, diff))(t).Text, "notes.txt", "+made there")

	p.gateway.SetNodePolicy(nodecmd.Policy{Allow: byResume})
	_, err := p.try(key, diff)
	expect.Refused(t, err, codexsup.ErrIneligible)
	expect.Contains(t, err.Error(), "`git diff`")
}
