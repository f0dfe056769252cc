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
		writePage(w, statusOf(err), "notice", notice{Title: "The text cannot be shown", Text: h.explain(err), Onward: true})
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, text) // the browser has left
}

func (v Visitor) wholeText(ctx context.Context, query url.Values) (string, error) {
	ref := refIn(query)
	if key := query.Get("key"); key != "" {
		history, err := v.Service.History(ctx, key, "")
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(history.Messages, func(m codexsup.Message) bool { return m.ID == query.Get("message") }); i >= 0 {
			return history.Messages[i].Text, nil
		}
		ref = codexsup.Ref{HostID: history.HostID, ThreadID: history.ThreadID, Agent: history.Agent}
	}
	// New turns may have pushed the item from its page on to the next.
	cursor := query.Get("cursor")
	for range 2 {
		page, err := v.Service.Transcript(ctx, ref, codexsup.Page{Cursor: cursor})
		if err != nil {
			return "", err
		}
		for _, turn := range page.Turns {
			for _, item := range turn.Items {
				if item.ID == query.Get("item") && (turn.ID == query.Get("turn") || !query.Has("turn")) {
					return wholeOf(codexsup.Describe(item)), nil
				}
			}
		}
		cursor = page.NextCursor
	}
	return "", codexsup.ErrNotFound.Errorf("the thread no longer has it there; reload the page that led here")
}
