package controlui

import (
	"context"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	watchRest = 5 * time.Second
	// readRest paces the reads of one thing, once there have been more in a row than one action causes.
	readRest, readBurst = 25 * time.Millisecond, 8
)

// tab is the state behind one open page. Its readers run side by side, and
// change that state only through update.
type tab struct {
	*Handler
	Visitor
	ctx     context.Context
	cancel  context.CancelFunc
	readers sync.WaitGroup
	dirty   chan struct{}
	// hurry ends the rest that follows a frame of a streaming reply.
	hurry  chan struct{}
	failed atomic.Bool
	// live is set for a tab with a socket, and not for the request of a page.
	live bool

	mu       sync.Mutex
	name     string
	query    url.Values
	sidebar  sidebar
	overview overview
	view     view
	beats    int
}

func (h *Handler) newTab(ctx context.Context, v Visitor, name string, query url.Values) *tab {
	t := &tab{Handler: h, Visitor: v, name: name, query: query, dirty: make(chan struct{}, 1), hurry: make(chan struct{}, 1)}
	t.ctx, t.cancel = context.WithCancel(ctx)
	t.sidebar.tab, t.view = t, newView(t, name, query)
	return t
}

func (t *tab) close() {
	t.mu.Lock()
	t.cancel()
	t.mu.Unlock()
	t.readers.Wait()
}

// update changes the state and has it drawn. After close it does nothing.
func (t *tab) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() == nil {
		change()
		syncx.Wake(t.dirty)
	}
}

// reader returns a function that has read run soon. Calls that come while it
// runs make it run once more.
func (t *tab) reader(ctx context.Context, read func()) (wake func()) {
	woken := make(chan struct{}, 1)
	t.readers.Go(func() {
		for pace := rate.NewLimiter(rate.Every(readRest), readBurst); pace.Wait(ctx) == nil; {
			select {
			case <-woken:
				read()
			case <-ctx.Done():
				return
			}
		}
	})
	return func() { syncx.Wake(woken) }
}

func (t *tab) reconcile() {
	t.sidebar.look()
	t.view.look(t.query)
}

// retry leaves a page alone while all is well, since its watches keep it fresh.
func (t *tab) retry() {
	if t.failed.Swap(false) {
		t.reconcile()
	}
}

// explain is the Handler's, and has the tab try again later.
func (t *tab) explain(err error) string {
	if err != nil {
		t.failed.Store(true)
	}
	return t.Handler.explain(err)
}

func (t *tab) frame() *frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	f := &frame{beat: t.beats}
	t.view.draw(f)
	for i := range f.log {
		f.log[i].Cwd = f.cwd
	}
	t.sidebar.draw(f)
	t.drawNews(f)
	f.set("gone", f.absence, f.title != "")
	return f
}

// keepWatching starts a watch again a while after it has failed, until ctx ends.
func (t *tab) keepWatching(ctx context.Context, watch func()) {
	t.readers.Go(func() {
		for watch(); syncx.Sleep(ctx, watchRest) == nil; {
			watch()
		}
	})
}

// watchCatalog needs to report no failure, since the lists fail in the same way.
func (t *tab) watchCatalog() {
	for change, err := range t.Service.Watch(t.ctx, codexsup.Query{}) {
		if err == nil {
			t.update(func() {
				t.sidebar.hosts.hear(change)
				t.view.hear(change)
			})
		}
	}
}

func (t *tab) watchChats() {
	for change, err := range t.Service.WatchChats(t.ctx) {
		if err == nil {
			t.update(func() {
				t.sidebar.hearChat(change.Key)
				if chat, open := t.view.(*chatView); open && (change.Key == "" || change.Key == chat.key) {
					chat.look(t.query)
				}
			})
		}
	}
}
