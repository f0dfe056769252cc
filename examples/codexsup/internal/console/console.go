package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/term"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/textx"
)

// Console is safe for concurrent use.
type Console struct {
	// Out takes results. Err takes progress, warnings and prompts.
	Out, Err *Stream
	// Keyboard is nil when nobody is there to answer.
	Keyboard *Keyboard

	mu sync.Mutex
	// status says that a line of progress is on the screen.
	status bool
	row    pinned
}

// Stream is standard output or standard error.
type Stream struct {
	// Width is the number of columns to fit, or 0 for as many as it takes.
	Width int

	console *Console
	file    io.Writer
	live    bool
	colour  bool
	midLine bool
	// held is the start of a line that waits while a row is pinned.
	held []byte
	err  error
}

// Style is how text looks where there is colour.
type Style string

// The styles, from the terminal's own palette so that they suit any theme.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Open returns the process's console.
func Open() *Console {
	c := new(Console)
	c.Out, c.Err = c.stream(os.Stdout), c.stream(os.Stderr)
	if term.IsTerminal(int(os.Stdin.Fd())) && c.Err.Width > 0 {
		c.Keyboard = &Keyboard{screen: c.Err, input: os.Stdin, changed: make(chan struct{}, 1)}
	}
	return c
}

func (c *Console) stream(file *os.File) *Stream {
	s := &Stream{console: c, file: file}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil {
		if s.Width = width; width == 0 {
			s.Width = 80
		}
		s.live = os.Getenv("TERM") != "dumb" && understandsEscapes(file)
		s.colour = s.live && os.Getenv("NO_COLOR") == ""
	}
	return s
}

// Printf writes plain text.
func (s *Stream) Printf(format string, args ...any) { s.Paint(Plain, format, args...) }

// Paint writes text in a style.
func (s *Stream) Paint(style Style, format string, args ...any) {
	s.write(s.styled(style, inert(fmt.Sprintf(format, args...))))
}

// Write makes a Stream fit for a logger.
func (s *Stream) Write(p []byte) (int, error) {
	s.Printf("%s", p)
	return len(p), nil
}

// JSON writes v as an indented document, a piece at a time.
func (s *Stream) JSON(v any) error {
	if err := jsonx.WriteIndented(jsonWriter{s}, v); err != nil {
		return err
	}
	s.write("\n")
	return s.Failure()
}

type jsonWriter struct{ stream *Stream }

func (w jsonWriter) Write(p []byte) (int, error) {
	w.stream.write(textx.InertJSON(string(p)))
	return len(p), nil
}

// JSONLine writes v on one line.
func (s *Stream) JSONLine(v any) error {
	data, err := jsonx.Marshal(v)
	if err != nil {
		return err
	}
	s.write(textx.InertJSON(string(data)) + "\n")
	return s.Failure()
}

// EndLine ends the line, if one was begun.
func (s *Stream) EndLine() {
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	if s.midLine {
		s.writeLocked("\n")
	}
}

// Break moves past the "^C" that a terminal has echoed.
func (c *Console) Break() {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.Keyboard != nil && c.Keyboard.holds > 0:
		c.endLinesLocked()
	case c.Err.Width > 0:
		c.Out.midLine = c.Out.midLine && c.Out.Width == 0
		c.Err.writeLocked("\n")
	}
}

// ErrClosed means that the reader has left, as `head` does.
var ErrClosed = errors.New("the output was closed")

// Failure returns why a write failed, if one has. Later writes are dropped.
func (s *Stream) Failure() error {
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	return s.err
}

func (s *Stream) styled(style Style, text string) string {
	body := strings.TrimRight(text, "\n")
	if style == Plain || !s.colour || body == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + body + "\x1b[m" + text[len(body):]
}

func (s *Stream) write(text string) {
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	s.writeLocked(text)
}

func (s *Stream) writeLocked(text string) {
	s.console.clearLocked()
	if text == "" || s.err != nil {
		return
	}
	// On one screen, a remark does not go on from the middle of a reply's line.
	if out := s.console.Out; s != out && s.Width > 0 && out.Width > 0 && out.midLine {
		out.writeLocked("\n")
	}
	s.midLine = !strings.HasSuffix(text, "\n")
	if s.console.row.shown && s.Width > 0 {
		s.aboveRowLocked(text)
	} else {
		s.send(text)
	}
}

func (s *Stream) send(text string) {
	if text == "" || s.err != nil {
		return
	}
	const windowsNoData = syscall.Errno(232)
	switch _, err := io.WriteString(s.file, text); {
	case errors.Is(err, syscall.EPIPE), runtime.GOOS == "windows" && errors.Is(err, windowsNoData):
		s.err = ErrClosed
	case err != nil:
		s.err = fmt.Errorf("the output is incomplete: %w", err)
	}
}

// Status shows a line of progress until the next output. It reports false
// where a line cannot be redrawn.
func (c *Console) Status(format string, args ...any) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Err.live && !c.row.shown && !c.Err.midLine && !c.Out.midLine {
		c.status = true
		line := displaywidth.TruncateString(Line(fmt.Sprintf(format, args...)), c.Err.Width-1, "…")
		_, _ = io.WriteString(c.Err.file, "\r"+c.Err.styled(Dim, line)+"\x1b[K") // progress may be lost
	}
	return c.Err.live
}

// ClearStatus removes the line of progress.
func (c *Console) ClearStatus() { c.Err.write("") }

func (c *Console) clearLocked() {
	if c.status {
		c.status = false
		_, _ = io.WriteString(c.Err.file, eraseRow)
	}
}
