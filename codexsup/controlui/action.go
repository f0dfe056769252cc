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
	// maxForm holds the longest message with every byte escaped, and its images.
	maxForm     = 13*codexsup.MaxInput + 2*codexsup.MaxImageBytes
	actionLimit = 30 * time.Minute
)

// call is a form that a signed-in browser posted.
type call struct {
	*Handler
	*http.Request
	Visitor
	reply http.ResponseWriter
	// ctx outlives the request, so that a reload does not cut a send in half.
	ctx context.Context
}

func (c call) field(name string) string { return c.Form.Get(name) }

func (c call) trimmed(name string) string { return strings.TrimSpace(c.field(name)) }

func (c call) confirmed() bool { return c.field("confirmed") != "" }

// outcome is what the page does next. The script has the same type.
type outcome struct {
	Go string `json:"go,omitzero"`
	// Draft is for the Chat that Go leads to.
	Draft  string        `json:"draft,omitzero"`
	Dialog template.HTML `json:"dialog,omitzero"`
	// Again has the page post Dialog's form at once, with the field "stop" if
	// the dialog was dismissed meanwhile.
	Again bool          `json:"again,omitzero"`
	Toast template.HTML `json:"toast,omitzero"`
	Error template.HTML `json:"error,omitzero"`
}

func toast(text string) outcome { return outcome{Toast: quoted(text)} }

type action func(call) (outcome, error)

func actionNamed(name string) action {
	return map[string]action{
		"dialog": call.dialog, "signout": call.signOut,
		"continue": call.continueThread, "preview": call.previewArchive, "tidy": call.tidy, "archive": call.archive, "unarchive": call.unarchive,
		"destination": call.destination, "copy": call.copyThread, "import": call.importThread, "rescue": call.rescue,
		"send": call.send, "resend": call.resend, "ask": call.ask, "answer": call.answer, "stop": call.stop,
		"fork": call.fork, "release": call.release, "close": call.closeChat, "patch": call.patch, "rename": call.rename,
		"new": call.newChat, "reset": call.resetChat, "delete": call.deleteChat,
		"approve": pairing(call.approve), "allow": pairing(call.allow), "reject": pairing(call.reject), "revoke": pairing(call.revoke),
		"invite": pairing(call.invite), "uninvite": pairing(call.cancelInvite),
	}[name]
}

func (h *Handler) serveAction(w http.ResponseWriter, r *http.Request, name string) {
	if r.Header.Get("Sec-Fetch-Mode") == "navigate" {
		// The form was sent before the page's script had loaded. This keeps the
		// browser on its page, with what was typed, instead of showing it JSON.
		w.WriteHeader(http.StatusNoContent)
		return
	}
	status, result := http.StatusUnauthorized, outcome{Error: "This browser is no longer signed in. Sign in again in another tab, then try again."}
	if visitor, signedIn := h.visitor(r); signedIn {
		ctx, cancel := context.WithTimeout(h.life, actionLimit)
		defer cancel()
		var err error
		status = http.StatusOK
		if result, err = (call{h, r, visitor, w, ctx}).do(name); err != nil {
			status, result = statusOf(err), outcome{Error: render("trouble", troubleOf(h.explain(err), nextStep(err), r.Form.Get("host")))}
		}
	}
	data, _ := jsonx.Marshal(result) // it holds only text
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(data) // the browser has left
}

var errNoAction = codexsup.ErrNotFound.Errorf("there is no such action; reload the page")

func (c call) do(name string) (outcome, error) {
	act := actionNamed(name)
	if act == nil {
		return outcome{}, errNoAction
	}
	// An import's body is a file, which the Service bounds.
	if name != "import" {
		c.Body = http.MaxBytesReader(c.reply, c.Body, maxForm)
	}
	if err := c.ParseForm(); err != nil {
		return outcome{}, codexsup.ErrInvalidArgument.Errorf("the form is malformed or too large; a message is at most %d characters, with %d MiB of images", codexsup.MaxInput, codexsup.MaxImageBytes>>20)
	}
	// A watch tells of a message anyway, and more reads would slow its turn.
	if name != "send" {
		defer c.nudgeTabs()
	}
	return act(c)
}

// dialog asks a question that needs nothing but the fields of the form that raised it.
func (c call) dialog() (outcome, error) {
	name := c.field("show") + "-dialog"
	if templates().Lookup(name) == nil {
		return outcome{}, errNoAction
	}
	return outcome{Dialog: render(name, c.Form)}, nil
}

// nudgeTabs shows those effects of an action that no watch tells of, a sign-out among them.
func (h *Handler) nudgeTabs() {
	h.mu.Lock()
	tabs := slices.Collect(maps.Keys(h.tabs))
	h.mu.Unlock()
	for _, t := range tabs {
		t.update(t.view.nudge)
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
