package catalog

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

const (
	// surveyLife is how long the later pages of a listing use its first page's survey.
	surveyLife = time.Minute
	// strayBatch is how many files Codex is asked about before we ask whether that helps.
	strayBatch = 32
)

// strays finds the rollouts that were copied into a home, which Codex's
// database lacks until Codex reads them. Codex's own scan finds them too, but
// opens the rollouts anew for each page and skips some that share a second.
type strays struct{ latest atomic.Pointer[survey] }

// survey is a home's rollouts, last written first.
type survey struct{ files []datedFile }

type datedFile struct {
	File
	second int64
}

// survey begins to look at the files, and returns the wait for the result.
func (s *strays) survey(ctx context.Context, dir string, after Cursor) (wait func() *survey) {
	result := s.latest.Load()
	var taking sync.WaitGroup
	switch {
	case dir == "":
		result = &survey{}
	case result == nil || after == (Cursor{}):
		result = &survey{}
		taking.Go(func() {
			for file := range Files(filepath.Join(dir, Sessions)) {
				if ctx.Err() != nil {
					return
				}
				if info, err := os.Lstat(file.Path()); err == nil {
					result.files = append(result.files, datedFile{file, info.ModTime().Unix()})
				}
			}
			slices.SortFunc(result.files, func(a, b datedFile) int { return cmp.Compare(b.second, a.second) })
			s.latest.Store(result)
			time.AfterFunc(surveyLife, func() { s.latest.CompareAndSwap(result, nil) })
		})
	}
	return func() *survey {
		taking.Wait()
		return result
	}
}

// adopt has Codex read the files that were last written in a page's span of
// seconds and yet were not in its lists. It reports whether the page should be
// made again.
func (s *survey) adopt(ctx context.Context, h Home, conn *appserver.Conn, listed map[string]bool, oldest, newest int64) (found bool, err error) {
	at, _ := slices.BinarySearchFunc(s.files, newest, func(f datedFile, second int64) int { return cmp.Compare(second, f.second) })
	for more := true; more; {
		var ids []string
		for ; at < len(s.files) && s.files[at].second >= oldest && len(ids) < strayBatch; at++ {
			if file := s.files[at]; !listed[file.ID()] && !file.Programmatic() {
				ids = append(ids, file.ID())
			}
		}
		threads, err := h.readAll(ctx, conn, ids)
		if err != nil {
			return false, err
		}
		// A read that indexes a file gives its creation time, and only the next
		// one gives its place in the list.
		again, err := h.readAll(ctx, conn, ids)
		if err != nil {
			return false, err
		}
		// Files that were merely touched belong on later pages, and could be all of the home.
		more = len(ids) > 0 && !slices.ContainsFunc(threads, listable)
		for i, thread := range threads {
			found = found || listable(thread) && again[i].RecencyAt >= oldest
			more = more || listable(thread) && thread.RecencyAt > oldest || again[i].RecencyAt != thread.RecencyAt
		}
	}
	return found, nil
}

// Adopt has Codex read threads that have a file and are not in its list. It
// returns those that the list has from now on, and those that it still lacks.
func (h Home) Adopt(ctx context.Context, conn *appserver.Conn, ids []string) (listed, left []string, err error) {
	threads, err := h.readAll(ctx, conn, ids)
	if err != nil {
		return nil, nil, err
	}
	for i, thread := range threads {
		if listable(thread) {
			listed = append(listed, ids[i])
		} else {
			left = append(left, ids[i])
		}
	}
	return listed, left, nil
}
