package examples

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/internal/verify/expect"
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
	return output(t, command(t, home, build(t, source), args...))
}

func build(t *testing.T, source string) (program string) {
	t.Helper()
	program = filepath.Join(t.TempDir(), "example.exe")
	output(t, exec.Command("go", "build", "-o", program, source))
	return program
}

func command(t *testing.T, home *codextest.Home, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(append(os.Environ(), home.Env()...), "CODEXSUP_HOME="+t.TempDir())
	return cmd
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

func TestBot(t *testing.T) {
	home := codextest.NewHome(t)
	home.Add(codextest.Thread{Name: "Billing bug", Turns: []codextest.Turn{{User: "It was charged twice.", Assistant: "I see."}}})
	bot := build(t, "./bot")
	try := func(file string, flags ...string) {
		t.Helper()
		home.Model.Enqueue(codextest.Commands("touch "+file, "touch refused"), codextest.Say("All done."))
		out := output(t, command(t, home, bot, append(flags, "-allow", "touch "+file, "charged twice", "go on")...))
		expect.Contains(t, out, `"Billing bug" needs approval: "touch `, `"Billing bug" finished: "All done."`)
		made := expect.Must(filepath.Glob(filepath.Join(home.Work, "*")))(t)
		if !slices.Contains(made, filepath.Join(home.Work, file)) || slices.Contains(made, filepath.Join(home.Work, "refused")) {
			t.Errorf("allowed to make %s, it left %q", file, made)
		}
	}
	try("here")

	for _, variable := range append(home.Env(), "CODEXSUP_HOME="+t.TempDir()) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	gw := expect.Must(gateway.Open(gateway.Options{}))(t)
	defer gw.Close()
	sup := expect.Must(codexsup.Open(t.Context(), codexsup.Options{Fleet: gw}))(t)
	defer sup.Close()
	server := httptest.NewServer(gw.Handler(sup))
	defer server.Close()
	t.Setenv("CODEXSUP_TOKEN", gw.Token())
	try("there", "-url", server.URL)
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
