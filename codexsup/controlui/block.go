package controlui

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/textx"
)

// Past these sizes in bytes, a page shows part of a text and links to the whole.
const (
	messageShown = 192 << 10
	outputShown  = 16 << 10
	diffShown    = 64 << 10
)

// Output within both bounds is shown unfolded, and so is a diff within the third.
const (
	openLines = 12
	openBytes = 1200
	openDiff  = 2400
)

// block is one piece of a conversation. Equal blocks render alike, which is how
// a screen knows what to send.
type block struct {
	ID string
	// Kind is "user", "assistant", "reasoning", "tool", "changes", "plan", "request",
	// "aside", "divider", "note", "failure", "unknown" or "working".
	Kind              string
	Title, Text, Diff string
	Status            string
	// Cwd is the folder from which a diff's paths are given.
	Cwd string
	// Time is in Unix milliseconds.
	Time                int64
	Imported, Streaming bool
	// Apart marks the answer to an aside, Command a Title that is a command
	// line, and Found the turn that a search led to.
	Apart, Command, Found bool
	// Folded keeps a diff closed, however short it is.
	Folded bool
	// Size and Whole are the length and the address of a text that was cut, and
	// Lines counts a tool's output. Each number is 0 if the text came shortened.
	Size, Lines int
	Whole       string
	// The turn and Message are what the block's buttons act on.
	turnRef
	Message string
	// Once is the idempotency key of a message that has arrived. The page
	// clears the draft that has it.
	Once string
	// Images are the addresses of a message's images, with spaces between.
	Images  string
	Request *requestForm
	Plan    *appserver.Plan
}

func blockID(parts ...string) string {
	return "b" + strconv.FormatUint(xxh3.HashString(strings.Join(parts, "\x00")), 36)
}

// Open reports whether a tool's output is short enough to show at once.
func (b block) Open() bool { return b.Lines <= openLines && len(b.Text) <= openBytes }

func (b block) Files() []changedFile {
	return filesOf(b.Diff, b.Cwd, diffShown, !b.Folded && len(b.Diff) <= openDiff)
}

const (
	toolRunning = "inProgress"
	// toolUnknown is that of a tool whose turn ended before it was heard to.
	toolUnknown = "unknown"
)

// Standing is empty for a tool that ended well.
func (b block) Standing() badge {
	switch b.Status {
	case "", "completed":
		return badge{}
	case toolRunning:
		return badge{"Running", "good"}
	case toolUnknown:
		return badge{"Outcome unknown", "held"}
	}
	return badge{strings.TrimSuffix(sentence(b.Status), "."), "bad"}
}

var entryKinds = map[string]string{
	appserver.ItemUserMessage: "user", appserver.ItemAgentMessage: "assistant", "plan": "assistant", appserver.ItemReasoning: "reasoning",
}

func entryBlock(entry codexsup.Entry, whole string) block {
	if kind := entryKinds[entry.Type]; kind != "" {
		return block{Kind: kind, Text: entry.Text}.cutMessage(whole)
	}
	b := block{Kind: "tool", Title: excerpt(cmp.Or(codexsup.Script(entry.Title), spaced(entry.Type))), Status: entry.Status, Command: entry.Type == "commandExecution"}
	if entry.ExitCode != 0 {
		b.Status = "exit code " + strconv.Itoa(entry.ExitCode)
	}
	if entry.Diff != "" {
		b.Kind, b.Title, b.Diff = "changes", "Edit", entry.Diff
	}
	text := paragraphs(entry.Input, entry.Text)
	b.Text = excerpt(text)
	for range strings.Lines(text) {
		b.Lines++
	}
	if entry.Shortened {
		b.Lines, b.Whole = 0, whole
	} else if max(len(entry.Title), len(text)) > outputShown || len(entry.Diff) > diffShown {
		b.Size, b.Whole = len(wholeOf(entry)), whole
	}
	return b
}

func wholeOf(entry codexsup.Entry) string {
	return paragraphs(entry.Title, entry.Input, entry.Diff, entry.Text)
}

func (b block) cutMessage(whole string) block {
	if len(b.Text) > messageShown {
		b.Size, b.Whole, b.Text = len(b.Text), whole, strings.ToValidUTF8(b.Text[:messageShown], "")+"…"
	}
	return b
}

func excerpt(text string) string { return textx.Excerpt(text, outputShown) }

// waits is true of a request that has no answer yet.
func (b block) waits() bool { return b.Request != nil && b.Status == "" }

// unattended takes back what blocks claim to be doing, once nobody can see that.
func unattended(blocks []block) {
	for i := range blocks {
		if blocks[i].Streaming = false; blocks[i].Status == toolRunning {
			blocks[i].Status = toolUnknown
		}
	}
}

var interruptions = map[codexsup.Cause]block{
	codexsup.CauseStopped:  {Kind: "note", Text: "The turn was stopped."},
	codexsup.CauseShutdown: {Kind: "unknown", Text: "The turn was cut short, because the program that ran it was shut down."},
	codexsup.CauseLost:     {Kind: "unknown", Text: "The turn was cut short: the program that ran it died, or lost its link to Codex."},
}

// ending is the block that follows a turn, and nil if it ended well.
func ending(status codexsup.Status, cause codexsup.Cause, failure string) *block {
	switch status {
	case codexsup.Interrupted:
		return new(cmp.Or(interruptions[cause], block{Kind: "note", Text: "The turn was interrupted."}))
	case codexsup.Failed:
		return &block{Kind: "failure", Text: sentence(cmp.Or(failure, "the turn failed"))}
	}
	return nil
}
