package controlui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

// turnLog is the blocks of one turn, from a transcript or from its events.
type turnLog struct {
	id string
	// A turn is of a Chat, or else of a thread, and then id is Codex's own.
	chat   string
	thread codexsup.Ref
	// began is in Unix milliseconds.
	began int64

	blocks  []block
	places  map[string]int
	streams map[string]*strings.Builder
	end     *block
	sum     string
	// status and cause are those of a turn that is done.
	done   bool
	status codexsup.Status
	cause  codexsup.Cause
	// answered is true once the assistant has said something.
	answered bool
	waiting  int
}

func (l *turnLog) put(name string, b block) {
	b.ID = blockID(l.id, name)
	if place, known := l.places[name]; known {
		l.blocks[place] = b
		return
	}
	if l.places == nil {
		l.places = map[string]int{}
	}
	l.places[name], l.blocks = len(l.blocks), append(l.blocks, b)
}

func (l *turnLog) putEntry(entry codexsup.Entry) {
	b := entryBlock(entry, address("text", "host", l.thread.HostID, "id", l.thread.ThreadID, "key", l.chat, "turn", l.id, "item", entry.ID))
	if b.Title == "" && b.Text == "" {
		return
	}
	l.answered = l.answered || b.Kind == "assistant"
	delete(l.streams, entry.ID)
	l.put(entry.ID, b)
}

var decisionNotes = map[codexsup.Decision]string{
	codexsup.Accept: "Allowed", codexsup.AcceptForSession: "Allowed for this session", codexsup.Decline: "Declined", codexsup.Cancel: "Declined",
}

func (l *turnLog) take(event codexsup.Event) {
	switch event.Type {
	case codexsup.EventDelta:
		l.stream(event.ItemID, event.Text)
	case codexsup.EventItem:
		l.putEntry(*event.Entry)
	case codexsup.EventNotice:
		l.put("notice "+strconv.Itoa(len(l.blocks)), block{Kind: "note", Text: event.Text})
	case codexsup.EventPlan:
		l.put("\x00plan", block{Kind: "plan", Plan: event.Plan})
	case codexsup.EventRequest:
		l.waiting++
		l.put("request "+event.Request.ID, requestBlock(turnRef{Chat: l.chat, Turn: l.id}, *event.Request))
	case codexsup.EventResolved:
		if place, known := l.places["request "+event.RequestID]; known {
			l.waiting--
			l.blocks[place].Status = cmp.Or(decisionNotes[codexsup.Decision(event.Text)], "No longer waiting")
		}
	case codexsup.EventDone:
		l.finish(event)
	}
}

func (l *turnLog) stream(itemID, text string) {
	if l.streams == nil {
		l.streams = map[string]*strings.Builder{}
	}
	if l.streams[itemID] == nil {
		l.streams[itemID] = new(strings.Builder)
	}
	// The rest comes with the whole message.
	if so := l.streams[itemID]; so.Len() < messageShown {
		so.WriteString(text)
		l.answered = true
		l.put(itemID, block{Kind: "assistant", Text: so.String(), Streaming: true})
	}
}

func (l *turnLog) finish(event codexsup.Event) {
	failure := ""
	if event.Error != nil {
		failure = event.Error.Message
	}
	l.done, l.status, l.cause, l.end, l.streams = true, event.Status, event.Cause, ending(event.Status, event.Cause, failure), nil
	unattended(l.blocks)
}

// awaitsApproval is true of a tool that Codex calls running while it still asks
// whether it may. The request stands in for it.
func (l *turnLog) awaitsApproval(tool block) bool {
	return tool.Status == toolRunning && slices.ContainsFunc(l.blocks, func(b block) bool {
		return b.waits() && blockID(l.id, b.Request.ItemID) == tool.ID
	})
}

// appendTo adds the turn's blocks. A Chat shows the messages that it stored, not
// Codex's echoes of them, so an echo only marks the place of one of the steers.
func (l *turnLog) appendTo(log, steers []block) []block {
	for _, b := range l.blocks {
		switch {
		case b.Kind == "user" && l.chat != "":
			if len(steers) > 0 && strings.HasPrefix(b.Text, steers[0].Text) {
				log, steers = append(log, steers[0]), steers[1:]
			}
		case l.waiting == 0 || !l.awaitsApproval(b):
			log = append(log, b)
		}
	}
	log = append(log, steers...)
	if sum, ok := l.changes(); ok {
		log = append(log, sum)
	}
	return log
}

// changes sums up a finished turn that made more than one patch. Codex's own sum
// is not stored, so a reloaded page would differ.
func (l *turnLog) changes() (sum block, ok bool) {
	var patches []string
	for _, b := range l.blocks {
		if b.Kind == "changes" && b.Status == "completed" {
			patches = append(patches, b.Diff)
		}
	}
	if !l.done || len(patches) < 2 {
		return sum, false
	}
	if l.sum == "" {
		l.sum = strings.Join(patches, "")
	}
	return block{ID: blockID(l.id, "\x00changes"), Kind: "changes", Title: "All that this turn changed", Diff: l.sum, Folded: true}, true
}

func appendEnd(log []block, turn string, end *block) []block {
	if end == nil {
		return log
	}
	last := *end
	last.ID = blockID(turn, "\x00end")
	return append(log, last)
}
