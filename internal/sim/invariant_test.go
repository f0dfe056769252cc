package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

func isRefresh(text string) bool {
	return strings.Contains(text, "replace the earlier general instructions")
}

// checkWrite judges each write as it reaches Codex, by the store and the thread.
func (w *world) checkWrite(s *Server, method string, t *Thread) {
	chats := w.records()
	binders := slices.DeleteFunc(slices.Clone(chats), func(c store.Chat) bool { return c.Thread != t.ID })
	switch method {
	case "thread/resume", "thread/inject_items", "turn/start":
		if slices.Contains(w.sources, t.ID) {
			w.fail("SourceUntouched: %s on a source", method)
		}
	case "thread/archive":
		if len(binders) > 0 {
			w.fail("ArchiveGate: a bound thread is archived")
		}
		var hold model.Claim
		for _, c := range chats {
			if c.Source != t.ID || c.State != model.Pending {
				continue
			}
			// Codex has no conditional archive, so a request that it takes up after
			// its sender has died or given up cannot be stopped.
			w.view(func(r store.Reader) { hold, _ = r.Hold(model.Place{Host: c.Route.Host, Thread: t.ID}) })
			if w.late[t.ID] = true; w.store.Alive(hold.Owner) && !s.closed {
				w.fail("ArchiveGate: the source of a pending branch is archived")
			}
		}
	}
	if method != "turn/start" || t.ephemeral {
		return
	}
	switch {
	case len(binders) != 1:
		w.fail("BoundBeforeTurn: a turn starts on a thread that %d Chats are bound to", len(binders))
	case t.Running():
		w.fail("BoundBeforeTurn: a turn starts while another runs")
	case t.Resumed > 0 && !slices.ContainsFunc(t.Context[t.Resumed-1:], isRefresh):
		// A fork's first load may follow the refresh of its creation directly.
		w.fail("RefreshBeforeTurn: no refresh since the load")
	}
}

// finish stops the faults, and then every Chat must run a turn and tell the truth.
func (w *world) finish() {
	w.settle()
	w.wait(4 * time.Minute) // idle Chats let go of their threads
	w.settle()
	h := w.hosts[0]
	for _, chat := range w.records() {
		if chat.State == model.Initializing || chat.State == model.Pending && w.late[chat.Source] {
			continue
		}
		var err error
		s := &send{chat: chat.Key, key: fmt.Sprint("last ", w.next())}
		w.sends = append(w.sends, s)
		w.start(func() { err = w.send(h, h.sup, s) })
		if w.settle(); !s.completed {
			w.fail("NoStuckChat: %+v: %v", chat.Chat, errors.Join(err, errors.Unwrap(err)))
		}
		w.checkLog(chat.Key)
	}
	for prompt, runs := range w.node.ran {
		if runs > 1 {
			w.fail("NoReplay: the node ran %q %d times", prompt, runs)
		}
	}
}

func (w *world) checkLog(key string) {
	chat, _ := w.record(key)
	var mirrored, logged, native []string
	fates := map[string]model.Delivery{}
	for _, m := range w.messages(key) {
		switch fates[m.Send] = m.Delivery; {
		case m.Imported:
			mirrored = append(mirrored, m.Text)
		case m.Send == "" || m.Delivery == model.Delivered:
			logged = append(logged, m.Text)
		}
	}
	for _, s := range w.sends {
		if s.chat == key && (s.promised && fates[s.key] == "" || s.completed && !chat.Route.Remote() && fates[s.key] != model.Delivered) {
			w.fail("the message %q is lost: %+v", s.key, fates)
		}
		if chat.Route.Remote() && s.chat == key && w.node.ran[s.key] > 0 && fates[s.key] == model.Undelivered {
			w.fail("the node ran %q, which shows as undelivered", s.key)
		}
	}
	if chat.Route.Remote() {
		return
	}
	thread := w.home.Thread(chat.Thread)
	for _, turn := range thread.Turns {
		native = append(native, slices.DeleteFunc([]string{turn.Text, turn.Reply}, func(text string) bool { return text == "" })...)
	}
	if !slices.Equal(logged, native) {
		w.fail("the Chat has\n%q\nand its thread\n%q", logged, native)
	}
	seen := map[string]bool{}
	for _, text := range thread.Context {
		if seen[text] && !isRefresh(text) {
			w.fail("NoReplay: the model gets %q twice", text)
		}
		seen[text] = true
	}
	if !slices.Equal(thread.Context[:len(mirrored)], mirrored) {
		w.fail("the thread does not begin with the mirror: %q", thread.Context)
	}
}
