package nodecmd

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// MaxChunk bounds one piece of a command's progress or input, in bytes.
const MaxChunk = 16 << 10

// Chunks cuts lines of JSON into pieces of progress, between characters.
func Chunks(lines []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := lines; len(rest) > 0; {
			end := min(len(rest), MaxChunk)
			for end < len(rest) && end > MaxChunk-utf8.UTFMax && !utf8.RuneStart(rest[end]) {
				end--
			}
			if !yield(string(rest[:end])) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Lines puts the pieces of a command's progress together again. Its zero value
// is ready.
type Lines struct{ partial []byte }

// Add takes the next piece and hands each line that it completes to take, which
// may keep it. It stops at take's first error, or at a line over [MaxReply].
func (l *Lines) Add(chunk string, take func(line []byte) error) error {
	for part := range strings.Lines(chunk) {
		if len(l.partial)+len(part) > MaxReply {
			return errOversized()
		}
		text, whole := strings.CutSuffix(part, "\n")
		if l.partial = append(l.partial, text...); !whole {
			break
		}
		line := l.partial
		l.partial = nil
		if err := take(line); err != nil {
			return err
		}
	}
	return nil
}
