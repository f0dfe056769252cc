package chats

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	maxDiff = 1 << 20
	// maxNewFiles is how many untracked files a diff shows the contents of.
	maxNewFiles = 100
)

func (s *Service) diffCommand(ctx context.Context, chat store.Chat) (string, error) {
	if chat.Route.Remote() {
		return s.diffOnNode(ctx, chat)
	}
	if h, err := s.homeOf(chat); err != nil || h.Dir == "" {
		return "", api.ErrIneligible.Errorf("the Chat's folder is on another machine; each turn's own changes are in its history")
	}
	return Diff(ctx, chat.Cwd)
}

func (s *Service) diffOnNode(ctx context.Context, chat store.Chat) (string, error) {
	node, err := s.Nodes.Live(fleet.NodeOf(chat.Route))
	if err != nil {
		return "", err
	}
	if !node.Has(nodecmd.Diff.Name) {
		return "", api.ErrIneligible.Errorf("the Chat's node does not offer %s, or it is not allowed and approved; ask in the Chat for `git diff`, or run that on the node", nodecmd.Diff.Name)
	}
	reply, err := fleet.Call(ctx, s.Nodes, node.ID, nodecmd.Diff, nodecmd.DiffParams{ThreadID: chat.Thread, SourceHomeID: chat.NodeHome})
	if errors.Is(err, api.ErrUncertain) { // a diff changes nothing, so nothing is in doubt
		return "", api.ErrUnavailable.Errorf("the node did not answer; try again").Because(err)
	}
	return reply.Text, err
}

// Diff is what Codex's own /diff shows, in Markdown: the changes in the folder's
// Git work tree, untracked files included.
func Diff(ctx context.Context, dir string) (string, error) {
	untracked, err := git(ctx, dir, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", api.ErrIneligible.Errorf("the Chat's folder is not in a Git repository, or Git is not installed; each turn's own changes are in the history").Because(err)
	}
	// The repository must not choose a program for Git to run.
	diff := append(noFilters(ctx, dir), "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
	text, _ := git(ctx, dir, diff...)
	files := strings.FieldsFunc(untracked, func(r rune) bool { return r == 0 })
	for _, file := range files[:min(len(files), maxNewFiles)] {
		if len(text) < maxDiff {
			added, _ := git(ctx, dir, append(diff, "--no-index", "--", os.DevNull, file)...) // it exits 1 for a difference
			text += added
		}
	}
	if text == "" {
		return "There are no changes.", ctx.Err()
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	text = fence + "diff\n" + textx.Clip(strings.ToValidUTF8(text, "\uFFFD"), maxDiff, "\n…\n") + fence
	if len(files) > maxNewFiles {
		text += fmt.Sprintf("\n\n%d more untracked files are not shown.", len(files)-maxNewFiles)
	}
	return text, ctx.Err()
}

// noFilters gives the options that empty each setting by which Git would pass a
// file through a program. Unlike -c, they take a name that has "=" in it.
func noFilters(ctx context.Context, dir string) (options []string) {
	names, _ := git(ctx, dir, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`) // it exits 1 for none
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == 0 }) {
		options = append(options, "--config-env="+name+"="+emptyVariable)
	}
	return options
}

const emptyVariable = "CODEXSUP_EMPTY"

// git returns the start of what the command prints.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "safe.bareRepository=explicit"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), emptyVariable+"=")
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	out, err := io.ReadAll(io.LimitReader(pipe, maxDiff+1))
	if len(out) > maxDiff {
		cancel()
		_ = cmd.Wait()
		return string(out), nil
	}
	return string(out), errors.Join(err, cmd.Wait())
}
