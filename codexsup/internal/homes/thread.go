package homes

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/model"
)

// ReadThread reads a thread afresh. Codex answers from its index even when the
// rollout is gone, so that case is made [appserver.ErrNoThread] here, unless
// only a move of the home hides the file from Codex.
func (h *Home) ReadThread(ctx context.Context, conn *appserver.Conn, id string) (appserver.Thread, error) {
	thread, err := h.readListed(ctx, conn, id)
	if err != nil {
		if from := h.MovedFrom(thread); from != "" {
			err = errMoved(from)
		}
	}
	return thread, err
}

// readListed is for a list, which leaves out a thread that Codex cannot reach.
func (h *Home) readListed(ctx context.Context, conn *appserver.Conn, id string) (appserver.Thread, error) {
	thread, err := conn.ReadThread(ctx, id)
	if err == nil && h.RolloutGone(thread) {
		err = appserver.ErrNoThread
	}
	return thread, err
}

// RolloutGone reports whether the file that Codex names for a thread is missing.
func (h *Home) RolloutGone(thread appserver.Thread) bool {
	// A loaded thread has no file until its first item.
	return h.Dir != "" && thread.Path != "" && thread.Status.Type == appserver.StatusNotLoaded && rolloutGone(thread.Path)
}

func rolloutGone(path string) bool {
	_, plain := os.Lstat(path)
	if !errors.Is(plain, fs.ErrNotExist) {
		return false
	}
	_, packed := os.Lstat(path + ".zst")
	return errors.Is(packed, fs.ErrNotExist)
}

// Sighting is a thread as the model sees it, apart from its holder.
func Sighting(thread appserver.Thread) model.Sighting {
	s := StatusSighting(thread.Status.Type)
	s.Thread, s.Archived, s.Interactive = thread.ID, thread.Archived(), thread.Source.Interactive() && !thread.Ephemeral
	return s
}

// StatusSighting counts a status that it does not know as an error, so that
// the gates stay shut.
func StatusSighting(status string) model.Sighting {
	s := model.Sighting{Loaded: status != appserver.StatusNotLoaded, Active: status == appserver.StatusActive}
	s.Errored = s.Loaded && !s.Active && status != appserver.StatusIdle
	return s
}

// ReadUnarchived is readThread for those who may not read an archived thread.
func (h *Home) ReadUnarchived(ctx context.Context, conn *appserver.Conn, id string) (appserver.Thread, error) {
	thread, err := h.ReadThread(ctx, conn, id)
	if err == nil && thread.Archived() {
		err = explain.Refusal(model.ThreadArchived, id)
	}
	return thread, err
}

// LacksHistory reports whether a thread that shows no turns does have some.
// Codex keeps the turns of a paginated rollout in a database, which a copy of
// the file does not bring along.
func LacksHistory(thread appserver.Thread) bool {
	return thread.HasPreview && thread.HistoryMode == "paginated" && thread.Status.Type == appserver.StatusNotLoaded
}
