package controlui

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// work is the latest turn of a thread or Chat, as it is shown.
type work struct {
	codexsup.Work
	// Requests are those that can be answered in place.
	Requests []block
	// Review leads to the requests of another client's turn, and Problem says why they cannot be read.
	Review, Problem string
}

func (w work) ID() string       { return blockID(w.HostID, cmp.Or(w.SessionKey, w.ThreadID)) }
func (w work) Title() string    { return cmp.Or(w.Name, untitled(w.ThreadID)) }
func (w work) Began() time.Time { return time.Unix(w.Since, 0) }
func (w work) Waits() bool      { return w.State == codexsup.WorkWaiting }

func (w work) Address() string {
	if w.SessionKey != "" {
		return chatAddress(w.SessionKey)
	}
	return threadAddress(w.HostID, w.ThreadID)
}

// Gist is the Detail, and for a reply without Markdown's marks.
func (w work) Gist() string {
	if w.State == codexsup.WorkFinished {
		return unmarked(w.Detail)
	}
	return w.Detail
}

// NewsID changes when there is something new to tell.
func (w work) NewsID() string {
	return blockID(w.ID(), string(w.State), w.TurnID, strconv.FormatInt(w.Since, 10))
}

var workTones = map[codexsup.WorkState]string{
	codexsup.WorkWaiting: "warn", codexsup.WorkWorking: "good", codexsup.WorkFailed: "bad", codexsup.WorkUnknown: "held",
}

func (w work) Standing() badge {
	return badge{strings.TrimSuffix(sentence(cmp.Or(w.Doing, string(w.State))), "."), workTones[w.State]}
}

func (w work) turn() turnRef {
	if w.Joinable {
		return turnRef{Thread: codexsup.Ref{HostID: w.HostID, ThreadID: w.ThreadID}, Turn: w.TurnID}
	}
	return turnRef{Chat: w.SessionKey, Turn: w.TurnID}
}

// overview is the work on every host. Each tab has it, for its count and its notifications.
type overview struct {
	codexsup.Overview
	read    bool
	failure string
}

func (t *tab) watchWork() {
	for now, err := range t.Service.WatchStatus(t.ctx, codexsup.StatusQuery{}) {
		t.update(func() { t.overview = overview{now, true, t.explain(err)} })
	}
}

// lingerFor is far longer than a browser takes from a page to its socket.
const lingerFor = 5 * time.Second

// linger watches the work for a while, and reads nothing of it. The Supervisor
// follows a host only while someone watches, so between a page and its socket it
// would stop, and then survey the host all over again.
func (h *Handler) linger(service codexsup.Service) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return
	}
	if h.lingering != nil && h.lingering.Stop() {
		h.lingering.Reset(lingerFor)
		return
	}
	ctx, stop := context.WithCancel(h.life)
	h.lingering = time.AfterFunc(lingerFor, stop)
	h.open.Go(func() {
		for _, err := range service.WatchStatus(ctx, codexsup.StatusQuery{}) {
			if err != nil {
				return // the page's own watch meets it too, and shows it
			}
		}
	})
}

// workIn names an untitled thread by its opening, as its row does.
func (t *tab) workIn(states ...codexsup.WorkState) (found []work) {
	for _, item := range t.overview.Items {
		if slices.Contains(states, item.State) {
			item.Name = cmp.Or(item.Name, t.sidebar.opening(item.HostID, item.ThreadID))
			found = append(found, work{Work: item})
		}
	}
	return found
}

func (o overview) of(thread codexsup.Ref) (w work, found bool) {
	for _, item := range o.Items {
		if item.HostID == thread.HostID && item.ThreadID == thread.ThreadID {
			return work{Work: item}, true
		}
	}
	return w, false
}

func (t *tab) drawNews(f *frame) {
	f.set("news", t.workIn(codexsup.WorkWaiting, codexsup.WorkFailed, codexsup.WorkFinished), t.overview.read)
}

// workShown is how many items of a group that needs no answer are in sight.
const workShown = 5

type workGroup struct {
	Title         string
	Shown, Folded []work
}

// drawWork is the top of the home page.
func (v *homeView) drawWork(f *frame) {
	o := v.tab.overview
	var page struct {
		Groups  []workGroup
		Errors  []codexsup.HostFailure
		Failure string
		Calm    bool
	}
	var waiting []work
	if v.filter.none() {
		waiting = v.tab.workIn(codexsup.WorkWaiting)
		page.Errors, page.Failure, page.Calm = o.Errors, o.failure, o.read && o.failure == "" && len(waiting) == 0
		page.Groups = []workGroup{{Title: "Waiting for you", Shown: waiting}}
		for _, group := range []workGroup{
			{Title: "Running", Shown: v.tab.workIn(codexsup.WorkWorking, codexsup.WorkUnknown)},
			{Title: "Failed", Shown: v.tab.workIn(codexsup.WorkFailed)},
			{Title: "Finished", Shown: v.tab.workIn(codexsup.WorkFinished)},
		} {
			n := min(len(group.Shown), workShown)
			page.Groups = append(page.Groups, workGroup{group.Title, group.Shown[:n], group.Shown[n:]})
		}
	}
	v.waits.fill(waiting)
	f.set("work", page, o.read)
}
