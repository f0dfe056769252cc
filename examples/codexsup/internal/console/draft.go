package console

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// draft is the text that is being typed, on either side of the cursor.
type draft struct {
	before []byte
	after  string
	// history has what was entered before, and back is how far Up has gone into it.
	history []string
	back    int
	// aside is what had been typed when Up was first pressed.
	aside string
}

func (d *draft) String() string { return string(d.before) + d.after }

func (d *draft) empty() bool { return len(d.before) == 0 && d.after == "" }

func (d *draft) set(text string) { d.before, d.after = []byte(text), "" }

// take empties the draft, and returns its text.
func (d *draft) take() string {
	text := d.String()
	if strings.TrimSpace(text) != "" {
		d.history = append(d.history, text)
	}
	d.set("")
	d.back = 0
	return text
}

var (
	// escapeKey matches a key that arrives as an escape sequence, or the start of one.
	escapeKey = regexp.MustCompile(`^\x1b(\[[0-?]*[ -/]*[@-~]?|O.?|[\r\x7fbf])?`)
	lastWord  = regexp.MustCompile(`\S*\s*$`)
	firstWord = regexp.MustCompile(`^\s*\S*`)
)

// nextKey returns the first key of what was typed.
func nextKey(typed string) string {
	switch {
	case typed[0] == '\x1b':
		return escapeKey.FindString(typed)
	case strings.HasPrefix(typed, "\r\n"):
		return "\r\n"
	}
	_, size := utf8.DecodeRuneInString(typed)
	return typed[:size]
}

// press applies one key, with the meanings that shells give them.
func (d *draft) press(key string) {
	switch key {
	case "\r", "\n", "\r\n", "\x1b\r":
		d.before = append(d.before, '\n')
	case "\x7f", "\b":
		d.before = d.before[:len(d.before)-d.lastSize()]
	case "\x04", "\x1b[3~":
		d.after = d.after[d.firstSize():]
	case "\x17", "\x1b\x7f":
		d.before = d.before[:len(d.before)-len(lastWord.Find(d.before))]
	case "\x15":
		d.before = nil
	case "\x0b":
		d.after = ""
	case "\x02", "\x1b[D", "\x1bOD":
		d.left(d.lastSize())
	case "\x06", "\x1b[C", "\x1bOC":
		d.right(d.firstSize())
	case "\x1bb", "\x1b[1;5D":
		d.left(len(lastWord.Find(d.before)))
	case "\x1bf", "\x1b[1;5C":
		d.right(len(firstWord.FindString(d.after)))
	case "\x01", "\x1b[H", "\x1bOH", "\x1b[1~":
		d.left(len(d.before))
	case "\x05", "\x1b[F", "\x1bOF", "\x1b[4~":
		d.right(len(d.after))
	case "\x10", "\x1b[A", "\x1bOA":
		d.recall(d.back + 1)
	case "\x0e", "\x1b[B", "\x1bOB":
		d.recall(d.back - 1)
	default:
		if key[0] >= ' ' || key == "\t" {
			d.before = append(d.before, key...)
		}
	}
}

func (d *draft) lastSize() int {
	_, size := utf8.DecodeLastRune(d.before)
	return size
}

func (d *draft) firstSize() int {
	_, size := utf8.DecodeRuneInString(d.after)
	return size
}

func (d *draft) left(bytes int) {
	at := len(d.before) - bytes
	d.before, d.after = d.before[:at], string(d.before[at:])+d.after
}

func (d *draft) right(bytes int) {
	d.before, d.after = append(d.before, d.after[:bytes]...), d.after[bytes:]
}

func (d *draft) recall(back int) {
	if back < 0 || back > len(d.history) {
		return
	}
	if d.back == 0 {
		d.aside = d.String()
	}
	if d.back = back; back == 0 {
		d.set(d.aside)
	} else {
		d.set(d.history[len(d.history)-back])
	}
}

var onOneRow = strings.NewReplacer("\n", "↵", "\t", " ")

// view returns the part around the cursor that fits a row, and how many
// columns of it come after the cursor.
func (d *draft) view(width int) (text string, back int) {
	const bytesToAColumn = 16 // enough that the text is cut by its width first
	most := width * bytesToAColumn
	before := inert(onOneRow.Replace(string(d.before[max(0, len(d.before)-most):])))
	after := inert(onOneRow.Replace(d.after[:min(len(d.after), most)]))
	after = cut(after, max(width/3, width-displaywidth.String(before)), false)
	back = displaywidth.String(after)
	return cut(before, max(1, width-back), true) + after, back
}
