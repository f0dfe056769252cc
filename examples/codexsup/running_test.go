package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

func init() {
	scriptCommands["until"] = (*world).until
	scriptCommands["picture"] = (*world).picture
	scriptCommands["configure"] = (*world).configure
	scriptedVerbs["look"] = func(request codextest.Request, _ string) codextest.Reply {
		return codextest.Say(fmt.Sprintf("I see %d.", len(request.Input[len(request.Input)-1].Images)))
	}
	scriptedVerbs["checklist"] = func(request codextest.Request, _ string) codextest.Reply {
		if !request.AfterTool {
			return codextest.UpdatePlan(1, "read", "mend", "test")
		}
		return codextest.Say("Planned.").WithUsage(12000, 0, 300).WithLimit(90, 5*time.Hour, time.Now().Add(time.Hour))
	}
}

// until REGEXP ARGS... repeats a command until its standard output matches, and prints that.
func (w *world) until(ts *testscript.TestScript, args []string) {
	want := regexp.MustCompile("(?m)" + args[0])
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		p := w.spawn(ts, args[1:])
		if <-p.done; want.MatchString(p.stdout.String()) {
			fmt.Fprint(ts.Stdout(), &p.stdout)
			return
		}
		if time.Now().After(deadline) {
			p.fail(ts, "%s never came", args[0])
		}
	}
}

// picture FILE writes a small PNG.
func (*world) picture(ts *testscript.TestScript, args []string) {
	var data bytes.Buffer
	ts.Check(png.Encode(&data, image.NewGray(image.Rect(0, 0, 8, 8))))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data.Bytes(), 0o600))
}

// configure plan-tool|FILE adds to Codex's configuration.
func (w *world) configure(ts *testscript.TestScript, args []string) {
	if args[0] == "plan-tool" {
		w.home.Configure(codextest.PlanTool)
	} else {
		w.home.Configure(ts.ReadFile(args[0]))
	}
}

func TestADiffIsSummedUpByItsHunks(t *testing.T) {
	diff := strings.Join([]string{
		"diff --git a/x b/x", "--- a/x", "+++ b/x", "@@ -1,2 +1,2 @@", "--- a comment", "+++ another", " same",
		"diff --git a/y b/y", "--- /dev/null", "+++ b/y", "@@ -0,0 +1 @@", "+new",
	}, "\n")
	if got, want := diffText(diff), "2 files changed, +2 -1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
