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
	// chat is set for a Chat's turn. Otherwise native is, and id is Codex's own.
	chat   string
	native bool
	// thread and cursor say where the whole of a text that was cut can be read.
	thread codexsup.Ref
	cursor string
	cwd    string

	blocks  []block
	places  map[string]int
	streams map[string]*strings.Builder
	end     *block
	// diff is the sum of the turn's patches, where Codex has told it.
	diff          string
	running, done bool
	// answered is true once the assistant has said something.
	answered bool
	waiting  int
}

func (l *turnLog) put(name string, b block) {
	b.ID, b.Cwd = blockID(l.id, name), l.cwd
	if place, known := l.places[name]; known {
		l.blocks[place] = b
		return
	}
	if l.places == nil {
		l.places = map[string]int{}
	}
	l.places[name], l.blocks = len(l.blocks), append(l.blocks, b)
}

func (l *turnLog) whole(itemID string) string {
	turn := ""
	if l.native {
		turn = l.id
	}
	return address("text", "host", l.thread.HostID, "id", l.thread.ThreadID, "key", l.chat, "cursor", l.cursor, "turn", turn, "item", itemID)
}

func (l *turnLog) putEntry(entry codexsup.Entry) {
	b := entryBlock(entry, l.whole(entry.ID))
	// A Chat shows the message that it stored, not Codex's echo of it.
	if b.Kind == "user" && !l.native || b.Title == "" && b.Text == "" {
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
	case codexsup.EventStarted:
		l.running = !l.done
	case codexsup.EventDelta:
		l.stream(event.ItemID, event.Text)
	case codexsup.EventItem:
		l.putEntry(*event.Entry)
	case codexsup.EventNotice:
		l.put("notice "+strconv.Itoa(len(l.blocks)), block{Kind: "note", Text: event.Text})
	case codexsup.EventDiff:
		l.diff = event.Text
	case codexsup.EventPlan:
		l.put("\x00plan", block{Kind: "plan", Plan: event.Plan})
	case codexsup.EventRequest:
		l.waiting++
		l.put("request "+event.Request.ID, requestBlock(turnRef{Chat: l.chat, Turn: l.id}, *event.Request, l.cwd))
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
	l.running, l.done, l.end, l.streams = false, true, ending(event.Status, failure), nil
	for i := range l.blocks {
		if l.blocks[i].Streaming = false; l.blocks[i].Status == toolRunning {
			l.blocks[i].Status = toolUnknown
		}
	}
}

// awaitsApproval is true of a tool that Codex calls running while it still asks
// whether it may. The request stands in for it.
func (l *turnLog) awaitsApproval(tool block) bool {
	return tool.Status == toolRunning && slices.ContainsFunc(l.blocks, func(b block) bool {
		return b.Request != nil && b.Status == "" && blockID(l.id, b.Request.ItemID) == tool.ID
	})
}

// appendTo adds the turn's blocks, and then what it is doing or how it ended.
func (l *turnLog) appendTo(log []block, working string) []block {
	for _, b := range l.blocks {
		if l.waiting == 0 || !l.awaitsApproval(b) {
			log = append(log, b)
		}
	}
	if sum, ok := l.changes(); ok {
		log = append(log, sum)
	}
	end := l.end
	if l.running && l.waiting == 0 {
		end = &block{Kind: "working", Text: working}
	}
	return appendEnd(log, l.id, end)
}

// changes sums up a finished turn that made more than one patch.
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
	if l.diff == "" {
		l.diff = strings.Join(patches, "")
	}
	return block{ID: blockID(l.id, "\x00changes"), Kind: "changes", Title: "All that this turn changed", Diff: l.diff, Cwd: l.cwd, Folded: true}, true
}

func appendEnd(log []block, turn string, end *block) []block {
	if end == nil {
		return log
	}
	last := *end
	last.ID = blockID(turn, "\x00end")
	return append(log, last)
}
