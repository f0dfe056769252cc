package rollout

import (
	"context"
	"fmt"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Meta is what Codex recorded about a thread when it made it.
type Meta struct {
	ID           string
	ForkedFromID string // empty unless the thread is a fork
	Tools        []Tool // its dynamic tools, which never change
	// ToolsDigest is equal for equal declarations in the same order, whichever
	// Codex wrote them. It detects drift and is no proof against forgery.
	ToolsDigest string
}

// ReadMeta returns the metadata that opens a thread's rollout.
func ReadMeta(ctx context.Context, file File) (Meta, error) {
	head, err := inHome(ctx, file, maxDuration, func(ctx context.Context, h home, name string) (sessionMeta, error) {
		return read(ctx, h, name, func(l *lines) (sessionMeta, error) {
			head, _, err := l.head(file.ThreadID)
			return head, err
		})
	})
	if err != nil {
		return Meta{}, err
	}
	tools, err := NormalizeTools(head.Tools)
	if err != nil {
		return Meta{}, err
	}
	return Meta{ID: head.ID, ForkedFromID: head.ForkedFromID, Tools: tools, ToolsDigest: Digest(tools)}, nil
}

type sessionMeta struct {
	ID           string       `json:"id"`
	ForkedFromID string       `json:"forked_from_id"`
	Provider     string       `json:"model_provider"`
	Tools        []jsonx.Raw  `json:"dynamic_tools"`
	Base         *historyBase `json:"history_base"`
}

// head returns the first record, which must be the thread's own metadata, and
// where it ends.
func (l *lines) head(threadID string) (meta sessionMeta, end int64, err error) {
	var e envelope
	for start := int64(0); len(e.kind) == 0 && start < min(l.text.Size(), maxRead); start = end + 1 {
		line, err := l.from(start, start+maxRecord+1)
		if err != nil {
			return meta, 0, err
		}
		if line.size() > maxRecord {
			return meta, 0, fmt.Errorf("%w at byte %d", ErrRecordTooLarge, start)
		}
		if e, err = l.envelope(line); err != nil {
			return meta, 0, err
		}
		end = line.end
	}
	if !e.is(kindMeta) {
		return meta, 0, ErrWrongThread
	}
	if err := e.decode(&meta); err != nil {
		return meta, 0, err
	}
	if meta.ID == "" || meta.ID != threadID {
		return meta, 0, ErrWrongThread
	}
	return meta, end, checkScalars(meta.ID, meta.ForkedFromID, meta.Provider)
}
