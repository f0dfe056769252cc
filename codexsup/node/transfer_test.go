package node_test

import (
	"crypto/rand"
	"encoding/base64"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/nodecmd"
)

// noise is a text that packs to no less than 1 MiB.
func noise() string {
	data := make([]byte, 1<<20)
	_, _ = rand.Read(data)
	return base64.StdEncoding.EncodeToString(data)
}

func TestACopyGoesInAnyDirectionToAHostThatTakesIt(t *testing.T) {
	t.Parallel()
	ctx, g := t.Context(), fleettest.NewGateway(t, nodecmd.Commands(nodecmd.Imports, nodecmd.Edits)...)
	shy, open := fleettest.NewMachine(t, nil), fleettest.NewMachine(t, nil)
	prompt := noise()
	source := shy.Home.Add(codextest.Thread{Name: "Wanderer", Turns: []codextest.Turn{{User: "first"}, {User: prompt}}})
	unlisted := shy.Home.Add(codextest.Thread{Source: "exec"})
	before := expect.Must(os.ReadFile(source.Path))(t)
	shy.RunNode(t, node.Options{URL: g.URL, Token: g.Token(), Name: "shy"})
	open.RunNode(t, node.Options{URL: g.URL, Token: g.Token(), Name: "open", Allow: []nodecmd.Access{nodecmd.Imports, nodecmd.Edits}})
	shyID, openID := "node:"+g.Approve(t, "shy").NodeID, "node:"+g.Approve(t, "open").NodeID

	var stages []codexsup.Stage
	copyTo := func(ref codexsup.Ref, to, cwd string) (codexsup.Imported, error) {
		return g.Sup.Copy(ctx, ref, codexsup.CopyOptions{To: to, NewThread: codexsup.NewThread{Cwd: cwd}, Progress: func(p codexsup.Progress) { stages = append(stages, p.Stage) }})
	}
	// From node to node, then here, then to a node again.
	ref := codexsup.Ref{HostID: shyID, ThreadID: source.ID}
	for _, to := range []struct{ host, cwd string }{{openID, open.Home.Work}, {codexsup.LocalHost, g.Home.Work}, {openID, open.Home.User}} {
		made := expect.Must(copyTo(ref, to.host, to.cwd))(t)
		ref = codexsup.Ref{HostID: made.HostID, ThreadID: made.ThreadID}
		page := expect.Must(g.Sup.Transcript(ctx, ref, codexsup.Page{}))(t)
		expect.Same(t, "the copy", []any{made.HostID, page.Name, len(page.Turns), strings.Contains(string(page.Turns[0].Items[0].Raw), prompt)}, []any{to.host, "Wanderer", 2, true})
	}
	expect.Same(t, "the first copy's stages", slices.Compact(stages)[:3], []codexsup.Stage{codexsup.StageReading, codexsup.StageSending, codexsup.StageMaking})
	expect.Same(t, "the source is as it was", string(expect.Must(os.ReadFile(source.Path))(t)) == string(before), true)

	expect.Refused(t, expect.ErrOf(copyTo(ref, shyID, shy.Home.Work)), codexsup.ErrIneligible)
	expect.Refused(t, g.Sup.Rename(ctx, codexsup.Ref{HostID: shyID, ThreadID: source.ID}, "No"), codexsup.ErrIneligible)
	expect.Refused(t, expect.ErrOf(g.Sup.Export(ctx, codexsup.Ref{HostID: shyID, ThreadID: unlisted.ID}, io.Discard, codexsup.ExportOptions{})), codexsup.ErrIneligible)
	refusal := expect.Refused(t, expect.ErrOf(copyTo(ref, openID, filepath.Join(open.Home.Work, "absent"))), codexsup.ErrInvalidArgument)
	expect.Same(t, "the folder is named", strings.Contains(refusal.Message, "absent"), true)

	expect.OK(t, g.Sup.Rename(ctx, ref, "Settled"))
	expect.Must(open.Sup.Archive(ctx, codexsup.Ref{ThreadID: ref.ThreadID}, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true}))(t)
	expect.OK(t, g.Sup.Unarchive(ctx, ref))
	rescued := expect.Must(g.Sup.Rescue(ctx, ref, codexsup.RescueOptions{}))(t)
	expect.Same(t, "the rescued thread", []any{rescued.HostID, rescued.Name, rescued.Turns}, []any{openID, "Settled", 2})
}

// rolloutsIn counts the rollouts of a machine's home.
func rolloutsIn(t *testing.T, m fleettest.Machine) int {
	return len(expect.Must(filepath.Glob(filepath.Join(m.Home.Dir, "sessions", "*", "*", "*", "rollout-*")))(t))
}

func TestALinkCutDuringACopyLeavesNothingAndARepeatGivesOneCopy(t *testing.T) {
	t.Parallel()
	ctx, g, box := t.Context(), fleettest.NewGateway(t, nodecmd.Commands(nodecmd.Imports)...), fleettest.NewMachine(t, nil)
	// The file is over 1 MiB, so a cut at 900 KiB comes after its first piece and before its last.
	thread := codextest.Thread{Name: "Wanderer", Turns: []codextest.Turn{{User: "first", ToolOutput: noise()}, {User: "second"}}}
	here, there := g.Home.Add(thread), box.Home.Add(thread)
	link := fleettest.NewLink(t, g.URL)
	box.RunNode(t, node.Options{URL: link.URL, Token: g.Token(), Name: "box", Allow: []nodecmd.Access{nodecmd.Imports}})
	boxID := "node:" + g.Approve(t, "box").NodeID
	for _, c := range []struct {
		name string
		from codexsup.Ref
		to   fleettest.Machine
		host string
		late bool // the cut comes once the node has the whole file
	}{
		{"from a node", codexsup.Ref{HostID: boxID, ThreadID: there.ID}, g.Machine, codexsup.LocalHost, false},
		{"to a node", codexsup.Ref{ThreadID: here.ID}, box, boxID, false},
		{"while the node makes the thread", codexsup.Ref{ThreadID: here.ID}, box, boxID, true},
	} {
		before, opts := rolloutsIn(t, c.to), codexsup.CopyOptions{To: c.host, NewThread: codexsup.NewThread{Cwd: c.to.Home.Work, IdempotencyKey: c.name}}
		cut := opts
		if c.late {
			cut.Progress = func(p codexsup.Progress) {
				if p.Stage == codexsup.StageMaking {
					link.Cut()
				}
			}
		} else {
			link.CutAfter(900 << 10)
		}
		if _, err := g.Sup.Copy(ctx, c.from, cut); !c.late {
			expect.Same(t, c.name+": whether it failed, and the rollouts", []any{err != nil, rolloutsIn(t, c.to)}, []any{true, before})
		}
		var made codexsup.Imported
		expect.Eventually(t, c.name+": a repeat succeeds", func() bool {
			made, _ = g.Sup.Copy(ctx, c.from, opts) // The node may not be back yet.
			return made.ThreadID != ""
		})
		page := expect.Must(c.to.Sup.Transcript(ctx, codexsup.Ref{ThreadID: made.ThreadID}, codexsup.Page{}))(t)
		expect.Same(t, c.name+": the copy, and the rollouts", []any{page.Name, len(page.Turns), rolloutsIn(t, c.to)}, []any{"Wanderer", 2, before + 1})
	}
}
