package controlui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/model"
)

// storedTurn is one turn of a Chat as its store has it.
type storedTurn struct {
	// first is its first message, which says how it ended.
	first codexsup.Message
	// asked is the block of that message, if it is the user's. Steers are those
	// of the user's later ones, which are in the log too.
	asked, steers []block
	log           *turnLog
}

func startsTurn(m codexsup.Message) bool { return m.Role == "user" && !m.Steered }

func storedTurns(chat codexsup.Chat, messages []codexsup.Message) (turns []storedTurn) {
	for i, m := range messages {
		b := messageBlock(chat.Key, m)
		apart := i == 0 || startsTurn(m) || m.Imported != messages[i-1].Imported || m.Role == "user" && m.Delivery != model.Delivered && m.Delivery != "" ||
			m.Turn != "" && messages[i-1].Turn != "" && m.Turn != messages[i-1].Turn
		if apart {
			turns = append(turns, storedTurn{first: m, log: &turnLog{id: cmp.Or(m.IdempotencyKey, m.ID), chat: chat.Key, done: m.Status != ""}})
		}
		switch turn := &turns[len(turns)-1]; {
		case apart && m.Role == "user":
			turn.asked = []block{b}
		case m.Role == "user":
			turn.steers = append(turn.steers, b)
			fallthrough
		default:
			turn.log.blocks = append(turn.log.blocks, b)
		}
		if m.Plan != nil {
			turns[len(turns)-1].log.take(codexsup.Event{Type: codexsup.EventPlan, Plan: m.Plan})
		}
		for _, entry := range m.Work {
			turns[len(turns)-1].log.putEntry(entry)
		}
	}
	return turns
}

var deliveryNotes = map[model.Delivery]string{model.Queued: "Queued", model.InFlight: "Sending…"}

func messageBlock(key string, m codexsup.Message) block {
	b := block{ID: blockID(cmp.Or(m.IdempotencyKey, m.ID), m.Role), Kind: m.Role, Text: m.Text, Imported: m.Imported, Time: m.Time, turnRef: turnRef{Chat: key}}
	if b.Title = deliveryNotes[m.Delivery]; b.Title == "" && m.Steered && m.Delivery == model.Delivered {
		b.Title = "Steered"
	}
	if m.CanFork {
		b.Message = m.ID
	}
	if m.Delivery == model.Delivered || m.Delivery == model.Queued {
		b.Once = m.IdempotencyKey
	}
	for _, image := range m.Images {
		b.Images += address("image", "key", key, "id", image.ID) + " "
	}
	return b.cutMessage(address("text", "key", key, "message", m.ID))
}

func (b block) ImageAddresses() []string { return strings.Fields(b.Images) }

// outcome is the block that says how a turn ended. Only the newest can be tried again.
func (t storedTurn) outcome(key string, newest bool) *block {
	m := t.first
	end := ending(m.Status, m.Cause, m.Failure)
	switch {
	case m.Delivery == model.Undelivered:
		return &block{Kind: "failure", Text: strings.TrimSpace("This message did not reach Codex. " + sentence(m.Failure)), Title: "Send again", Message: m.ID, turnRef: turnRef{Chat: key}}
	case m.Delivery == model.Uncertain && len(t.log.blocks) == 0:
		return &block{Kind: "unknown", Text: "It is not known whether this message arrived."}
	case m.Delivery == model.Uncertain:
		return &block{Kind: "unknown", Text: "It is not known how this turn ended."}
	case end != nil && end.Kind == "failure" && newest && m.Role == "user":
		end.Title, end.Message, end.Chat = "Try again", m.ID, key
	}
	return end
}

// witnessed gives the events of a stored turn if this tab saw them, since they
// have more than the store keeps. Where the two disagree the store is right.
func (v *chatView) witnessed(t storedTurn) *turnLog {
	live := cmp.Or(v.turns[t.first.IdempotencyKey], v.turns[t.first.Turn])
	switch {
	case live == nil, t.first.Delivery == model.Undelivered, t.first.Delivery == model.Queued:
		return nil
	case t.first.Status == "":
		return live
	case live.done && (live.status != t.first.Status || live.cause == codexsup.CauseLost || len(live.blocks) == 0):
		return nil
	}
	return live
}

func (v *chatView) log() (log []block) {
	asides, running := v.asides, v.turns[v.chat.TurnID]
	if len(v.stored) > 0 && v.stored[0].first.Imported && !v.more {
		text := "Imported from the source thread"
		if v.chat.LeftOut > 0 {
			text += ", but for its first " + count(v.chat.LeftOut, "message")
		}
		log = append(log, block{ID: "imported", Kind: "divider", Text: text})
	}
	var queued []block
	for i, turn := range v.stored {
		if turn.first.Delivery == model.Queued {
			queued = append(queued, turn.asked...)
			continue
		}
		for ; len(asides) > 0 && !turn.first.Imported && asides[0].time < turn.first.Time; asides = asides[1:] {
			log = v.appendAside(log, asides[0])
		}
		log = append(log, turn.asked...)
		if live := v.witnessed(turn); live == nil {
			log = turn.log.appendTo(log, turn.steers)
		} else if log = live.appendTo(log, turn.steers); live == running {
			running = nil
		}
		last := i == len(v.stored)-1
		log = appendEnd(log, turn.log.id, turn.outcome(v.key, last && !v.chat.Busy))
		if turn.first.Imported && (last || !v.stored[i+1].first.Imported) {
			log = append(log, block{ID: "branched", Kind: "divider", Text: "This Chat starts here"})
		}
	}
	if running != nil {
		log = running.appendTo(log, nil) // Codex began it, and nothing of it is stored yet
	}
	log = v.appendProgress(v.appendOutside(log))
	for _, a := range asides {
		log = v.appendAside(log, a)
	}
	return append(log, queued...)
}

// appendProgress says what the running turn is doing, as far as that is known.
func (v *chatView) appendProgress(log []block) []block {
	switch {
	case v.chat.Busy && v.chat.Cause != "":
		unattended(log)
		return append(log, block{ID: "progress", Kind: "unknown", Text: "What the turn is doing now is not known."})
	case v.chat.Busy && !slices.ContainsFunc(log, block.waits):
		return append(log, block{ID: "progress", Kind: "working", Text: "Working"})
	}
	return log
}

func (v *chatView) appendAside(log []block, a aside) []block {
	turn := v.turns[a.turn]
	if turn == nil {
		return log
	}
	asked := block{ID: blockID(a.turn, "\x00asked"), Kind: "aside", Title: a.label, Text: a.text, turnRef: turnRef{Chat: v.key}}
	if !turn.done {
		asked.Turn = a.turn
	}
	end := turn.end
	if !turn.done && turn.waiting == 0 {
		end = &block{Kind: "working", Text: "Answering"}
	}
	answer := appendEnd(turn.appendTo(nil, nil), turn.id, end)
	for i := range answer {
		answer[i].Apart = true
	}
	return append(append(log, asked), answer...)
}
