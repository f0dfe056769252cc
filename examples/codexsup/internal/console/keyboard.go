package console

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/term"
)

// Keyboard reads what a person types, for one prompt at a time.
type Keyboard struct {
	screen *Stream
	input  *os.File
	// scripted is what is typed at every prompt, where there is no input.
	scripted string

	// holds counts those who want the keys one by one, and restore undoes that.
	holds   int
	restore func()
	// message outlasts a prompt, so that no answer to a question takes its place.
	// The console's lock guards it.
	message draft
	// changed has the prompt that is open draw its draft again.
	changed chan struct{}

	listen sync.Once
	// typed has each read of the input. It is closed when the terminal has gone.
	typed chan string
}

// burst is the longest pause within one paste.
const burst = 30 * time.Millisecond

// ErrGone means that the terminal was closed, which is no answer to anything.
var ErrGone = errors.New("the terminal was closed")

// Script gives the console a keyboard that types answer at every prompt.
func (c *Console) Script(answer string) { c.Keyboard = &Keyboard{screen: c.Err, scripted: answer} }

// Hold keeps the terminal from showing keys by itself until release is called,
// so that what is typed between two prompts appears once, at the second.
func (k *Keyboard) Hold() (release func()) {
	k.screen.console.mu.Lock()
	defer k.screen.console.mu.Unlock()
	if k.holds++; k.holds == 1 && k.input != nil {
		k.restore, _ = keyByKey(k.input) // without it, lines still arrive whole
	}
	return func() {
		k.screen.console.mu.Lock()
		defer k.screen.console.mu.Unlock()
		if k.holds--; k.holds == 0 && k.restore != nil {
			k.restore()
		}
	}
}

// Read returns the next line, or all the lines of a paste. Ctrl-D is [io.EOF].
func (k *Keyboard) Read(ctx context.Context, prompt string) (string, error) {
	line, err := k.edit(ctx, editing{prompt: prompt, draft: new(draft)})
	return line.Text, err
}

// ReadSecret reads a line without showing it.
func (k *Keyboard) ReadSecret(ctx context.Context, prompt string) (string, error) {
	line, err := k.edit(ctx, editing{prompt: prompt + " ", draft: new(draft), secret: true})
	return line.Text, err
}

// Entered is a message, and the key that ended it.
type Entered struct {
	Text string
	// ByTab is true for Tab, and false for Enter.
	ByTab bool
}

// Compose reads a message. If ctx ends first, the next message starts with what was typed.
func (k *Keyboard) Compose(ctx context.Context, prompt string) (Entered, error) {
	return k.edit(ctx, editing{prompt: prompt, draft: &k.message})
}

// ErrYielded means that the keyboard is free for a question.
var ErrYielded = errors.New("nothing is being typed")

// Interject is Compose while other output goes on. It shows no prompt until a
// key is pressed. Once yield is closed, it returns [ErrYielded] as soon
// as no message is half typed.
func (k *Keyboard) Interject(ctx context.Context, prompt string, yield <-chan struct{}) (Entered, error) {
	return k.edit(ctx, editing{prompt: prompt, draft: &k.message, aside: true, yield: yield})
}

// Draft returns the message that is half typed.
func (k *Keyboard) Draft() string {
	k.screen.console.mu.Lock()
	defer k.screen.console.mu.Unlock()
	return k.message.String()
}

// SetDraft replaces that message. Up brings the old one back.
func (k *Keyboard) SetDraft(text string) {
	k.screen.console.mu.Lock()
	defer k.screen.console.mu.Unlock()
	k.message.take()
	k.message.set(text)
	select {
	case k.changed <- struct{}{}:
	default:
	}
}

// Discard drops what was typed ahead, which must not answer a question that
// the person has not seen.
func (k *Keyboard) Discard() {
	if k.input != nil {
		defer k.Hold()()
		k.rest()
	}
}

// editing is one prompt.
type editing struct {
	prompt        string
	draft         *draft
	secret, aside bool
	yield         <-chan struct{}
}

func (k *Keyboard) edit(ctx context.Context, e editing) (Entered, error) {
	if k.input == nil {
		k.screen.Paint(Bold, "%s", e.prompt)
		k.screen.Printf("%s\n", k.scripted)
		return Entered{Text: k.scripted}, nil
	}
	defer k.Hold()()
	const leastRoom = 10
	if displaywidth.String(e.prompt) > k.screen.Width-leastRoom {
		k.screen.Paint(Bold, "%s\n", e.prompt)
		e.prompt = "> "
	}
	for yield := e.yield; ; {
		blank := k.draw(e)
		var typed string
		if blank && e.yield != nil && yield == nil {
			if typed = k.rest(); typed == "" {
				return Entered{}, ErrYielded
			}
		} else {
			select {
			case <-ctx.Done():
				k.leave(e)
				return Entered{}, ctx.Err()
			case <-yield:
				yield = nil
			case <-k.changed:
			case text, open := <-k.reads():
				if typed = text; !open {
					k.leave(e)
					return Entered{}, ErrGone
				}
			}
		}
		// Only a pause tells a person's Enter from a line break in a paste.
		if strings.ContainsAny(typed, "\r\n\t\x1b") || !utf8.ValidString(typed) {
			typed += k.rest()
		}
		if entered, ended, err := k.apply(e, typed); ended {
			return entered, err
		}
	}
}

// apply presses the keys. Only the last of them can end the prompt.
func (k *Keyboard) apply(e editing, typed string) (_ Entered, ended bool, err error) {
	c := k.screen.console
	c.mu.Lock()
	defer c.mu.Unlock()
	for typed != "" {
		key := nextKey(typed)
		typed = typed[len(key):]
		switch {
		case key == "\x04" && e.draft.empty():
			k.leaveLocked(e)
			return Entered{}, true, io.EOF
		case typed == "" && (key == "\r" || key == "\n" || key == "\r\n" || key == "\t" && e.draft == &k.message && !e.draft.empty()):
			text := strings.TrimRight(e.draft.take(), "\n")
			shown := inert(text)
			if e.secret {
				shown = ""
			}
			if !c.row.shown {
				c.clearLocked()
				c.endLinesLocked()
			}
			c.unpinLocked(k.screen.styled(Bold, inert(e.prompt)) + shown + "\n")
			return Entered{text, key == "\t"}, true, nil
		}
		e.draft.press(key)
	}
	return Entered{}, false, nil
}

// draw shows the prompt with its draft, and reports whether that is empty.
func (k *Keyboard) draw(e editing) (blank bool) {
	c := k.screen.console
	c.mu.Lock()
	defer c.mu.Unlock()
	prompt := k.screen.styled(Bold, inert(e.prompt))
	switch blank = e.draft.empty(); {
	case blank && e.aside:
		k.leaveLocked(e)
	case e.secret:
		c.pinLocked(prompt, 0)
	default:
		text, back := e.draft.view(k.screen.Width - 1 - displaywidth.String(e.prompt))
		c.pinLocked(prompt+text, back)
	}
	return blank
}

func (k *Keyboard) leave(e editing) {
	k.screen.console.mu.Lock()
	defer k.screen.console.mu.Unlock()
	k.leaveLocked(e)
}

// leaveLocked keeps an unanswered question on the screen, and takes a message off it.
func (k *Keyboard) leaveLocked(e editing) {
	switch c := k.screen.console; {
	case !c.row.shown:
	case e.draft == &k.message:
		c.unpinLocked("")
	default:
		c.unpinLocked(c.row.text + "\n")
	}
}

// rest returns what is typed until the next pause.
func (k *Keyboard) rest() string {
	var all strings.Builder
	for {
		select {
		case text, open := <-k.reads():
			if all.WriteString(text); open {
				continue
			}
		case <-time.After(burst):
		}
		return all.String()
	}
}

// reads starts reading at the first prompt and no sooner, so that a command
// with nothing to ask can run in the background.
func (k *Keyboard) reads() <-chan string {
	k.listen.Do(func() {
		k.typed = make(chan string)
		go func() {
			defer close(k.typed)
			buffer := make([]byte, 64<<10)
			for {
				switch n, err := k.input.Read(buffer); {
				case err == io.EOF && term.IsTerminal(int(k.input.Fd())): // Ctrl-D between two prompts
					k.typed <- "\x04"
				case err != nil:
					return
				default:
					k.typed <- string(buffer[:n])
				}
			}
		}()
	})
	return k.typed
}
