package controlui

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
)

// threadView is a transcript. Its address says how many pages are open and at
// which turn they end, so a reload or a reconnect shows the same turns.
type threadView struct {
	tab *tab
	ref codexsup.Ref
	// sought is the turn that a search led to, or empty for the newest.
	sought string
	wake   func()
	waits  waits

	session codexsup.Session
	// listed is false where the host gives no row. The page then offers its
	// controls, and the Service has its say.
	listed        bool
	turns         []*turnLog // oldest first
	pages, wanted int
	older, newer  string
	failure       trouble
	// gone means that the failure will not pass by itself.
	gone bool
	// stale asks for the newest page again, where no Follow keeps it fresh.
	stale, following bool
}

func (v *threadView) look(query url.Values) {
	if v.wake == nil {
		v.ref.HostID = cmp.Or(v.ref.HostID, codexsup.LocalHost)
		v.wake = v.tab.reader(v.tab.ctx, v.read)
	}
	v.wanted, v.stale = pagesIn(query), v.stale || !v.following || v.failure.Text != ""
	v.wake()
}

func pagesIn(query url.Values) int {
	pages, _ := strconv.Atoi(query.Get("pages"))
	return max(pages, 1)
}

func (v *threadView) nudge() {}

func (v *threadView) hear(change codexsup.Change) {
	switch {
	case change.HostID != "" && change.HostID != v.ref.HostID, change.ThreadID != "" && change.ThreadID != v.ref.ThreadID:
		return
	case change.Session != nil:
		opening := v.session.Opening // a change has no transcript text
		v.session, v.listed = *change.Session, true
		v.session.Opening = opening
	}
	v.stale = v.stale || !v.following || v.failure.Text != "" || change.Session == nil
	v.wake()
}

func (v *threadView) read() {
	t := v.tab
	for t.ctx.Err() == nil {
		ref, which, needed := v.nextPage()
		if !needed {
			return
		}
		page, err := t.Service.Transcript(t.ctx, ref, which)
		ref.ThreadID = cmp.Or(page.ThreadID, ref.ThreadID)
		var turns []*turnLog
		for _, turn := range slices.Backward(page.Turns) {
			turns = append(turns, transcriptTurn(turn, ref))
		}
		if errors.Is(err, codexsup.ErrTooLarge) {
			page.NextCursor = codexsup.AsError(err).NextCursor
			turns, err = []*turnLog{{id: "skipped " + which.Cursor, end: &block{Kind: "failure", Text: "One turn here is too large to show. Read it in Codex."}}}, nil
		}
		t.update(func() {
			v.failure = troubleOf(t.explain(err), nextStep(err), ref.HostID)
			if v.gone = err != nil && (v.pages == 0 || !codexsup.AsError(err).Retryable); err == nil {
				v.ref = ref
				v.take(page, turns, which.Cursor == "")
			}
		})
		if err != nil {
			return
		}
	}
}

func (v *threadView) nextPage() (ref codexsup.Ref, which codexsup.Page, needed bool) {
	v.tab.mu.Lock()
	defer v.tab.mu.Unlock()
	if v.stale {
		v.stale = false
		return v.ref, codexsup.Page{Turn: v.sought, Row: true}, true
	}
	return v.ref, codexsup.Page{Cursor: v.older}, v.older != "" && v.pages < v.wanted
}

func (v *threadView) take(page codexsup.Transcript, turns []*turnLog, newest bool) {
	if !newest {
		v.turns, v.pages, v.older = append(turns, v.turns...), v.pages+1, page.NextCursor
		return
	}
	if v.listed = page.Session != nil; v.listed {
		v.session = *page.Session
	} else {
		v.session = codexsup.Session{ThreadID: v.ref.ThreadID, Name: page.Name, CanContinue: true, CanArchive: true}
	}
	overlap := -1
	if len(turns) > 0 {
		overlap = v.place(turns[0].id)
	}
	if v.newer = page.Newer; overlap < 0 {
		v.turns, v.pages, v.older = turns, 1, page.NextCursor
	} else {
		v.turns = append(v.turns[:overlap], turns...)
	}
	if ref := v.ref; !v.following && v.newer == "" {
		v.following = true
		v.tab.readers.Go(func() { v.follow(ref) })
	}
}

func (v *threadView) place(turnID string) int {
	return slices.IndexFunc(v.turns, func(turn *turnLog) bool { return turn.id == turnID })
}

func transcriptTurn(turn appserver.Turn, ref codexsup.Ref) *turnLog {
	log := &turnLog{id: turn.ID, thread: ref, began: cmp.Or(turn.StartedAt, turn.CompletedAt) * 1000, done: !turn.Unfinished()}
	for _, item := range turn.Items {
		log.putEntry(codexsup.Describe(item))
	}
	failure := ""
	if turn.Error != nil {
		failure = turn.Error.Reason()
	}
	if log.done {
		log.end = ending(codexsup.Status(turn.Status), "", failure)
	}
	return log
}

// follow leaves a failure to the next read, which meets it too or follows again.
func (v *threadView) follow(ref codexsup.Ref) {
	t := v.tab
	for event, err := range t.Service.Follow(t.ctx, ref) {
		t.update(func() {
			switch {
			case err != nil:
			case event.Type == codexsup.EventReverted:
				v.turns, v.stale = nil, true
				v.wake()
			default:
				if v.place(event.TurnID) < 0 {
					v.turns = append(v.turns, &turnLog{id: event.TurnID, thread: ref, began: time.Now().UnixMilli()})
				}
				v.turns[v.place(event.TurnID)].take(event)
			}
		})
	}
	t.update(func() { v.following = false })
}

func (v *threadView) row() row {
	r := rowOf(v.ref.HostID, v.session)
	r.ThreadID = v.ref.ThreadID
	for _, chat := range v.tab.sidebar.heads {
		if chat.ThreadID == r.ThreadID && chat.HostID == r.HostID && !r.OnNode() {
			r.OfChat, r.SessionKey, r.Name = true, chat.Key, chat.Heading()
		}
	}
	return r
}

type threadHead struct {
	Title, Host    string
	Row            row
	Failure        trouble
	Listed, Usable bool
	// Joinable is the turn that Codex's daemon runs, which can be stopped from here.
	Joinable string
}

func (v *threadView) draw(f *frame) {
	t := v.tab
	if v.gone {
		f.gone("This thread cannot be shown", v.failure)
		return
	}
	read := v.pages > 0
	head := threadHead{Host: t.sidebar.hostLabel(v.ref.HostID), Row: v.row(), Failure: v.failure, Usable: read && v.failure.Text == ""}
	now, _ := t.overview.of(v.ref)
	if head.Listed = v.listed && head.Usable; now.Joinable {
		head.Joinable = now.TurnID
	}
	if read {
		f.title = head.Row.Title()
	}
	head.Title = f.title
	f.set("thread-head", head, read)

	top := logTop{Loading: !read, Empty: read && len(v.turns) == 0 && v.following && !v.stale, Fetching: v.pages < v.wanted && v.failure.Text == ""}
	if v.older != "" {
		top.Older = threadAddress(v.ref.HostID, v.ref.ThreadID, "turn", v.sought, "pages", strconv.Itoa(v.pages+1))
	}
	f.set("top", top, read)
	f.log, f.cwd = v.log(now), v.session.Cwd
	f.hasLog = v.pages >= v.wanted || read && (v.older == "" || v.failure.Text != "")

	var bottom struct {
		Waiting       []work
		Newer, Newest string
	}
	if now.Waits() {
		bottom.Waiting = []work{now}
	}
	if v.newer != "" {
		bottom.Newer, bottom.Newest = threadAddress(v.ref.HostID, v.ref.ThreadID, "turn", v.newer), head.Row.Address()
	}
	v.waits.fill(bottom.Waiting)
	f.set("bottom", bottom, read)
}

// log takes what an unfinished turn is doing from the host's work, as the home page does.
func (v *threadView) log(now work) (log []block) {
	for i, turn := range v.turns {
		start, end := len(log), turn.end
		log = turn.appendTo(log, nil)
		current := i == len(v.turns)-1 && v.newer == "" && v.failure.Text == ""
		switch {
		case turn.done || end != nil:
		case current && now.State == codexsup.WorkWorking:
			end = &block{Kind: "working", Text: "Running in another Codex client"}
		case current && now.Waits():
		default:
			end = &block{Kind: "note", Text: "This turn has not finished."}
			unattended(log[start:])
		}
		if log = appendEnd(log, turn.id, end); start < len(log) {
			log[start].Time, log[start].Found = turn.began, turn.id == v.sought
		}
	}
	return log
}

// logTop is what stands above a conversation.
type logTop struct {
	Loading, Empty, Fetching bool
	Older                    string
}
