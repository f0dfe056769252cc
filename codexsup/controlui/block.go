package controlui

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
)

// Past these sizes in bytes, a page shows part of a text and links to the whole.
const (
	messageShown = 192 << 10
	outputShown  = 16 << 10
)

// Output within both bounds is shown unfolded.
const (
	openLines = 12
	openBytes = 1200
)

// block is one piece of a conversation. Equal blocks render alike, which is how
// a screen knows what to send.
type block struct {
	ID string
	// Kind is "user", "assistant", "reasoning", "tool", "request", "aside",
	// "divider", "note", "failure", "undelivered" or "working".
	Kind                string
	Title, Text, Diff   string
	Status              string
	Imported, Streaming bool
	// Apart marks the answer to an aside.
	Apart bool
	// Size and Whole are the length and the address of a text that was cut, and
	// Lines counts a tool's output.
	Size, Lines int
	Whole       string
	// Chat, Turn and Message are what the block's buttons act on.
	Chat, Turn, Message string
	Request             *requestForm
}

func blockID(parts ...string) string {
	return "b" + strconv.FormatUint(xxh3.HashString(strings.Join(parts, "\x00")), 36)
}

// Open reports whether a tool's output is short enough to show at once.
func (b block) Open() bool { return b.Lines <= openLines && len(b.Text)+len(b.Diff) <= openBytes }

var entryKinds = map[string]string{
	appserver.ItemUserMessage: "user", appserver.ItemAgentMessage: "assistant", "plan": "assistant", appserver.ItemReasoning: "reasoning",
}

func entryBlock(entry codexsup.Entry, whole string) block {
	b := block{Kind: cmp.Or(entryKinds[entry.Type], "tool"), Text: entry.Text}
	if b.Kind != "tool" {
		return b.cutMessage(whole)
	}
	b.Title, b.Status = excerpt(cmp.Or(entry.Title, entry.Type)), entry.Status
	b.Text, b.Diff = excerpt(entry.Text), excerpt(entry.Diff)
	for range strings.Lines(entry.Diff + entry.Text) {
		b.Lines++
	}
	if max(len(entry.Title), len(entry.Text), len(entry.Diff)) > outputShown {
		b.Size, b.Whole = len(entry.Title)+len(entry.Text)+len(entry.Diff), whole
	}
	return b
}

func (b block) cutMessage(whole string) block {
	if len(b.Text) > messageShown {
		b.Size, b.Whole, b.Text = len(b.Text), whole, strings.ToValidUTF8(b.Text[:messageShown], "")+"…"
	}
	return b
}

// excerpt keeps both ends, since a command's verdict is in its last lines.
func excerpt(text string) string {
	if len(text) <= outputShown {
		return text
	}
	return strings.ToValidUTF8(text[:outputShown/2]+"\n⋯\n"+text[len(text)-outputShown/2:], "")
}

// ending is the block that follows a turn, and nil if it ended well.
func ending(status codexsup.Status, failure string) *block {
	switch status {
	case codexsup.Interrupted:
		return &block{Kind: "note", Text: "The turn was stopped."}
	case codexsup.Failed:
		return &block{Kind: "failure", Text: sentence(cmp.Or(failure, "the turn failed"))}
	}
	return nil
}
