package catalog

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/textx"
)

// The most characters that a row keeps of each text.
const (
	maxText = 500
	maxPath = 4096
	maxWord = 64
)

const maxFlags = 16

// Row is a thread without its transcript text and paths. It never changes.
type Row struct {
	ID, Name, Cwd string
	Status        string
	// Flags are the status's active flags, with spaces between them.
	Flags                                string
	CreatedAt, UpdatedAt, RecencyAt      int64
	Source                               appserver.Source
	ModelProvider, CLIVersion, GitBranch string
	Lock                                 holder.State

	// folded is Name as it is searched.
	folded string
}

// NewRow makes the row of a thread whose writer lock is in that state.
func NewRow(t appserver.Thread, lock holder.State) *Row {
	r := &Row{
		ID: t.ID, Cwd: clip(t.Cwd, maxPath), Lock: lock,
		CreatedAt: t.CreatedAt, UpdatedAt: t.UpdatedAt, RecencyAt: t.RecencyAt,
		Source:        appserver.Source(clip(string(t.Source), maxText)),
		ModelProvider: clip(t.ModelProvider, maxText), CLIVersion: clip(t.CLIVersion, maxText), GitBranch: clip(t.GitBranch, maxText),
	}
	r.describe(t)
	return r
}

// describe sets what a read of one thread tells as well as a list does.
func (r *Row) describe(t appserver.Thread) {
	r.Name = Title(t)
	if r.folded = textx.Fold(r.Name); r.folded == r.Name {
		r.folded = r.Name // one copy for both
	}
	r.Status = cmp.Or(clip(t.Status.Type, maxWord), appserver.StatusNotLoaded)
	r.Flags = clip(strings.Join(t.Status.ActiveFlags[:min(len(t.Status.ActiveFlags), maxFlags)], " "), maxText)
}

// Title is a thread's name as a row has it.
func Title(t appserver.Thread) string { return clip(strings.TrimSpace(t.Name), maxText) }

// Opening is the first line of a prompt that has any text, made short.
func Opening(prompt string) string {
	const maxBytes = 160
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	words := strings.FieldsFunc(textx.Clip(line, maxBytes, "…"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.Clone(strings.Join(words, " "))
}

// clip copies a text that it cuts, so that the whole can be freed.
func clip(text string, characters int) string {
	if len(text) <= characters {
		return text
	}
	for at := range text {
		if characters--; characters < 0 {
			return strings.Clone(text[:at])
		}
	}
	return text
}

// listable reports whether Codex's default list would have the thread.
func listable(t appserver.Thread) bool {
	return t.Source.Interactive() && t.HasPreview && !t.Ephemeral && !t.Archived()
}

func (r *Row) position() position { return position{r.RecencyAt, r.ID} }

func byPosition(a, b *Row) int { return a.position().compare(b.position()) }
