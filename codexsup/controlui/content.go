package controlui

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
)

// serveWholeText gives a message or an output that its page had to cut.
func (h *Handler) serveWholeText(w http.ResponseWriter, r *http.Request, v Visitor) {
	text, err := v.wholeText(r.Context(), r.URL.Query())
	if err != nil {
		h.serveFailure(w, "The text cannot be shown", err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, text) // the browser has left
}

// serveImage gives an image of a Chat's message. The Service has checked that it is a picture.
func (h *Handler) serveImage(w http.ResponseWriter, r *http.Request, v Visitor) {
	image, err := v.Service.Image(r.Context(), r.URL.Query().Get("key"), r.URL.Query().Get("id"))
	if err != nil {
		h.serveFailure(w, "The image cannot be shown", err)
		return
	}
	w.Header().Set("Content-Type", image.Type)
	_, _ = w.Write(image.Data) // the browser has left
}

func (v Visitor) wholeText(ctx context.Context, query url.Values) (string, error) {
	key, ref, which := query.Get("key"), refIn(query), codexsup.Page{Turn: query.Get("turn"), Limit: 1}
	if query.Has("message") {
		m, err := v.message(ctx, key, query.Get("message"))
		return m.Text, err
	}
	if key != "" {
		chat, err := v.Service.Chat(ctx, key)
		if err != nil {
			return "", err
		}
		// A page knows a Chat's turn by its first message, which has Codex's id for it once the turn has ended.
		first, _ := v.findMessage(ctx, key, func(m codexsup.Message) bool { return m.IdempotencyKey == which.Turn || m.ID == which.Turn })
		ref, which.Turn = codexsup.Ref{HostID: chat.HostID, ThreadID: chat.ThreadID, Agent: chat.Agent}, first.Turn
	}
	page, err := v.Service.Transcript(ctx, ref, which)
	if err != nil {
		return "", err
	}
	for _, turn := range page.Turns {
		for _, item := range turn.Items {
			if item.ID == query.Get("item") {
				return wholeOf(codexsup.Describe(item)), nil
			}
		}
	}
	return "", codexsup.ErrNotFound.Errorf("the thread no longer has it there; open its full transcript")
}

func (v Visitor) message(ctx context.Context, key, id string) (codexsup.Message, error) {
	return v.findMessage(ctx, key, func(m codexsup.Message) bool { return m.ID == id })
}

// findMessage reads a Chat from its newest message back.
func (v Visitor) findMessage(ctx context.Context, key string, wanted func(codexsup.Message) bool) (codexsup.Message, error) {
	for query := (codexsup.HistoryQuery{}); ; query.Limit = codexsup.MaxPageMessages {
		page, err := v.Service.HistoryPage(ctx, key, query)
		if err != nil {
			return codexsup.Message{}, err
		}
		if i := slices.IndexFunc(page.Messages, wanted); i >= 0 {
			return page.Messages[i], nil
		}
		if !page.More {
			return codexsup.Message{}, codexsup.ErrNotFound.Errorf("the Chat no longer has that message; reload the page")
		}
		query.Before = page.Messages[0].ID
	}
}
