package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

func isRefresh(text string) bool {
	return strings.Contains(text, "replace the earlier general instructions")
}

// breaks notes a violation that is seen off the simulation's own goroutine.
func (w *world) breaks(format string, args ...any) {
	w.broken.CompareAndSwap(nil, new(fmt.Sprintf(format, args...)))
}

// checkWrite judges each write as it reaches Codex, by the store and the thread.
func (w *world) checkWrite(s *Conn, method string, t *Thread, turn string) {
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
		pending := slices.ContainsFunc(chats, func(c store.Chat) bool { return c.Source == t.ID && c.State == model.Pending })
		// Codex has no conditional archive, so a request that it takes up after
		// its sender has died or given up cannot be stopped.
		switch {
		case s.closed || !w.isHeld(t.ID):
			w.late[t.ID] = pending || w.isBranching(t.ID)
		case pending:
			w.fail("ArchiveGate: the source of a pending branch is archived")
		}
	}
	if method == "turn/interrupt" && t.Running() && t.newest().ID == turn {
		w.checkInterrupt(t)
	}
	if t.ID == w.terminal && method != "thread/resume" && method != "turn/interrupt" {
		w.fail("JoinsOnlyWhatRuns: %s on a terminal's thread", method)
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
	w.runners[t] = runner{chat: binders[0].Key, op: binders[0].Claim.Owner, since: time.Now()}
}

// checkSandbox judges a turn as it is sent, by the settings in force then.
func (w *world) checkSandbox(s *Conn, sandbox string) {
	for _, h := range w.hosts {
		if h.name == s.Owner && !h.wide.Load() && sandbox == appserver.PolicyFullAccess {
			w.breaks("NeverWider: %s sends a turn with full access, which its settings no longer give", h.name)
		}
	}
}

// isHeld reports whether the operation that took the thread's hold still runs.
func (w *world) isHeld(thread string) bool {
	var hold model.Claim
	w.view(func(r store.Reader) { hold, _ = r.Hold(model.Place{Host: w.local, Thread: thread}) })
	return w.store.Alive(hold.Owner)
}

// isBranching reports whether an operation has read the source and not yet
// stored its branch.
func (w *world) isBranching(source string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.gates, func(g *gate) bool { return w.inspected[g.op] == source })
}

// checkEffect judges an effect as it is let through.
func (w *world) checkEffect(g *gate) {
	switch {
	case g.kind == "inspect" && (g.verb == "continue" || g.verb == "fork"):
		w.inspected[g.op] = g.thread
	case g.kind == "retire", g.kind == "start-turn":
		w.retired[g.op] = g.kind == "retire"
	case g.kind == "transact":
		delete(w.inspected, g.op)
	case g.kind == "archive-thread" && !w.isHeld(g.thread):
		w.fail("ArchiveGate: an archive is sent without a hold")
	}
}

// finish stops the faults, and then every Chat must run a turn and tell the truth.
func (w *world) finish() {
	w.settle()
	w.wait(4 * time.Minute) // idle Chats let go of their threads
	w.settle()
	for _, chat := range w.records() {
		if chat.State == model.Initializing {
			continue
		}
		completed, err := w.sendLast(chat.Key)
		if chat.State == model.Pending && w.late[chat.Source] && errors.Is(err, codexsup.ErrIneligible) {
			w.note("the source is unarchived")
			w.home.Unarchive(chat.Source)
			completed, err = w.sendLast(chat.Key)
		}
		if !completed {
			w.fail("NoStuckChat: %+v: %v", chat.Chat, errors.Join(err, errors.Unwrap(err)))
		}
		w.checkLog(chat.Key)
	}
	if broken := w.broken.Load(); broken != nil {
		w.fail("%s", *broken)
	}
	w.checkAnswers()
	if w.terminal != "" && w.home.Thread(w.terminal).Resumed >= 0 {
		w.fail("JoinsOnlyWhatRuns: a host has loaded the terminal's thread")
	}
	for prompt, runs := range w.node.ran {
		if runs > 1 {
			w.fail("NoReplay: the node ran %q %d times", prompt, runs)
		}
	}
}

func (w *world) sendLast(chat string) (completed bool, err error) {
	s := w.begin(w.hosts[0], chat, fmt.Sprint("last ", w.next()))
	w.settle()
	return s.completed, s.err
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
		native = append(native, turn.Text)
		for _, steer := range turn.between {
			if steer.Type == "userMessage" {
				native = append(native, steer.Content[0].Text)
			}
		}
		native = append(native, turn.Reply)
	}
	native = slices.DeleteFunc(native, func(text string) bool { return text == "" })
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
