package browse

import (
	"errors"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

// turnLister gives up to limit turns from a cursor on, newest first. They need have no items.
type turnLister func(cursor string, limit int) (turns []appserver.Turn, next string, err error)

// seekTurn finds the cursor of the page that begins with page.Turn, and the turn
// that begins the page before that one. Cursors are opaque, so it lists its way there.
func seekTurn(list turnLister, stride int, thread string, page api.Page) (cursor, newer string, err error) {
	wanted := strings.ToLower(strings.TrimSpace(page.Turn))
	isWanted := func(turn appserver.Turn) bool {
		id := strings.ToLower(turn.ID)
		return id == wanted || api.ShortTurnID(id) == wanted
	}
	var passed []string
	for seen := map[string]bool{}; !seen[cursor]; {
		seen[cursor] = true
		turns, next, err := list(cursor, stride)
		// A node sends whole turns, and one that is too large need not be in the way.
		if failed, ok := errors.AsType[*api.Error](err); ok && failed.NextCursor != "" {
			cursor = failed.NextCursor
			continue
		} else if err != nil {
			return "", "", err
		}
		at := slices.IndexFunc(turns, isWanted)
		if at > 0 {
			// A turn may have begun meanwhile, so the next round looks again.
			if turns, next, err = list(cursor, at); err != nil {
				return "", "", err
			}
			stride = 2
		}
		if at == 0 && len(passed) > 0 {
			return cursor, passed[max(0, len(passed)-page.Limit)], nil
		} else if at == 0 {
			return cursor, "", nil
		}
		for _, turn := range turns {
			passed = append(passed, turn.ID)
		}
		cursor = next
	}
	return "", "", api.ErrNotFound.Errorf("thread %s has no turn %.80q; it may have been reverted", thread, page.Turn)
}
