package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
)

// send is one idempotency key, which is also its text, and what its callers heard.
type send struct {
	chat, key, verb     string
	promised, completed bool
	// err is set only by begin, whose Send has one caller.
	err error
}

// start runs a call beside the simulation.
func (w *world) start(call func()) {
	w.busy.Add(1)
	w.clients.Go(func() {
		defer w.busy.Add(-1)
		call()
	})
}

// call begins one call of any kind, on either host, by a caller of its own.
func (w *world) call() {
	ctx := context.Background()
	authority, revoke := context.WithCancel(ctx)
	w.revokes = append(w.revokes, revoke)
	// One host does most of the work, so that its threads are often warm.
	h := w.hosts[w.choose(4)/3]
	sup := h.sup.As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeAdmin}, Authority: authority})
	ref := codexsup.Ref{ThreadID: pick(w, w.sources)}
	verb, key := "continue", ""
	if len(w.chats) > 0 {
		key = pick(w, w.chats)
		verb = pick(w, []string{"send", "send", "send", "send", "repeat", "interrupt", "fork", "fork", "continue", "adopt", "archive", "ask", "release", "history", "abandon",
			"steer", "steer", "queue", "queue", "stop", "close"})
	}
	w.note("%s is asked to %s (Chat %d)", h.name, verb, slices.Index(w.chats, key))
	keep := func(chat codexsup.Chat, err error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if record, found := w.record(chat.Key); found && !record.Route.Remote() {
			w.local = record.Route.Host
		}
		if err == nil && !slices.Contains(w.chats, chat.Key) {
			w.chats = append(w.chats, chat.Key)
		}
	}

	switch verb {
	case "continue":
		w.start(func() { keep(sup.Continue(ctx, ref)) })
	case "adopt":
		w.start(func() { keep(sup.Continue(ctx, codexsup.Ref{HostID: "node:n", ThreadID: nodeThread})) })
	case "archive":
		w.start(func() { _, _ = sup.Archive(ctx, ref, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true}) })
	case "abandon":
		w.start(func() { _ = sup.Abandon(ctx, key) })
	case "release":
		w.start(func() { _, _ = sup.Release(ctx, key) })
	case "stop":
		w.start(func() { _, _ = sup.Stop(ctx, key) })
	case "close":
		w.start(func() { _, _ = sup.CloseChat(ctx, key) })
	case "history":
		w.start(func() { _, _ = sup.History(ctx, key, "") })
	case "fork":
		if prompts := slices.DeleteFunc(w.messages(key), func(m store.Message) bool { return m.Role != "user" }); len(prompts) > 0 {
			message := fmt.Sprint("m", prompts[len(prompts)-1-w.choose(len(prompts))].ID)
			w.start(func() { keep(sup.Fork(ctx, key, message)) })
		}
	case "ask":
		text := fmt.Sprint("aside ", w.next())
		w.start(func() {
			if turn, err := sup.Ask(ctx, key, codexsup.Input{Text: text}); err == nil {
				_, _ = turn.Wait(ctx)
			}
		})
	case "interrupt":
		w.start(func() {
			if turn, err := sup.Attach(ctx, key, ""); err == nil {
				_ = turn.Interrupt(ctx)
			}
		})
	default:
		if verb != "repeat" || len(w.sends) == 0 {
			w.sends = append(w.sends, &send{chat: key, key: fmt.Sprint("send ", w.next()), verb: verb})
		}
		s := w.sends[len(w.sends)-1]
		w.start(func() { _ = w.send(h, sup, s) })
	}
}

// begin starts a Send as the host's owner.
func (w *world) begin(h *host, chat, text string) *send {
	s := &send{chat: chat, key: text}
	w.sends = append(w.sends, s)
	w.start(func() { s.err = w.send(h, h.sup, s) })
	return s
}

func (w *world) send(h *host, sup *codexsup.Supervisor, s *send) error {
	ctx := context.Background()
	turn, err := sup.Send(ctx, s.chat, codexsup.Input{Text: s.key, IdempotencyKey: s.key, Steer: s.verb == "steer", Queue: s.verb == "queue"})
	if err != nil || h.isDead() {
		return err
	}
	w.mu.Lock()
	s.promised = true
	w.mu.Unlock()
	result, err := turn.Wait(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	s.completed = s.completed || result == codexsup.Result{Status: codexsup.Completed, Text: Reply(s.key)}
	return err
}

// forgetClosed drops what is known of Chats that are gone. The next Chat of the
// same source has the same key, and owes nothing to the old one's senders.
func (w *world) forgetClosed() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.chats = slices.DeleteFunc(w.chats, func(key string) bool {
		_, found := w.record(key)
		if !found {
			w.sends = slices.DeleteFunc(w.sends, func(s *send) bool { return s.chat == key })
		}
		return !found
	})
}

func (w *world) view(read func(store.Reader)) {
	must(w.store.View(context.Background(), func(r store.Reader) error {
		read(r)
		return nil
	}))
}

func (w *world) record(key string) (chat store.Chat, found bool) {
	w.view(func(r store.Reader) {
		var err error
		chat, err = r.Chat(key)
		found = err == nil
	})
	return chat, found
}

func (w *world) records() (chats []store.Chat) {
	w.view(func(r store.Reader) { chats, _ = r.Chats() })
	slices.SortFunc(chats, func(a, b store.Chat) int { return int(a.CreatedAt - b.CreatedAt) })
	return chats
}

func (w *world) messages(key string) (messages []store.Message) {
	w.view(func(r store.Reader) { messages, _ = r.Messages(key, 0) })
	return messages
}
