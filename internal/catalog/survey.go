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

// survey is the rollouts under a folder, with their times. It serves to find
// those that were copied in, which Codex's database lacks until Codex reads
// them. Codex's own scan finds them too, but goes over the rollouts anew for
// each page. A survey never changes.
type survey struct {
	path string
	stamp
	names   []string
	seconds []int64
	folders []*survey
}

// beginSurvey looks at the files of the home in dir, and returns the wait for
// the result. That is nil if there is no dir or ctx ends first. Folders that
// have not changed since the survey was, which may be nil, are not read again.
func beginSurvey(ctx context.Context, dir string, was *survey) (wait func() *survey) {
	var (
		result *survey
		taking sync.WaitGroup
	)
	if dir != "" {
		taking.Go(func() {
			known := map[string]*survey{}
			was.each(func(folder *survey) { known[folder.path] = folder })
			if taken := takeSurvey(ctx, filepath.Join(dir, Sessions), MaxDepth, known); ctx.Err() == nil {
				result = taken
			}
		})
	}
	return func() *survey {
		taking.Wait()
		return result
	}
}

func takeSurvey(ctx context.Context, path string, depth int, known map[string]*survey) *survey {
	s := survey{path: path}
	if was := known[path]; was != nil {
		s = *was
	}
	var folders []string
	if s.moved(path) {
		s.names, folders = readFolder(path)
		s.seconds = make([]int64, len(s.names))
		for i := 0; i < len(s.names) && ctx.Err() == nil; i++ {
			if info, err := os.Lstat(File{path, s.names[i]}.Path()); err == nil {
				s.seconds[i] = info.ModTime().Unix()
			}
		}
	} else {
		for _, inner := range s.folders {
			folders = append(folders, filepath.Base(inner.path))
		}
	}
	s.folders = nil
	for _, name := range folders {
		if depth > 0 && ctx.Err() == nil {
			s.folders = append(s.folders, takeSurvey(ctx, filepath.Join(path, name), depth-1, known))
		}
	}
	return &s
}

func (s *survey) each(visit func(folder *survey)) {
	if s != nil {
		visit(s)
		for _, inner := range s.folders {
			inner.each(visit)
		}
	}
}

type datedFile struct {
	File
	second int64
}

// strays are the files of a span of seconds that were not listed, last written first.
func (s *survey) strays(listed map[string]bool, oldest, newest int64) (files []datedFile) {
	s.each(func(folder *survey) {
		for i, second := range folder.seconds {
			if file := (File{folder.path, folder.names[i]}); oldest <= second && second <= newest && !listed[file.ID()] {
				files = append(files, datedFile{file, second})
			}
		}
	})
	slices.SortFunc(files, func(a, b datedFile) int { return cmp.Compare(b.second, a.second) })
	return files
}

// span is what one page covers.
type span struct {
	listed         map[string]bool
	oldest, newest int64
	// next is Codex's cursor for what follows, if it has given one.
	next string
}

// adoption says which pages may lack a thread that Codex has only now indexed.
type adoption struct{ thisPage, anyPage bool }

// adopt has Codex read the files that were last written in a page's span of
// seconds and yet were not in its lists.
func (s *survey) adopt(ctx context.Context, h Home, conn *appserver.Conn, page span) (stale adoption, err error) {
	files := s.strays(page.listed, page.oldest, page.newest)
	for more := true; more; {
		var ids []string
		for ; len(files) > 0 && len(ids) < strayBatch; files = files[1:] {
			if !files[0].Programmatic() {
				ids = append(ids, files[0].ID())
			}
		}
		if len(ids) > 0 && len(files) == 0 && page.next != "" {
			// Usually they are just the first rows of the next page.
			following, err := conn.ListThreads(ctx, appserver.ListParams{Cursor: page.next, Limit: len(ids) + glance, StateDBOnly: true})
			if err != nil {
				return stale, err
			}
			ids = slices.DeleteFunc(ids, func(id string) bool {
				return slices.ContainsFunc(following.Threads, func(t appserver.Thread) bool { return t.ID == id })
			})
		}
		threads, err := h.readAll(ctx, conn, ids)
		if err != nil {
			return stale, err
		}
		// A read that indexes a file gives its creation time, and only the next
		// one gives its place in the list.
		again, err := h.readAll(ctx, conn, ids)
		if err != nil {
			return stale, err
		}
		// Files that were merely touched belong on later pages, and could be all of the home.
		more = len(ids) > 0 && !slices.ContainsFunc(threads, listable)
		for i, thread := range threads {
			stale.anyPage = stale.anyPage || listable(thread)
			stale.thisPage = stale.thisPage || listable(thread) && again[i].RecencyAt >= page.oldest
			more = more || listable(thread) && thread.RecencyAt > page.oldest || again[i].RecencyAt != thread.RecencyAt
		}
	}
	return stale, nil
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
