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
	// unattended promises no answers, so that its requests are declined.
	unattended bool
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

// chooseCall favours what concerns a running turn, since few steps have one.
func (w *world) chooseCall() (verb, chat string) {
	if len(w.chats) == 0 {
		return "continue", ""
	}
	chat = pick(w, w.chats)
	record, _ := w.record(chat)
	switch roll := w.choose(10); {
	case w.terminal != "" && roll >= 7 && w.home.Thread(w.terminal).Running():
		return pick(w, []string{"join", "halt", "answer again"}), chat
	case w.terminal != "" && roll >= 8:
		return "type", chat
	case record.Running() != "" && roll >= 3:
		return pick(w, []string{"steer", "steer", "steer", "queue", "queue", "attach", "stop", "interrupt", "repeat", "answer again"}), chat
	}
	return pick(w, []string{"send", "send", "send", "detach", "detach", "repeat", "interrupt", "fork", "fork", "continue", "adopt", "archive", "ask",
		"release", "history", "abandon", "steer", "queue", "stop", "close"}), chat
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
	verb, key := w.chooseCall()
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
		w.start(func() { w.stopping(key, func() { _, _ = sup.Stop(ctx, key) }) })
	case "close":
		w.start(func() { w.stopping(key, func() { _, _ = sup.CloseChat(ctx, key) }) })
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
				w.stopping(key, func() { _ = turn.Interrupt(ctx) })
			}
		})
	case "attach":
		w.start(func() { w.listen(sup.Attach(ctx, key, "")) })
	case "answer again":
		w.answerAgain(h)
	case "type":
		w.home.Type(w.terminal, fmt.Sprint("typed ", w.next(), pick(w, []string{asks, asks + asks})))
	case "join":
		w.start(func() { w.listen(sup.Join(ctx, codexsup.Ref{ThreadID: w.terminal}, "")) })
	case "halt":
		w.start(func() {
			if turn, err := sup.Join(ctx, codexsup.Ref{ThreadID: w.terminal}, ""); err == nil {
				w.stopping(turn.ID(), func() { _ = turn.Interrupt(ctx) })
			}
		})
	default:
		if verb != "repeat" || len(w.sends) == 0 {
			text := fmt.Sprint("send ", w.next(), pick(w, []string{"", "", "", asks, asks + asks}))
			s := &send{chat: key, key: text, verb: verb, unattended: w.choose(6) == 5}
			w.mu.Lock()
			w.sends, w.unattended[text] = append(w.sends, s), s.unattended
			w.mu.Unlock()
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
	ctx, leave := context.WithCancel(context.Background())
	defer leave()
	turn, err := sup.Send(ctx, s.chat, codexsup.Input{
		Text: s.key, IdempotencyKey: s.key, Interactive: !s.unattended, Steer: s.verb == "steer", Queue: s.verb == "queue",
	})
	if err != nil || h.isDead() {
		return err
	}
	w.mu.Lock()
	s.promised = true
	w.mu.Unlock()
	if s.verb == "detach" {
		// As when its terminal closes, the sender leaves in the midst of the events.
		for _, err = range turn.Events(ctx) {
			leave()
		}
		return err
	}
	result, err := turn.Wait(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	s.completed = s.completed || result == codexsup.Result{Status: codexsup.Completed, Text: Reply(s.key)}
	return err
}

// forgetClosed drops what is known of Chats that are gone. The next Chat of the
// same source has the same key, and owes nothing to the old one's senders.
func (w *world) forgetClosed() {
	var revision int64
	w.view(func(r store.Reader) { revision, _ = r.Revision() })
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sifted == [2]int64{revision, int64(len(w.chats))} {
		return
	}
	defer func() { w.sifted = [2]int64{revision, int64(len(w.chats))} }()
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
