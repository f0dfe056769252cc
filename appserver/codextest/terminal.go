package codextest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/internal/verify/pty"
)

var (
	escapeSequence = regexp.MustCompile(`\x1b\[[0-9;?<>= ]*[a-zA-Z]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)`)
	titleSequence  = regexp.MustCompile(`\x1b\]0;([^\x07\x1b]*)[\x07\x1b]`)
)

// Terminal is Codex's own terminal program, run in a pseudo-terminal.
//
// It asks the model for a title beside its first turn, so give the model a
// [Model.Script], and no queue.
type Terminal struct {
	// Kill ends the program at once. It may be called again.
	Kill func()

	tb     TB
	screen *os.File
	exited chan struct{}

	mu     sync.Mutex
	output []byte
}

// Terminal starts Codex's terminal on a first prompt, in a read-only sandbox
// that asks for approval. It runs its thread in the home's [Daemon] if there
// is one, and else by itself. It works on Linux only.
func (h *Home) Terminal(tb TB, prompt string) *Terminal {
	tb.Helper()
	h.Configure(fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"", h.Work))
	args := []string{"--sandbox", "read-only", "--ask-for-approval", "on-request"}
	if !h.hasDaemon() {
		// Any override keeps the terminal from starting a daemon of its own.
		args = append(args, "-c", "check_for_update_on_startup=false")
	}
	cmd := exec.CommandContext(context.Background(), h.Codex, append(args, "--", prompt)...)
	cmd.Dir = h.Work
	cmd.Env = append(append(os.Environ(), h.Env()...), "TERM=xterm-256color")
	screen, line, err := pty.Attach(cmd, 120)
	h.must(err)
	defer line.Close()
	h.must(cmd.Start())

	t := &Terminal{tb: tb, screen: screen, exited: make(chan struct{})}
	go t.read()
	t.Kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = screen.Close()
	})
	tb.Cleanup(t.Kill)
	return t
}

// read keeps what the program draws, and answers its questions about the terminal.
func (t *Terminal) read() {
	defer close(t.exited)
	for chunk := make([]byte, 64<<10); ; {
		n, err := t.screen.Read(chunk)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.output = append(t.output, chunk[:n]...)
		t.mu.Unlock()
		if bytes.Contains(chunk[:n], []byte("\x1b[6n")) {
			t.Press("\x1b[1;1R") // where the cursor is
		}
		if bytes.Contains(chunk[:n], []byte("\x1b[c")) {
			t.Press("\x1b[?62c") // what kind of terminal this is
		}
	}
}

// Press sends keys.
func (t *Terminal) Press(keys string) { _, _ = t.screen.WriteString(keys) }

// Submit pastes a prompt and presses Enter.
func (t *Terminal) Submit(prompt string) { t.Press("\x1b[200~" + prompt + "\x1b[201~\r") }

// Shown reports whether the words of text have been drawn, in order. The program
// may draw other things between them.
func (t *Terminal) Shown(text string) (found bool) {
	drawn := strings.Join(t.words(), "")
	for word := range strings.FieldsSeq(text) {
		if _, drawn, found = strings.Cut(drawn, word); !found {
			return false
		}
	}
	return true
}

func (t *Terminal) words() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Fields(string(escapeSequence.ReplaceAll(t.output, []byte(" "))))
}

// Asking reports whether the program has a prompt for approval open, which it tells by its title.
func (t *Terminal) Asking() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	titles := titleSequence.FindAllSubmatch(t.output, -1)
	return len(titles) > 0 && bytes.Contains(titles[len(titles)-1][1], []byte("Action Required"))
}

// Await waits until done, and fails the test with what was drawn if that never comes.
func (t *Terminal) Await(what string, done func() bool) {
	t.tb.Helper()
	for deadline := time.After(patience); !done(); {
		select {
		case <-t.exited:
			t.tb.Fatalf("codextest: the terminal exited before %s:\n%s", what, strings.Join(t.words(), " "))
		case <-deadline:
			t.tb.Fatalf("codextest: gave up waiting until %s:\n%s", what, strings.Join(t.words(), " "))
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// AwaitText waits until text has been drawn.
func (t *Terminal) AwaitText(text string) {
	t.tb.Helper()
	t.Await(fmt.Sprintf("it shows %q", text), func() bool { return t.Shown(text) })
}
