package homes

import (
	"context"
	"errors"
	"iter"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// NativePage is the most turns that Codex gives at once.
const NativePage = 100

// The views of a turn that leave out its tool activity, and all of its items.
const (
	SummaryView = "summary"
	BareView    = "notLoaded"
)

var tooLargeToShow = appserver.Item{Type: appserver.ItemAgentMessage, Raw: jsonx.Raw(`{"text":"[A turn that is too large to show]"}`)}

// TurnsBack reads a thread's turns, newest first, beginning with a page of the
// given size. A page that is too large is asked for again in smaller parts, and
// a single such turn without its tool activity, or else as a placeholder.
func TurnsBack(ctx context.Context, conn *appserver.Conn, thread string, first int) iter.Seq2[appserver.Turn, error] {
	return PageTurns(ctx, conn, appserver.TurnsParams{ThreadID: thread, Limit: first})
}

// PageTurns gives a thread's turns, and asks for smaller pages where one is too large.
func PageTurns(ctx context.Context, conn *appserver.Conn, params appserver.TurnsParams) iter.Seq2[appserver.Turn, error] {
	return func(yield func(appserver.Turn, error) bool) {
		view, seen := params.ItemsView, map[string]bool{}
		for {
			page, err := conn.ListTurns(ctx, params)
			switch tooLarge := errors.Is(err, appserver.ErrTooLarge); {
			case tooLarge && params.Limit > 1:
				params.Limit = max(1, params.Limit/8)
				continue
			case tooLarge && params.ItemsView == "":
				params.ItemsView = SummaryView
				continue
			case tooLarge && params.ItemsView == SummaryView:
				params.ItemsView = BareView
				continue
			case errors.Is(err, appserver.ErrNotMaterialized):
				return
			case err == nil && seen[page.NextCursor]:
				err = errors.New("the list of turns goes round in a circle")
			}
			if err != nil {
				yield(appserver.Turn{}, err)
				return
			}
			for _, turn := range page.Turns {
				if params.ItemsView == BareView {
					turn.Items = []appserver.Item{tooLargeToShow}
				}
				if !yield(turn, nil) {
					return
				}
			}
			if page.NextCursor == "" {
				return
			}
			seen[page.NextCursor] = true
			params.Cursor, params.ItemsView, params.Limit = page.NextCursor, view, min(NativePage, 4*params.Limit)
		}
	}
}
