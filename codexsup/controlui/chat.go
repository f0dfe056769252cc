package controlui

import (
	"errors"
	"net/url"
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// pageMessages is how many of a Chat's messages one page has.
const pageMessages = 60

// chatView is a Chat: its newest stored messages, and the events of the turns
// that this tab saw run. Its address says how many pages are open.
type chatView struct {
	tab  *tab
	key  string
	wake func()

	chat          codexsup.Chat
	messages      []codexsup.Message
	pages, wanted int
	more          bool
	// stale asks for the newest page again.
	stale   bool
	failure string
	gone    bool

	// stored has the blocks of each turn in messages.
	stored  []storedTurn
	asides  []aside
	turns   map[string]*turnLog
	outside *outside
	limits  *appserver.RateLimits
}

func (v *chatView) look(query url.Values) {
	if v.wake == nil {
		v.wake = v.tab.reader(v.tab.ctx, v.read)
		v.tab.readers.Go(v.pollObstacle)
	}
	v.wanted, v.stale = pagesIn(query), true
	v.wake()
}

func (v *chatView) hear(codexsup.Change) {}

// nudge is for an aside, which changes nothing that is stored.
func (v *chatView) nudge() { v.look(v.tab.query) }

func (v *chatView) read() {
	t := v.tab
	for t.ctx.Err() == nil {
		query, needed := v.nextPage()
		if !needed {
			break
		}
		page, err := t.Service.HistoryPage(t.ctx, v.key, query)
		asides := t.asidesOf(v.key, page.ThreadID)
		// The running turn is followed before it is drawn, or its stored start would show first.
		if page.Busy && page.TurnID != "" {
			v.attach(page.TurnID, false)
		}
		asides = slices.DeleteFunc(asides, func(a aside) bool {
			// What turns out to be in the history was a message after all.
			return slices.ContainsFunc(page.Messages, func(m codexsup.Message) bool { return m.IdempotencyKey == a.turn }) || !v.attach(a.turn, true)
		})
		t.update(func() {
			if v.failure, v.gone = t.explain(err), errors.Is(err, codexsup.ErrNotFound); err == nil {
				v.asides = asides
				v.take(page, query.Before == "")
			}
		})
		if err != nil {
			break
		}
	}
}

// nextPage goes on past the pages that are wanted until it has a turn's start.
func (v *chatView) nextPage() (query codexsup.HistoryQuery, needed bool) {
	v.tab.mu.Lock()
	defer v.tab.mu.Unlock()
	query.Limit = pageMessages
	if v.stale {
		v.stale = false
		return query, true
	}
	if !v.more || v.pages >= v.wanted && slices.ContainsFunc(v.messages, startsTurn) {
		return query, false
	}
	query.Before = v.messages[0].ID
	return query, true
}

func (v *chatView) take(page codexsup.History, newest bool) {
	overlap := -1
	if len(page.Messages) > 0 && page.More {
		overlap = slices.IndexFunc(v.messages, func(m codexsup.Message) bool { return m.ID == page.Messages[0].ID })
	}
	switch {
	case !newest:
		v.messages, v.pages, v.more = append(page.Messages, v.messages...), v.pages+1, page.More
	case overlap >= 0:
		// A message that is sent again moves to the end.
		older := slices.DeleteFunc(v.messages[:overlap], func(old codexsup.Message) bool {
			return old.IdempotencyKey != "" && slices.ContainsFunc(page.Messages, func(m codexsup.Message) bool { return m.IdempotencyKey == old.IdempotencyKey })
		})
		v.messages = append(older, page.Messages...)
	default:
		v.messages, v.pages, v.more = page.Messages, 1, page.More
	}
	v.chat = page.Chat
	v.stored = storedTurns(v.chat, v.messages)
	v.watchOutside()
}

// attach follows a turn unless this tab does already, and reports whether the turn is known.
func (v *chatView) attach(id string, isAside bool) (known bool) {
	t := v.tab
	t.mu.Lock()
	// A message that was not delivered runs again under the same id.
	seen := v.turns[id]
	known = seen != nil && (isAside || !seen.done || len(seen.blocks) > 0 && seen.cause != codexsup.CauseLost)
	t.mu.Unlock()
	if known {
		return true
	}
	turn, err := t.Service.Attach(t.ctx, v.key, id)
	if err != nil {
		return false
	}
	t.update(func() {
		log := &turnLog{id: id, chat: v.key}
		v.turns[id] = log
		t.readers.Go(func() { v.follow(turn, log, isAside) })
	})
	return true
}

func (v *chatView) follow(turn codexsup.Turn, log *turnLog, isAside bool) {
	t := v.tab
	for event, err := range turn.Events(t.ctx) {
		t.update(func() {
			switch {
			case err != nil:
				delete(v.turns, log.id)
				return
			case event.Usage != nil && !isAside:
				v.chat.Usage = event.Usage
			case event.Limits != nil:
				v.limits = event.Limits
			case event.Type == codexsup.EventDone && isAside && !log.answered:
				// The last text of an aside is all that there may be of it.
				log.putEntry(codexsup.Entry{ID: "answer", Type: appserver.ItemAgentMessage, Text: event.Text})
			}
			log.take(event)
		})
		if event.Type != codexsup.EventDelta {
			syncx.Wake(t.hurry)
		}
	}
}

func (v *chatView) draw(f *frame) {
	if v.gone {
		f.gone("This Chat is gone", trouble{Text: "It was closed or removed, or its address is wrong. Its thread, if it had one, is in the catalog."})
		return
	}
	head := chatHead{Chat: v.chat, Namesakes: v.tab.sidebar.namesakes(v.key), Host: v.tab.sidebar.hostLabel(v.chat.HostID), Failure: v.failure, Limits: v.limits}
	read := head.Key != "" || v.failure != ""
	if read {
		f.title = head.Heading()
	}
	for _, region := range []string{"chat-head", "hindrance", "controls"} {
		f.set(region, head, read)
	}
	f.log, f.hasLog, f.cwd = v.log(), v.pages >= v.wanted || v.pages > 0 && (!v.more || v.failure != ""), v.chat.Cwd
	top := logTop{Loading: !read, Empty: head.Key != "" && len(f.log) == 0, Fetching: v.pages < v.wanted && v.failure == ""}
	if v.more {
		top.Older = address("chat", "key", v.key, "pages", strconv.Itoa(v.pages+1))
	}
	f.set("top", top, read)
}
