package check

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// plantedBug replaces text in package model. In the replacement, $0 is the
// text, and BUG is true only in the run that looks for this bug.
type plantedBug struct {
	invariant               Invariant
	story, scene            string
	file, text, replacement string
}

var plantedBugs = []plantedBug{
	{SourceUntouched, "the source is pinned by resuming it", "pending", "source.go",
		"return o.write(Effect{Kind: Probe,", "if BUG { return o.write(Effect{Kind: Resume, Thread: o.chat.Source}, (*Op).pinned) }; $0"},
	{OneChatPerSource, "the commit does not look for a rival's Chat", "source", "continue.go",
		"l.Chat(o.branchKey()); exists {", "l.Chat(o.branchKey()); exists && !BUG {"},
	{OneChatPerSource, "a refusal does not look for a rival's Chat", "source", "continue.go",
		"r.Ledger.Chat(o.Key); made {", "r.Ledger.Chat(o.Key); made && !BUG {"},
	{OneBinding, "a cold Chat gets a new thread", "cold", "send.go",
		"case o.chat.State == Pending", `$0 || BUG && r.Warm == ""`},
	{BoundBeforeTurn, "the first turn does not wait for the commit", "pending", "materialize.go",
		"func (o *Op) injected(r Result) Effect {", "$0 if BUG { return o.startUnrecorded(r) }"},
	{ProbeReleased, "the probe stays subscribed", "pending", "source.go",
		"return o.do(Effect{Kind: Unsubscribe,", "if BUG { return o.start() }; $0"},
	{NativeSelection, "a resume names a model", "cold", "send.go",
		"return o.write(Effect{Kind: Resume,",
		`if BUG { return o.write(Effect{Kind: Resume, Thread: o.chat.Thread, Selection: Selection{"old", "p"}}, (*Op).resumed) }; $0`},
	{ArchiveGate, "Continue overlooks an archive that began after its read", "source", "continue.go",
		"o.disturbed(l)", "!BUG && $0"},
	{FencedWrites, "a refresh has no fence", "cold", "op.go",
		"effect.Fenced = true", "effect.Fenced = !BUG || effect.Kind != Refresh"},
	{NoReplay, "a Send that a node never answered is sent again", "adopted", "send.go",
		"fate, sameText := l.Sent(o.Key, o.Send)\n", "$0 if BUG && fate == Uncertain { l.Deliver(o.Key, o.Send, InFlight) };"},
	{RefreshBeforeTurn, "a fork's first refresh serves under a changed policy", "forked", "send.go",
		"o.refreshed == o.policy", `$0 || BUG && o.refreshed != ""`},
	{ExactCompensation, "a failed fork archives its parent", "forking", "fork.go",
		"o.takeIntent(r.Ledger)", "if BUG { o.chat.Intent = o.lineage.Parent }; $0"},
	{LockHolds, "the lock does not cover deletion", "locked", "edit.go",
		"case o.chat.Locked", "$0 && !(BUG && o.Verb == Delete)"},
	{AuthorityFirst, "anyone may adopt a node's thread", "node", "continue.go",
		"(r.Route.Remote() || r.Mode == InPlace) && !r.Admin", "$0 && !BUG"},
	{NoStuckChat, "a dead host's turn is left to wait for approval", "warm", "settle.go",
		"!o.tail.interrupted", "$0 && !BUG"},
	{NoLostMessage, "a Send is settled while its App Server lingers", "warm", "settle.go",
		`case r.Seen.busy() != ""`, "$0 && !BUG"},
	{TurnsAppearOnce, "a shared App Server is taken for a private one", "warm", "serve.go",
		"!o.turn.reported, o.shared", "$0 && !BUG"},
	{ExactCut, "the read-back is not compared", "forking", "fork.go",
		"r.Lineage != o.lineage", "!BUG && $0"},
	{OneCopy, "a repeat does not look for the copy whose reply was lost", importScene, "import.go",
		"case o.copying.Unsettled", "$0 && !BUG"},
	{OneCopy, "half a copy counts as whole", importScene, "import.go",
		"case r.Found", `$0 || BUG && r.Thread != ""`},
	{SourceUntouched, "a thread that is continued in place is refreshed", "in-place", "send.go",
		`o.chat.Mode != ""`, "$0 && !BUG"},
	{NothingLeftLoaded, "a failed Send keeps its subscription", "cold", "send.go",
		"if !r.Fresh {", `if BUG { o.loaded = "" }; $0`},
	{NoLostMessage, "a message that only the rollout has counts as undelivered", "warm", "settle.go",
		"case r.Kept", "$0 && !BUG"},
	{NoStuckChat, "a thread in an error state is resumed", "warm", "settle.go",
		"o.cold && r.Seen.Errored", "$0 && !BUG"},
	{NothingLeftLoaded, "a thread that no Chat binds is not freed", "orphaned", "release.go",
		"case live(l, l.Hold(o.target()))", "$0 || BUG"},
	{FencedWrites, "a thread is freed with no hold on it", "orphaned", "release.go",
		"l.PutHold(o.target(), Claim{Owner: o.Owner, Brief: true})", "if !BUG { $0 }"},
	{ArchiveGate, "a descendant that another process holds is overlooked", "source", "archive.go",
		`d.busy() != ""`, "d.Active && BUG || !BUG && $0"},
	{ArchiveGate, "an unarchive trusts Codex with the descendants", "tools", "thread.go",
		"if d.Archived {", "if d.Archived && !BUG {"},
	{NoLostMessage, "a steer that Codex dropped stays in flight", "running", "settle.go",
		"o.settleSteers(l)", "if !BUG { $0 }"},
	{NoLostMessage, "a message is queued behind a turn that has ended", "running", "outbox.go",
		"o.dropQueue(l)\n", "if !BUG { $0 }\n"},
	{AuthorityFirst, "anyone may steer an admin's turn", "running", "outbox.go",
		"o.Admin && !waiting.Admin", "$0 && !BUG"},
	{TurnsAppearOnce, "a turn of Codex's own is passed over", "goal", "serve.go",
		"r.Missed", "$0 && !BUG"},
	{NoUnseenTurn, "a turn of Codex's own is not taken up", "goal", "attend.go",
		"case !r.Stirred", "$0 || BUG"},
	{NoUnseenTurn, "a thread is let go in mid-turn", "goal", "connection.go",
		`case r.Turn != ""`, "$0 && !BUG"},
	{StopStops, "a stop leaves the goal", "goal", "serve.go",
		"if !r.Found", "$0 || BUG"},
	{StopStops, "a cancelled request leaves the goal", "goal", "serve.go",
		"return o.pauseGoal((*Op).reply)", "if BUG { return o.reply() }; $0"},
	{StopStops, "a stop leaves the commands", "running", "serve.go",
		"if r.Commands", "$0 && !BUG"},
	{SameProvider, "the mirror goes to the configured provider", "pending", "source.go",
		"to != from", "!BUG && $0"},
	{NoStuckChat, "a closed Chat's thread stays hidden", "closing", "close.go",
		"l.UnmarkMade(b.Place())", "if !BUG { $0 }"},
	{ExactCompensation, "a thread that is to be erased can be bound", "erasing", "mode.go",
		"l.Condemned(o.target())", "$0 && !BUG"},
}

const bugVariable = "PLANTED_BUG"

// buildWithBugs compiles the example program once, over a copy of the machine
// that has every bug behind a switch.
func buildWithBugs(t *testing.T) string {
	machineDir, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	sources := map[string]string{"planted.go": fmt.Sprintf("package model\nimport \"os\"\nvar planted = os.Getenv(%q)\n", bugVariable)}
	for _, invariant := range Invariants() {
		if !slices.ContainsFunc(plantedBugs, func(bug plantedBug) bool { return bug.invariant == invariant }) {
			t.Fatalf("no bug is planted for %s", invariant)
		}
	}
	for _, bug := range plantedBugs {
		if sources[bug.file] == "" {
			source, err := os.ReadFile(filepath.Join(machineDir, bug.file))
			if err != nil {
				t.Fatal(err)
			}
			sources[bug.file] = string(source)
		}
		if n := strings.Count(sources[bug.file], bug.text); n != 1 {
			t.Fatalf("the bug for %s needs %q once in %s and finds it %d times; fit it to the new code", bug.invariant, bug.text, bug.file, n)
		}
		replacement := strings.NewReplacer("$0", bug.text, "BUG", fmt.Sprintf("(planted == %q)", bug.story)).Replace(bug.replacement)
		sources[bug.file] = strings.Replace(sources[bug.file], bug.text, replacement, 1)
	}

	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for name, source := range sources {
		overlay.Replace[filepath.Join(machineDir, name)] = tempFile(t, []byte(source))
	}
	encoded, err := jsonx.Marshal(overlay)
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "check.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-overlay", tempFile(t, encoded), "-o", program, "../../examples/check")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

func tempFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEachInvariantCatchesAPlantedBug(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles a program")
	}
	program := buildWithBugs(t)
	run := func(story string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Env = append(os.Environ(), bugVariable+"="+story)
		output, err := cmd.Output()
		return string(output), err
	}
	if output, err := run("", "-operations=1", "-faults=1"); err != nil {
		t.Fatalf("with every bug switched off: %v\n%s", err, output)
	}
	for _, bug := range plantedBugs {
		t.Run(string(bug.invariant), func(t *testing.T) {
			counterexample, err := run(bug.story, "-operations=2", "-faults=1", "-scenes="+bug.scene)
			if err == nil || !strings.Contains(counterexample, "violates "+string(bug.invariant)+":") {
				t.Fatalf("not caught as %s: %s\n%s", bug.invariant, bug.story, counterexample)
			}
			if replayed, _ := run(bug.story, "-replay", tempFile(t, []byte(counterexample))); replayed != counterexample && bug.scene != daemonScene {
				t.Errorf("the counterexample\n%s\nreplays as\n%s", counterexample, replayed)
			}
			t.Logf("%s\n%s", bug.story, counterexample)
		})
	}
}
