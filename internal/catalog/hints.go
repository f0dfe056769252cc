package catalog

import (
	"context"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// database matches Codex's state database and its log, which every turn,
// rename and archive writes, and no read does.
const database = "state_*.sqlite*"

// news is what may have changed.
type news struct {
	database, everything bool
	// threads has, with each id, the file that led to it, if one did.
	threads map[string]File
}

func (n *news) name(id string, file File) {
	if n.threads == nil {
		n.threads = map[string]File{}
	}
	n.threads[id] = file
}

func (n *news) add(more news) {
	n.database, n.everything = n.database || more.database, n.everything || more.everything
	for id, file := range more.threads {
		n.name(id, file)
	}
}

// hints gathers news from a connection's broadcasts and a home's files.
//
// Only the home itself and its lock folder are watched. The folders of
// rollouts are polled, since on macOS a watch costs a descriptor for each file.
type hints struct {
	// wake is signalled when there is something to take.
	wake chan struct{}

	dir        string
	broadcasts *appserver.Subscription
	watcher    *fsnotify.Watcher
	// blind is true if writes to the database go unnoticed.
	blind     bool
	listening sync.WaitGroup

	names    nameLog
	archive  stamp
	rollouts tree

	mu    sync.Mutex
	heard news
}

func listen(conn *appserver.Conn, dir string, hasRow func(id string) bool, log *slog.Logger) *hints {
	h := &hints{wake: make(chan struct{}, 1), dir: dir, broadcasts: conn.Subscribe(""), blind: true, rollouts: tree{hasRow: hasRow}}
	h.listening.Go(h.hearBroadcasts)
	if dir == "" {
		return h
	}
	var err error
	if h.watcher, err = fsnotify.NewWatcher(); err == nil {
		h.listening.Go(h.hearFiles)
		err = h.watcher.Add(dir)
	}
	if err != nil {
		log.Warn("cannot watch the Codex home, so it is polled", "cause", err)
	}
	// Codex can be set to keep its database elsewhere.
	databases, _ := fs.Glob(os.DirFS(dir), database)
	h.blind = err != nil || len(databases) == 0
	h.watchLocks()
	h.names.start(filepath.Join(dir, NameFile))
	h.archive.moved(filepath.Join(dir, Archive))
	return h
}

func (h *hints) close() {
	h.broadcasts.Close()
	if h.watcher != nil {
		_ = h.watcher.Close()
	}
	h.listening.Wait()
}

// watchLocks fails until Codex has made the folder, and may be repeated.
func (h *hints) watchLocks() {
	if h.watcher != nil {
		_ = h.watcher.Add(filepath.Join(h.dir, holder.Folder))
	}
}

func (h *hints) hear(change func(*news)) {
	h.mu.Lock()
	change(&h.heard)
	h.mu.Unlock()
	syncx.Wake(h.wake)
}

// hearBroadcasts never answers a request: the first answer would settle it for
// the client that it is meant for.
func (h *hints) hearBroadcasts() {
	for {
		event, err := h.broadcasts.Next(context.Background())
		if err != nil {
			return
		}
		if event.ThreadID != "" && strings.HasPrefix(event.Method, "thread/") {
			h.hear(func(n *news) { n.database = true; n.name(event.ThreadID, File{}) })
		}
	}
}

func (h *hints) hearFiles() {
	for {
		select {
		case event, open := <-h.watcher.Events:
			if !open {
				return
			}
			name := filepath.Base(event.Name)
			switch written, _ := filepath.Match(database, name); {
			case written && !strings.HasSuffix(name, "-shm") && event.Has(fsnotify.Write):
				h.hear(func(n *news) { n.database = true })
			case name == NameFile, name == holder.Folder, filepath.Base(filepath.Dir(event.Name)) == holder.Folder:
				syncx.Wake(h.wake)
			}
		case _, open := <-h.watcher.Errors:
			if !open {
				return
			}
			// Notices were lost. The files still show all that the database does not.
			h.hear(func(n *news) { n.database = true })
		}
	}
}

// take returns the news since the last take.
func (h *hints) take() news {
	h.mu.Lock()
	n := h.heard
	h.heard = news{}
	h.mu.Unlock()
	if h.dir != "" {
		h.watchLocks()
		h.names.read(&n)
		if h.archive.moved(filepath.Join(h.dir, Archive)) {
			h.rollouts.rescan(filepath.Join(h.dir, Sessions), &n)
		}
	}
	return n
}

// poll returns the news that sends no notice.
func (h *hints) poll() news {
	n := news{database: h.blind}
	if h.dir != "" {
		h.rollouts.rescan(filepath.Join(h.dir, Sessions), &n)
	}
	if h.dir != "" && h.blind {
		h.names.read(&n)
	}
	return n
}

// mismatches names each thread that has a file and no row, or a row and no file.
func (h *hints) mismatches(rows []string) (n news) {
	h.rollouts.rescan(filepath.Join(h.dir, Sessions), &news{})
	onDisk := make(map[string]bool, len(rows))
	for _, id := range rows {
		onDisk[id] = false
	}
	h.rollouts.root.each(filepath.Join(h.dir, Sessions), func(file File) {
		if _, hasRow := onDisk[file.ID()]; hasRow {
			onDisk[file.ID()] = true
		} else {
			n.name(file.ID(), file)
		}
	})
	for id, hasFile := range onDisk {
		if !hasFile {
			n.name(id, File{})
		}
	}
	return n
}
