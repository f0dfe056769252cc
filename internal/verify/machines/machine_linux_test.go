package machines

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/openclawtest"
)

// programVariable carries the built command into the namespace.
const programVariable = "CODEXSUP_TEST_PROGRAM"

// unfit says why these tests cannot run here.
var unfit error

func TestMain(m *testing.M) {
	flag.Parse()
	if !testing.Short() {
		unfit = isolate()
	}
	m.Run()
	if program := os.Getenv(programVariable); program != "" {
		os.RemoveAll(filepath.Dir(program))
	}
}

// isolate first does what may need the network.
func isolate() error {
	if os.Getenv(programVariable) == "" {
		if _, err := codextest.Find(context.Background(), nil); err != nil {
			return err
		}
		dir, err := os.MkdirTemp("", "machines")
		if err != nil {
			return err
		}
		program := filepath.Join(dir, "codexsup")
		os.Setenv(programVariable, program)
		if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../../../examples/codexsup").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	return openclawtest.Isolate()
}

// machine has a Codex home and a state folder.
type machine struct {
	t     *testing.T
	home  *codextest.Home
	state string
	// enter comes before each command, to run it in another namespace.
	enter []string
}

func newMachine(t *testing.T) *machine {
	switch {
	case testing.Short():
		t.Skip("it starts Codex")
	case unfit != nil && os.Getenv("CI") == "":
		t.Skip(unfit)
	}
	expect.OK(t, unfit)
	return &machine{t: t, home: codextest.NewHome(t), state: t.TempDir()}
}

func (m *machine) command(args ...string) *exec.Cmd {
	args = slices.Concat(m.enter, args)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(m.home.Env(), "PATH="+os.Getenv("PATH"), "CODEXSUP_HOME="+m.state, "NO_PROXY=127.0.0.1,192.0.2.1")
	return cmd
}

// shell runs another program than ours.
func (m *machine) shell(line string) {
	m.t.Helper()
	if output, err := m.command(strings.Fields(line)...).CombinedOutput(); err != nil {
		m.t.Fatalf("%s: %v: %s", line, err, output)
	}
}

// process is a program whose output, both streams together, is read by line.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	lines chan string
}

func (m *machine) codexsup(args ...string) *process {
	return m.start(append([]string{os.Getenv(programVariable)}, args...)...)
}

func (m *machine) start(args ...string) *process {
	p := &process{t: m.t, cmd: m.command(args...), lines: make(chan string, 1<<16)}
	output := expect.Must(p.cmd.StdoutPipe())(m.t)
	p.cmd.Stderr = p.cmd.Stdout
	expect.OK(m.t, p.cmd.Start())
	go func() {
		defer close(p.lines)
		for scanner := bufio.NewScanner(output); scanner.Scan(); {
			p.lines <- scanner.Text()
		}
	}()
	m.t.Cleanup(func() { p.end(syscall.SIGTERM) })
	return p
}

// await returns the first group of the next line that matches.
func (p *process) await(pattern string) string {
	p.t.Helper()
	want, passed := regexp.MustCompile(pattern), ""
	for line := range p.lines {
		if match := want.FindStringSubmatch(line); match != nil {
			return match[len(match)-1]
		}
		passed += line + "\n"
	}
	p.t.Fatalf("%v ended without %s:\n%s", p.cmd.Args, pattern, passed)
	return ""
}

func (p *process) end(signal os.Signal) {
	_ = p.cmd.Process.Signal(signal) // it may have ended
	_ = p.cmd.Wait()
}

// obey has the model run each message as a command, and then say so in pieces.
func obey(request codextest.Request) codextest.Reply {
	if request.AfterTool {
		return codextest.Stream("I ran ", request.UserText(), ".")
	}
	return codextest.Command(request.UserText())
}
