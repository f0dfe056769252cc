package differential

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/verify/expect"
)

const sourceQuestion, sourceAnswer = "the source's question", "the source's answer"

// addition is a listed difference that shows as text in a Chat's requests, and that is taken out before they are compared.
type addition struct {
	name  string
	text  *regexp.Regexp
	kinds []string // the turns that have it, and no others may
}

var additions = []addition{
	{"Instructions after a pause", regexp.MustCompile(`(?s)^developer: .*The instructions below replace the earlier general instructions from codexsup.*`), []string{cold, forked, aside}},
	{"Instructions", regexp.MustCompile(`(\n\n)?You are working in a Chat that is run by codexsup.*\n.*`), []string{first, warm, cold, forked, aside}},
	{"Earlier messages", regexp.MustCompile(`^user: ` + sourceQuestion + `$|^assistant: ` + sourceAnswer + `$`), []string{first, warm, cold, forked, aside}},
}

var clientName = regexp.MustCompile(`^(Originator|User-Agent): .*`)

const readOnlyNote = "`sandbox_mode` is `read-only`"

// inForce keeps only the latest of Codex's notes on permissions and on the
// environment. A later note of the second kind leaves out what has not changed.
func (s sent) inForce() (rest sent) {
	var permissions, environment string
	for _, piece := range s {
		switch {
		case strings.HasPrefix(piece, "developer: <permissions instructions>"):
			permissions = piece
		case strings.HasPrefix(piece, "user: <environment_context>"):
			_, environment, _ = strings.Cut(piece, "<current_date>")
		default:
			rest = append(rest, piece)
		}
	}
	return append(rest, permissions, environment)
}

// without takes out every match, and the pieces that are left empty.
func (s sent) without(text *regexp.Regexp) (rest sent, found bool) {
	for _, piece := range s {
		left := text.ReplaceAllString(piece, "")
		found = found || left != piece
		if left == piece || left != "" && left != "developer: " {
			rest = append(rest, left)
		}
	}
	return rest, found
}

func TestEachKindOfTurnIsWhatCodexWouldRun(t *testing.T) {
	for _, c := range homes {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			c.set(w)
			source, config := w.source(), w.configText()
			bare, twins := w.bareTurns()
			expect.Same(t, "what a command may do in Codex itself", bare[first].may(), c.may)
			expect.Contains(t, strings.Join(bare[first], "\n"), c.proves...)
			chat := w.chatTurns(source, twins)
			expect.Same(t, "config.toml", w.configText(), config)
			for _, kind := range kinds {
				w.compare(kind, bare[kind], chat[kind])
			}
		})
	}
}

func (w *world) compare(kind string, bare, chat sent) {
	for _, a := range additions {
		var found bool
		if chat, found = chat.without(a.text); found != slices.Contains(a.kinds, kind) {
			w.Errorf("%s: the difference %q shows: %v", kind, a.name, found)
		}
	}
	if kind == aside && w.sealed {
		expect.Same(w, "what a sealed side question may do", chat.may(), "run nothing")
		return
	}
	if w.startsReadOnly {
		if kind == first && (!chat.has(readOnlyNote) || bare.has(readOnlyNote)) {
			w.Errorf("%s: the difference %q does not show", kind, "Trust")
		}
		bare, chat = bare.inForce(), chat.inForce()
	}
	bare, _ = bare.without(clientName)
	chat, _ = chat.without(clientName)
	if !slices.Equal(bare, chat) {
		w.Errorf("%s differs, if only in its order.\nCodex alone has:\n%s\nThe Chat alone has:\n%s", kind, bare.lacking(chat), chat.lacking(bare))
	}
}
