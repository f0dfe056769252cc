package controlui

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// chatView is a Chat: its stored messages, and the turns that this tab saw run.
type chatView struct {
	tab  *tab
	key  string
	wake func()

	history  codexsup.History
	messages []block // one for each of history's
	failure  string
	gone     bool
	asides   []aside
	turns    map[string]*turnLog
}

func (v *chatView) look(url.Values) {
	if v.wake == nil {
		v.wake = v.tab.reader(v.tab.ctx, v.read)
	}
	v.wake()
}

func (v *chatView) hear(codexsup.Change) {}

// compare reads the history again if the cheap list of Chats shows a need.
func (v *chatView) compare(chats []codexsup.Chat) {
	if v.wake != nil && !v.gone && (!slices.Contains(chats, v.history.Chat) || v.history.Busy && v.running() == nil) {
		v.wake()
	}
}

// running is the Chat's own turn, not a side question.
func (v *chatView) running() *turnLog {
	for _, m := range slices.Backward(v.history.Messages) {
		if turn := v.turns[m.IdempotencyKey]; turn != nil && !turn.done {
			return turn
		}
	}
	return nil
}

func (v *chatView) read() {
	t := v.tab
	history, err := t.Service.History(t.ctx, v.key, "")
	messages := make([]block, len(history.Messages))
	for i, m := range history.Messages {
		b := block{ID: blockID(m.ID), Kind: m.Role, Text: m.Text, Imported: m.Imported, Time: m.Time, turnRef: turnRef{Chat: v.key}}
		if m.Delivery == model.Delivered {
			b.Once = m.IdempotencyKey
		}
		if m.CanFork {
			b.Message = m.ID
		}
		messages[i] = b.cutMessage(address("text", "key", v.key, "message", m.ID))
	}
	// What turns out to be in the history was a message after all.
	asides := slices.DeleteFunc(t.asidesOf(v.key), func(a aside) bool {
		return slices.ContainsFunc(history.Messages, func(m codexsup.Message) bool { return m.IdempotencyKey == a.turn })
	})
	if history.Busy {
		v.attach("", false)
	}
	asides = slices.DeleteFunc(asides, func(a aside) bool { return !v.attach(a.turn, true) })
	t.update(func() {
		if v.failure, v.gone = t.explain(err), errors.Is(err, codexsup.ErrNotFound); err == nil || v.gone {
			v.history, v.messages, v.asides = history, messages, asides
		}
	})
}

// attach follows a turn unless this tab does already, and reports whether the
// turn is known. The last text of an aside is all that there may be of it.
func (v *chatView) attach(id string, isAside bool) (known bool) {
	t := v.tab
	turn, err := t.Service.Attach(t.ctx, v.key, id)
	t.update(func() {
		if known = v.turns[id] != nil; err != nil {
			return
		}
		// A message that was not delivered runs again under the same id.
		if seen := v.turns[turn.ID()]; seen == nil || seen.done && len(seen.blocks) == 0 && !isAside {
			log := &turnLog{id: turn.ID(), chat: v.key, cwd: v.history.Cwd}
			v.turns[log.id], known = log, true
			t.readers.Go(func() { v.follow(turn, log, isAside) })
		}
	})
	return known
}

func (v *chatView) follow(turn codexsup.Turn, log *turnLog, isAside bool) {
	t := v.tab
	for event, err := range turn.Events(t.ctx) {
		t.update(func() {
			if err != nil {
				delete(v.turns, log.id)
				return
			}
			if event.Type == codexsup.EventDone && !log.answered && event.Text != "" && (isAside || len(log.blocks) > 0) {
				log.putEntry(codexsup.Entry{ID: "answer", Type: appserver.ItemAgentMessage, Text: event.Text})
			}
			log.take(event)
		})
		if event.Type != codexsup.EventDelta {
			syncx.Wake(t.hurry)
		}
	}
	t.update(func() {
		v.wake()
		t.sidebar.poll()
	})
}

// chatHead is a Chat as its heading and its controls show it.
type chatHead struct {
	codexsup.Chat
	Host, Running, Failure string
	Asking                 bool
}

func chatTitle(chat codexsup.Chat) string {
	switch {
	case chat.Title != "":
		return chat.Title
	case chat.SourceThreadID != "":
		return untitled(chat.SourceThreadID)
	}
	return "Untitled Chat"
}

func (c chatHead) Heading() string { return chatTitle(c.Chat) }
func (c chatHead) OnNode() bool    { return onNode(c.HostID) }

func (c chatHead) Standing() badge {
	switch {
	case c.Asking:
		return badge{"Waiting for you", "warn"}
	case c.Busy:
		return badge{"Running", "good"}
	case c.State == model.NonReady:
		return badge{"Cannot run", "bad"}
	case c.State == model.Ready:
		return badge{Text: "Ready"}
	}
	return badge{Text: "Not started"}
}

// NoSend, NoAsk and WhileBusy say why a control is unavailable, or are empty.
func (c chatHead) NoSend() string {
	return sentence(c.Cause)
}

func (c chatHead) NoAsk() string {
	switch {
	case c.OnNode():
		return "A Chat on a node takes no side questions."
	case c.ThreadID == "":
		return "Side questions need the Chat's own thread, which its first message starts."
	}
	return sentence(c.Cause)
}

func (c chatHead) WhileBusy() string {
	if c.Busy {
		return "A turn is running. Wait for it or stop it first."
	}
	return ""
}

func (v *chatView) draw(f *frame) {
	if v.gone {
		f.gone("This Chat is gone", "It was closed or removed, or its address is wrong. Its thread, if it had one, is in the catalog.")
		return
	}
	head := chatHead{Chat: v.history.Chat, Host: v.tab.sidebar.hostLabel(v.history.HostID)}
	if turn := v.running(); turn != nil {
		head.Running, head.Asking, head.Busy = turn.id, turn.waiting > 0, true
	}
	read := head.Key != "" || v.failure != ""
	if head.Key != "" {
		f.title = chatTitle(head.Chat)
	} else if read {
		f.title = "Chat"
	}
	head.Failure = v.failure
	f.set("chat-head", head, read)
	f.set("hindrance", head, read)
	f.set("controls", head, read)
	f.log, f.hasLog = v.log(), read
	f.set("top", logTop{Loading: !read, Empty: head.Key != "" && len(f.log) == 0}, read)
}

// log shows a turn that this tab saw by its events, which hold the tools too,
// and any other by its stored messages.
func (v *chatView) log() (log []block) {
	asides, messages := v.asides, v.history.Messages
	if len(messages) > 0 && messages[0].Imported {
		log = append(log, block{ID: "imported", Kind: "divider", Text: "Imported from the source thread"})
	}
	for start, end := 0, 0; start < len(messages); start = end {
		first := messages[start]
		for end++; end < len(messages) && messages[end].Role != "user" && messages[end].Imported == first.Imported; {
			end++
		}
		for ; len(asides) > 0 && !first.Imported && asides[0].time < first.Time; asides = asides[1:] {
			log = v.appendAside(log, asides[0])
		}
		if turn := v.turns[first.IdempotencyKey]; turn != nil && (!turn.done || len(turn.blocks) > 0) {
			log = turn.appendTo(append(log, v.messages[start]), "Working")
		} else {
			log = appendEnd(append(log, v.messages[start:end]...), cmp.Or(first.IdempotencyKey, first.ID), v.outcomeOf(first))
		}
		if first.Imported && (end == len(messages) || !messages[end].Imported) {
			log = append(log, block{ID: "branched", Kind: "divider", Text: "This Chat starts here"})
		}
	}
	for _, a := range asides {
		log = v.appendAside(log, a)
	}
	return log
}

func (v *chatView) outcomeOf(m codexsup.Message) *block {
	switch m.Delivery {
	case model.Undelivered:
		return &block{Kind: "undelivered", Text: m.Text, turnRef: turnRef{Chat: v.key, Turn: m.IdempotencyKey}}
	case model.Uncertain:
		return &block{Kind: "failure", Text: "It is not known whether this message arrived. Read the source thread before you send it again."}
	}
	return ending(m.Status, m.Failure)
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
	answer := turn.appendTo(nil, "Answering")
	for i := range answer {
		answer[i].Apart = true
	}
	return append(append(log, asked), answer...)
}
