package controlui

import (
	"net/http"
	"net/url"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/codexsup/go-sdk/internal/syncx"
)

const (
	// retryEvery is how often a tab that shows a failure reads afresh.
	retryEvery = 30 * time.Second
	// beatEvery is how often a page hears from the server when nothing changes.
	// Its script takes the server for gone after two and a half beats.
	beatEvery = 10 * time.Second
	// frameRest paces a tab's frames, as readRest does its reads.
	frameRest, frameBurst = 5 * time.Millisecond, 8
)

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
