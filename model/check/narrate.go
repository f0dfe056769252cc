package check

import (
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// indent marks a transcript line as a consequence instead of a command.
const indent = "    "

func (w *world) note(format string, args ...any) {
	if w.transcript != nil {
		fmt.Fprintf(w.transcript, indent+format+"\n", args...)
	}
}

func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

// field is empty for a zero id.
func field(name string, id fmt.Stringer) string { return when(id.String() != "", name+"="+id.String()) }

func (e *stop) String() string {
	return phrase(string(e.Kind), e.thread.String(), e.send.String(), field("turn", e.turn), field("model", e.pair))
}

func (r reply) String() string {
	if r.outcome != model.Accepted {
		return string(r.outcome)
	}
	return phrase("ok", r.thread.String(), field("model", r.pair), r.policy.String(), field("warm", r.warm),
		field("parent", r.parent), field("last", r.last), field("marker", r.marker), field("running", r.turn),
		when(r.fresh, "fresh"), when(r.found, "found"), string(r.news), r.send.String(), when(r.stale, "stale"), when(r.stirred, "stirred"),
		when(r.changed, "changed"), when(r.blind, "blind"), when(r.commands, "commands"), when(r.kept, "kept"), when(r.seen.missing, "missing"), when(r.seen.archived, "archived"),
		when(r.seen.active, "active"), when(r.seen.errored, "errored"), when(r.seen.held, "held"))
}

func (w *world) narrateEffect(slot uint8, e *stop, r reply) {
	if w.transcript != nil {
		c := w.ops[slot].lease
		w.note("%s: %v -> %s", slotNames.value(slot+1), e, phrase(r.String(), when(e.Kind == model.Connect && c != 0, "on "+c.String())))
	}
}

func (w *world) narrateLate(c connID, e *stop, r reply) {
	if w.transcript != nil {
		w.note("%v, late: %v -> %v", c, e, r)
	}
}

func (w *world) narrateCommit(slot uint8, before *[chatLimit]chat) {
	if w.transcript == nil {
		return
	}
	var changes []string
	for id := range chatLimit {
		if now := w.describeChat(&w.chats[id]); now != w.describeChat(&before[id]) {
			changes = append(changes, id.String()+" is "+now)
		}
	}
	for id := range threadLimit {
		if w.threads[id].hold.owner == w.ops[slot].owner {
			changes = append(changes, "holds "+id.String())
		}
	}
	w.note("%s: transact%s", slotNames.value(slot+1), when(changes != nil, " -> "+strings.Join(changes, "; ")))
}

func (w *world) describeChat(c *chat) string {
	if !c.exists {
		return "removed"
	}
	var rows []string
	for _, r := range c.log() {
		fate := fates.value(r.fate)
		rows = append(rows, r.message.String()+when(fate != "" && fate != model.Delivered, ":"+string(fate)))
	}
	return phrase(string(w.standing(&c.record)), when(w.alive(c.claim.owner), "claimed"), field("thread", c.thread), field("intent", c.intent),
		field("flight", c.flight), when(c.attending != 0, "attending"), when(c.detached, "detached"), field("marker", c.marker), field("refreshed", c.refreshed), "log=["+strings.Join(rows, " ")+"]")
}

func describeVerdict(v model.Verdict) string {
	return phrase(when(v.Reason == "", "ok"), string(v.Reason), when(v.Subject != "", "("+v.Subject+")"), when(v.Next.Send != "", "then "+v.Next.Send))
}

func (w *world) narrateVerdict(slot uint8) {
	if w.transcript != nil {
		w.note("%s: done, %s", slotNames.value(slot+1), describeVerdict(w.verdict))
	}
}
