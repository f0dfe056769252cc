package status

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/holder"
)

const (
	// maxRecent bounds the threads that one survey takes from Codex's list.
	maxRecent = 500
	// lockGrace is how long a thread gets to write its rollout before it is
	// asked for. Codex searches the whole home for one that has none.
	lockGrace = 2 * time.Second
)

// survey finds the threads that may have something to tell, at a cost that
// does not depend on how many others there are: those that Codex has lately
// updated, and those that have a writer lock.
type survey struct {
	home *homes.Home
	// floor is the time from which on updates are news, and zero before the first look.
	floor time.Time
	// tried has the locks whose threads have been asked for.
	tried map[string]bool
}

// findings are the outcome of one look.
type findings struct {
	dir     string
	threads []appserver.Thread
	// gone were asked for, and do not exist.
	gone []string
	// again asks for another look after lockGrace.
	again bool
	err   error
}

// look also reads the threads that are asked for, and passes over the locks of those that are known.
func (s *survey) look(ctx context.Context, asked, known map[string]bool) (found findings) {
	lease, dir, err := s.home.ReadFiles(ctx)
	if err != nil {
		return findings{err: err}
	}
	defer lease.Release()
	began, first := time.Now(), s.floor.IsZero()
	if first {
		s.floor = began.Add(-lately)
	}
	found.dir = dir
	if found.threads, found.err = s.recent(ctx, lease.Conn); found.err != nil {
		return found
	}
	for _, thread := range found.threads {
		known[thread.ID] = true
	}

	ids, tried := slices.Collect(maps.Keys(asked)), map[string]bool{}
	for id, lock := range locks(dir) {
		young := began.Sub(lock.ModTime()) < lockGrace
		switch {
		case known[id] || s.tried[id]:
			tried[id] = true
		case young && !first:
			found.again = true
		default:
			ids, tried[id], found.again = append(ids, id), !young, found.again || young
		}
	}
	for _, id := range ids {
		thread, err := s.home.ReadThread(ctx, lease.Conn, id)
		switch {
		case err == nil:
			found.threads = append(found.threads, thread)
		case errors.Is(err, appserver.ErrNoThread), errors.Is(err, appserver.ErrTooLarge), errors.As(err, new(*appserver.RPCError)):
			found.gone = append(found.gone, id)
		default:
			found.err = err
			return found
		}
	}
	// Codex's times are whole seconds, and are taken a moment before they are stored.
	s.floor, s.tried = began.Add(-3*time.Second), tried
	return found
}

func (s *survey) recent(ctx context.Context, conn *appserver.Conn) (threads []appserver.Thread, err error) {
	for params := (appserver.ListParams{SortKey: "updated_at", StateDBOnly: true, Limit: 10}); len(threads) < maxRecent; params.Limit = 100 {
		page, err := conn.ListThreads(ctx, params)
		if err != nil {
			return nil, err
		}
		for _, thread := range page.Threads {
			if thread.UpdatedAt < s.floor.Unix() {
				return threads, nil
			}
			threads = append(threads, thread)
		}
		if params.Cursor = page.NextCursor; params.Cursor == "" || len(page.Threads) == 0 {
			break
		}
	}
	return threads, nil
}

// locks gives the lock files of a home by thread, whether or not they are held.
func locks(dir string) map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	if dir == "" {
		return files
	}
	entries, _ := os.ReadDir(filepath.Join(dir, holder.Folder)) // Codex makes it with its first lock.
	for _, entry := range entries {
		id := strings.TrimSuffix(entry.Name(), ".lock")
		if info, err := entry.Info(); err == nil && target.Whole.MatchString(id) {
			files[id] = info
		}
	}
	return files
}
