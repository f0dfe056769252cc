package rollout

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// historyBase points at the file that holds a paginated thread's earlier records.
type historyBase struct {
	ID string `json:"thread_id"` // despite its name, the revision of a file that has one
	// End and Ordinal say in two ways where those records end.
	End     int64 `json:"end_byte_offset"`
	Ordinal int64 `json:"end_ordinal_exclusive"`
}

// idsInName reads rollout-TIME-THREAD.jsonl, or rollout-TIME-THREAD_REVISION.jsonl,
// which a revert makes.
func idsInName(name string) (threadID, revision string) {
	const prefix = len("rollout-2006-01-02T15-04-05-")
	stem, ok := strings.CutSuffix(strings.TrimSuffix(filepath.Base(name), compressedSuffix), ".jsonl")
	if ok && len(stem) > prefix {
		threadID, revision, _ = strings.Cut(stem[prefix:], "_")
	}
	return threadID, revision
}

// findBase returns the rollout with that id, and the thread that it must belong
// to. It looks first beside the file that names it.
func (h home) findBase(ctx context.Context, id, heir string) (name, threadID string, err error) {
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return context.Cause(ctx) // A folder that cannot be listed is passed over.
		}
		if owner, revision := idsInName(path); owner != "" && cmp.Or(revision, owner) == id {
			name, threadID = filepath.FromSlash(path), owner
			return fs.SkipAll
		}
		return nil
	}
	for _, dir := range []string{filepath.ToSlash(filepath.Dir(heir)), "archived_sessions", "sessions"} {
		if err := fs.WalkDir(h.root.FS(), dir, visit); err != nil || name != "" {
			return name, threadID, err
		}
	}
	return "", "", fmt.Errorf("the file that holds its earlier history: %w", ErrNotFound)
}
