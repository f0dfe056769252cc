package catalog

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
)

// strayBatch is how many files Codex is asked about before we ask whether that helps.
const strayBatch = 32

// survey is a home's rollouts, last written first. It serves to find those
// that were copied in, which Codex's database lacks until Codex reads them.
// Codex's own scan finds them too, but goes over the rollouts anew for each page.
type survey struct{ files []datedFile }

type datedFile struct {
	File
	second int64
}

// beginSurvey looks at the files of the home in dir, and returns the wait for
// the result. That is empty if ctx ends first.
func beginSurvey(ctx context.Context, dir string) (wait func() *survey) {
	result := &survey{}
	var taking sync.WaitGroup
	if dir != "" {
		taking.Go(func() {
			var files []datedFile
			for file := range Files(filepath.Join(dir, Sessions)) {
				if ctx.Err() != nil {
					return
				}
				if info, err := os.Lstat(file.Path()); err == nil {
					files = append(files, datedFile{file, info.ModTime().Unix()})
				}
			}
			slices.SortFunc(files, func(a, b datedFile) int { return cmp.Compare(b.second, a.second) })
			result.files = files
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
