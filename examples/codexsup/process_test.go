package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/codexsup/go-sdk/internal/verify/pty"
)

// patience is generous, because the machine may be busy.
const patience = 3 * time.Minute

// process is a codexsup that a script can watch and type at while it runs.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr output
	keys           io.Writer
	done           chan struct{}
	// seen is how much of each stream await has gone past.
	seen [2]int
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// spawn starts codexsup. A first argument of <FILE is its standard input, pipe
// lets the script type that, and tty=COLUMNS puts it on a terminal, whose
// screen is its stdout.
func (w *world) spawn(ts *testscript.TestScript, args []string) *process {
	p := &process{cmd: exec.Command("codexsup"), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = ts.MkAbs("."), &p.stdout, &p.stderr
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "CODEX_HOME", "CODEX_BIN", "HTTPS_PROXY", "NO_PROXY", "CODEXSUP_HOME", "CODEXSUP_TOKEN", "NO_COLOR", "OPENCLAW_CODEX_SUPERVISOR_ALLOW_RAW_TRANSCRIPTS", "GOCOVERDIR", "GORACE"} {
		p.cmd.Env = append(p.cmd.Env, name+"="+ts.Getenv(name))
	}
	p.cmd.Env = append(p.cmd.Env, w.env...)
	var copying sync.WaitGroup
	if file, ok := strings.CutPrefix(args[0], "<"); ok {
		p.cmd.Stdin, args = strings.NewReader(ts.ReadFile(file)), args[1:]
	} else if args[0] == "pipe" {
		keys, err := p.cmd.StdinPipe()
		ts.Check(err)
		p.keys, args = keys, args[1:]
	} else if width, ok := strings.CutPrefix(args[0], "tty="); ok {
		columns, err := strconv.Atoi(width)
		ts.Check(err)
		screen, line, err := pty.Attach(p.cmd, columns)
		ts.Check(err)
		defer line.Close()
		p.keys, args = screen, args[1:]
		copying.Go(func() {
			defer screen.Close()
			_, _ = io.Copy(&p.stdout, screen) // it ends with an error when the process does
		})
	}
	p.cmd.Args = slices.Concat(p.cmd.Args, w.flags, args)
	ts.Check(p.cmd.Start())
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // wait checks the status
		copying.Wait()
	}()
	ts.Defer(func() {
		_ = p.cmd.Process.Signal(syscall.SIGTERM)
		kill := time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() })
		defer kill.Stop()
		<-p.done
	})
	return p
}

func (p *process) fail(ts *testscript.TestScript, format string, args ...any) {
	ts.Fatalf("%v: %s\nstdout:\n%s\nstderr:\n%s", p.cmd.Args, fmt.Sprintf(format, args...), &p.stdout, &p.stderr)
}

func (p *process) wait(ts *testscript.TestScript, status string) {
	select {
	case <-p.done:
	case <-time.After(patience):
		p.fail(ts, "it did not end")
	}
	if got := strconv.Itoa(p.cmd.ProcessState.ExitCode()); got != status {
		p.fail(ts, "exit status %s, want %s", got, status)
	}
}

// finish makes the process's output the script's stdout and stderr.
func (p *process) finish(ts *testscript.TestScript, status string) {
	p.wait(ts, status)
	fmt.Fprint(ts.Stdout(), &p.stdout)
	fmt.Fprint(ts.Stderr(), &p.stderr)
}

// await waits for the next match in either stream, and returns its groups.
func (p *process) await(ts *testscript.TestScript, pattern string) []string {
	want := regexp.MustCompile("(?m)" + pattern)
	for deadline, ended := time.Now().Add(patience), false; ; {
		for i, stream := range []*output{&p.stdout, &p.stderr} {
			text := stream.String()[p.seen[i]:]
			if at := want.FindStringIndex(text); at != nil {
				p.seen[i] += at[1]
				return want.FindStringSubmatch(text)
			}
		}
		if ended || time.Now().After(deadline) {
			p.fail(ts, "%s never came", pattern)
		}
		select {
		case <-p.done:
			ended = true
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// start NAME ARGS... leaves codexsup running.
func (w *world) start(ts *testscript.TestScript, args []string) {
	w.processes[args[0]] = w.spawn(ts, args[1:])
}

// await NAME REGEXP prints the match.
func (w *world) await(ts *testscript.TestScript, args []string) {
	fmt.Fprintln(ts.Stdout(), w.processes[args[0]].await(ts, args[1])[0])
}

// type NAME TEXT types at the process's terminal. TEXT has Go's escapes, but for the double quote.
func (w *world) typeText(ts *testscript.TestScript, args []string) {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
	ts.Check(err)
	_, err = io.WriteString(w.processes[args[0]].keys, text)
	ts.Check(err)
}

// signal NAME INT|TERM|HUP|KILL
func (w *world) signal(ts *testscript.TestScript, args []string) {
	signals := map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP, "KILL": os.Kill}
	ts.Check(w.processes[args[0]].cmd.Process.Signal(signals[args[1]]))
}

// ended NAME STATUS waits for the end, and prints all of the output.
func (w *world) ended(ts *testscript.TestScript, args []string) {
	w.processes[args[0]].finish(ts, args[1])
}
