package examples

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

// run builds a program with the real environment and runs it in a throwaway one.
func run(t *testing.T, home *codextest.Home, source string, args ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "example.exe")
	output(t, exec.Command("go", "build", "-o", program, source))
	cmd := exec.Command(program, args...)
	cmd.Env = append(append(os.Environ(), home.Env()...), "CODEXSUP_HOME="+t.TempDir())
	return output(t, cmd)
}

func TestCatalog(t *testing.T) {
	home := codextest.NewHome(t)
	billing := home.Add(codextest.Thread{Name: "Billing bug"})
	home.Add(codextest.Thread{Name: "Other"})
	if got, want := run(t, home, "./catalog", "billing"), billing.ID+" \"Billing bug\"\n"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestBranch(t *testing.T) {
	home := codextest.NewHome(t)
	source := home.Add(codextest.Thread{})
	if got, want := run(t, home, "./branch", source.ID, "go on"), fmt.Sprintf("completed: %q\n", codextest.Echo("go on")); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestReadmeProgram(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	program := regexp.MustCompile("(?s)```go\r?\n(package main.*?)```").FindSubmatch(readme)
	if program == nil {
		t.Fatal("the README has no Go program")
	}
	source := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(source, program[1], 0o600); err != nil {
		t.Fatal(err)
	}
	home := codextest.NewHome(t)
	home.Add(codextest.Thread{Name: "Billing bug"})
	home.Model.Enqueue(codextest.Say("Only the tests are left."))
	if got := run(t, home, source); !strings.Contains(got, "Only the tests are left.") {
		t.Fatalf("it printed %q", got)
	}
}
