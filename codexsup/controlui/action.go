package controlui

import (
	"context"
	"errors"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	// maxForm holds the longest message with every byte escaped.
	maxForm     = 13 * codexsup.MaxInput
	actionLimit = 5 * time.Minute
)

// call is a form that a signed-in browser posted.
type call struct {
	*http.Request
	reply http.ResponseWriter
	// ctx outlives the request, so that a reload does not cut a send in half.
	ctx context.Context
}

func (c call) field(name string) string { return c.PostForm.Get(name) }

// confirmed is false the first time, when the action answers with its question.
func (c call) confirmed() bool { return c.field("confirmed") != "" }

// outcome is what the page does next. The script has the same type.
type outcome struct {
	Go     string        `json:"go,omitzero"`
	Dialog template.HTML `json:"dialog,omitzero"`
	Toast  string        `json:"toast,omitzero"`
	Error  string        `json:"error,omitzero"`
}

func (h *Handler) action(name string) func(call) (outcome, error) {
	actions := map[string]func(call) (outcome, error){
		"continue": h.continueThread, "preview": h.previewArchive, "archive": h.archive,
		"send": h.send, "ask": h.ask, "answer": h.answer, "stop": h.stop,
		"fork": h.fork, "release": h.release, "abandon": h.abandon, "signout": h.signOut,
	}
	if h.opts.Pairing != nil {
		actions["approve"], actions["revoke"], actions["invite"] = h.approve, h.revoke, h.invite
	}
	return actions[name]
}

func (h *Handler) serveAction(w http.ResponseWriter, r *http.Request, name string) {
	if r.Header.Get("Sec-Fetch-Mode") == "navigate" {
		// The form was sent before the page's script had loaded. This keeps the
		// browser on its page, with what was typed, instead of showing it JSON.
		w.WriteHeader(http.StatusNoContent)
		return
	}
	status, result := http.StatusUnauthorized, outcome{Error: "This browser is no longer signed in. Open a new link in another tab, then try again."}
	if h.signedIn(r) {
		var err error
		status = http.StatusOK
		if result, err = h.act(w, r, name); err != nil {
			status, result = statusOf(err), outcome{Error: h.explain(err)}
		}
	}
	data, _ := jsonx.Marshal(result) // it holds only text
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(data) // the browser has left
}

func (h *Handler) act(w http.ResponseWriter, r *http.Request, name string) (outcome, error) {
	do := h.action(name)
	if do == nil {
		return outcome{}, codexsup.ErrNotFound.Errorf("there is no such action; reload the page")
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if err := r.ParseForm(); err != nil {
		return outcome{}, codexsup.ErrInvalidArgument.Errorf("the form is malformed or too large; a message is at most %d characters", codexsup.MaxInput)
	}
	ctx, cancel := context.WithTimeout(h.life, actionLimit)
	defer cancel()
	defer h.nudgeTabs()
	return do(call{r, w, ctx})
}

// nudgeTabs shows an action's effect without waiting for the next poll.
func (h *Handler) nudgeTabs() {
	h.mu.Lock()
	tabs := slices.Collect(maps.Keys(h.tabs))
	h.mu.Unlock()
	for _, t := range tabs {
		t.update(func() {
			t.sidebar.poll()
			if chat, ok := t.view.(*chatView); ok {
				chat.look(t.query)
			}
		})
	}
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, codexsup.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, codexsup.ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, codexsup.ErrInvalidArgument), errors.Is(err, codexsup.ErrTooLarge):
		return http.StatusBadRequest
	case codexsup.AsError(err).Refused():
		return http.StatusConflict
	}
	return http.StatusServiceUnavailable
}

func (h *Handler) continueThread(c call) (outcome, error) {
	chat, err := h.opts.Service.Continue(c.ctx, refIn(c.PostForm))
	return outcome{Go: chatAddress(chat.Key)}, err
}

func (c call) input() codexsup.Input {
	return codexsup.Input{Text: c.field("text"), IdempotencyKey: c.field("once"), Interactive: true}
}

func (h *Handler) send(c call) (outcome, error) {
	turn, err := h.opts.Service.Send(c.ctx, c.field("key"), c.input())
	if err == nil && strings.HasPrefix(strings.TrimSpace(c.field("text")), "/") {
		h.keepAside(c.field("key"), turn.ID(), "Command", c.field("text"))
	}
	return outcome{}, err
}

func (h *Handler) ask(c call) (outcome, error) {
	turn, err := h.opts.Service.Ask(c.ctx, c.field("key"), c.input())
	if err == nil {
		h.keepAside(c.field("key"), turn.ID(), "Side question", c.field("text"))
	}
	return outcome{}, err
}

func (h *Handler) stop(c call) (outcome, error) {
	turn, err := h.opts.Service.Attach(c.ctx, c.field("key"), c.field("turn"))
	if err != nil {
		return outcome{}, err
	}
	return outcome{}, turn.Interrupt(c.ctx)
}

func (h *Handler) fork(c call) (outcome, error) {
	chat, err := h.opts.Service.Fork(c.ctx, c.field("key"), c.field("message"))
	return outcome{Go: chatAddress(chat.Key)}, err
}

func (h *Handler) release(c call) (outcome, error) {
	handoff, err := h.opts.Service.Release(c.ctx, c.field("key"))
	return outcome{Dialog: render("released", handoff)}, err
}

func (h *Handler) abandon(c call) (outcome, error) {
	if !c.confirmed() {
		return outcome{Dialog: render("abandon", c.field("key"))}, nil
	}
	return outcome{Go: "./"}, h.opts.Service.Abandon(c.ctx, c.field("key"))
}
