//go:build unix

package proc_test

import (
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/internal/proc"
)

func TestAGrandchildDoesNotOutliveTheChild(t *testing.T) {
	for name, end := range map[string]func(*proc.Child, io.Closer){
		"killed":  func(child *proc.Child, _ io.Closer) { child.Kill() },
		"exiting": func(_ *proc.Child, stdin io.Closer) { stdin.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			output, held, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer output.Close()
			cmd := exec.Command("/bin/sh", "-c", "sleep 600 & echo; read x")
			cmd.Stdout = held
			stdin, _ := cmd.StdinPipe()
			child, err := proc.Start(cmd)
			held.Close()
			if err != nil {
				t.Fatal(err)
			}
			if err := child.Tether(0); err != nil {
				t.Fatal(err)
			}
			_ = output.SetReadDeadline(time.Now().Add(2 * time.Minute))
			if _, err := output.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}

			end(child, stdin)
			// The pipe ends only once every process that holds it is gone.
			if _, err := io.ReadAll(output); err != nil {
				t.Errorf("the grandchild lives on: %v", err)
			}
			if child.Wait() == nil {
				t.Error("Wait hides the failure")
			}
		})
	}
}
