package appserver

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/internal/proc"
)

const (
	exitGrace   = 3 * time.Second // for Codex to save its turns once its input closes
	orphanGrace = time.Second     // the same, when this program has died
	stderrKept  = 2 << 10
)

// MaxThreads is how many threads an App Server of our own has descriptors for.
// Past that, the turns that it is already running begin to fail.
func MaxThreads() int {
	// A thread at rest has two. The rest are for its requests and commands.
	const own, each = 64, 4
	return max(1, (proc.FileLimit()-own)/each)
}

// child is an App Server of our own, as a stream.
type child struct {
	*proc.Child
	stdin, stdout *os.File
	stderr        tail
	started       time.Time
	ready         chan struct{} // closed once the handshake is answered
}

func startChild(o Options) (*child, error) {
	path, env, err := o.Executable()
	if err != nil {
		return nil, err
	}
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, err
	}
	defer theirOut.Close()

	c := &child{stdin: stdin, stdout: stdout, started: time.Now(), ready: make(chan struct{})}
	cmd := exec.Command(path, o.arguments()...)
	cmd.Dir, cmd.Env = o.Dir, env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirIn, theirOut, &c.stderr
	if c.Child, err = proc.Start(cmd); err != nil {
		stdin.Close()
		stdout.Close()
		return nil, fmt.Errorf("cannot start Codex: %w", err)
	}
	return c, nil
}

// tether waits for the handshake because Codex must not be killed before it:
// see Close. Until then, its closed input is what ends an orphan.
func (c *child) tether() error {
	close(c.ready)
	return c.Tether(orphanGrace)
}

func (c *child) Write(p []byte) (int, error) { return c.stdin.Write(p) }

func (c *child) Read(p []byte) (int, error) {
	n, err := c.stdout.Read(p)
	if err == io.EOF {
		err = c.explain(err)
	}
	return n, err
}

// explain replaces a broken pipe's error with the reason why Codex left.
func (c *child) explain(err error) error {
	if !c.ExitsWithin(exitGrace) {
		return err
	}
	return &exitError{status: c.Wait(), stderr: strings.TrimSpace(string(c.stderr))}
}

// Close asks Codex to leave and kills it if it does not, unless it is building
// its index: killed then, it leaves a claim that stops every Codex on that
// home from starting. Left alone, it finishes, finds its input closed and exits.
func (c *child) Close() error {
	defer c.stdout.Close()
	c.stdin.Close()
	for deadline := time.Now().Add(exitGrace); time.Now().Before(deadline); {
		if c.ExitsWithin(exitGrace / 6) {
			return nil
		}
		if c.mayBeIndexing() {
			return nil
		}
	}
	c.Kill()
	c.ExitsWithin(exitGrace)
	return nil
}

// mayBeIndexing reports whether Codex is still starting and may have its state
// database open. Many settings can move that, so no folder is looked at.
func (c *child) mayBeIndexing() bool {
	select {
	case <-c.ready:
		return false
	default:
		return c.MayHaveOpen("state_*.sqlite*")
	}
}

// exitError is the end of a child that we did not ask to leave.
type exitError struct {
	status error
	stderr string
}

func (e *exitError) Error() string {
	text := "Codex exited"
	if e.status != nil {
		text += " (" + e.status.Error() + ")"
	}
	if e.stderr != "" {
		text += fmt.Sprintf(", saying %q", e.stderr)
	}
	return text
}

// contended reports whether Codex lost a race for its database to another start.
func (e *exitError) contended() bool {
	text := strings.ToLower(e.stderr)
	return slices.ContainsFunc([]string{"sqlite", "database is locked", "backfill"}, func(sign string) bool {
		return strings.Contains(text, sign)
	})
}

// tail keeps the last bytes written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = slices.Delete(*t, 0, max(0, len(*t)-stderrKept))
	return len(p), nil
}
