package controlui

import (
	"context"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	// retryEvery is how often a tab that shows a failure reads afresh.
	retryEvery = 30 * time.Second
	// beatEvery is how often a page hears from the server when nothing changes.
	// Its script takes the server for gone after two and a half beats.
	beatEvery = 10 * time.Second
	watchRest = 5 * time.Second
	// readRest paces the reads of one thing, and frameRest a tab's frames, once
	// there have been as many in a row as one action causes.
	readRest, readBurst   = 25 * time.Millisecond, 8
	frameRest, frameBurst = 5 * time.Millisecond, 8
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

// serveTab holds a WebSocket, not an event stream: a browser allows a host six
// HTTP connections, and the seventh tab would hang.
func (h *Handler) serveTab(w http.ResponseWriter, r *http.Request, v Visitor) {
	query := r.URL.Query()
	name := query.Get("page")
	query.Del("page")
	t := h.newTab(h.life, v, name, query)
	t.live = true
	if t.view == nil || !h.enter(t) {
		t.close()
		http.Error(w, "there is no such page, or the server is stopping", http.StatusNotFound)
		return
	}
	defer h.leave(t)
	// The guard has checked the origin.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	t.update(func() {
		t.reconcile()
		t.keepWatching(t.ctx, t.watchCatalog)
		t.keepWatching(t.ctx, t.watchChats)
		t.keepWatching(t.ctx, t.watchWork)
		if t.Pairing != nil {
			t.keepWatching(t.ctx, t.sidebar.watchNodes)
		}
		t.readers.Go(func() { t.listen(socket) })
		t.readers.Go(func() { t.tick(beatEvery, func() { t.beats++ }) })
		t.readers.Go(func() { t.tick(retryEvery, t.retry) })
	})
	shown := newScreen(socket)
	for pace := rate.NewLimiter(rate.Every(frameRest), frameBurst); pace.Wait(t.ctx) == nil; {
		select {
		case <-t.dirty:
		case <-t.ctx.Done():
			return
		}
		f := t.frame()
		if now, signedIn := h.visitor(r); !signedIn || now.Name != v.Name || shown.show(t.ctx, f) != nil {
			return
		}
		if rest := f.rest(); rest > 0 {
			select {
			case <-time.After(rest):
			case <-t.hurry:
			case <-t.ctx.Done():
			}
		}
	}
}

func (h *Handler) enter(t *tab) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return false
	}
	h.tabs[t] = struct{}{}
	h.open.Add(1)
	return true
}

func (h *Handler) leave(t *tab) {
	t.close()
	h.mu.Lock()
	delete(h.tabs, t)
	h.mu.Unlock()
	h.open.Done()
}

func (t *tab) tick(every time.Duration, do func()) {
	for syncx.Sleep(t.ctx, every) == nil {
		t.update(do)
	}
}

// listen takes the tab's only kind of message, the query of its address. The
// same one again asks for a reconcile.
func (t *tab) listen(socket *websocket.Conn) {
	defer t.cancel()
	for {
		_, message, err := socket.Read(t.ctx)
		if err != nil {
			return
		}
		query, _ := url.ParseQuery(string(message)) // the pairs that are well formed serve
		t.update(func() {
			if query.Encode() == t.query.Encode() {
				t.sidebar.look()
			}
			t.query = query
			t.view.look(query)
		})
	}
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
