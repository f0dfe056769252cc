package controlui

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
)

// rowSearch is how many pages of the catalog are searched for a thread's row.
const rowSearch = 10

// threadView is a transcript. Its address says how many pages are open, so a
// reload or a reconnect shows the same turns.
type threadView struct {
	tab           *tab
	ref           codexsup.Ref
	wake, wakeRow func()

	name          string
	turns         []*turnLog // oldest first
	pages, wanted int
	older         string
	failure       string
	gone          bool
	// stale asks for the newest page again, where no Follow keeps it fresh.
	stale, following bool
	row              *row
	rowRead          bool
	waits            waits
}

func (v *threadView) look(query url.Values) {
	if v.wake == nil {
		v.ref.HostID = cmp.Or(v.ref.HostID, codexsup.LocalHost)
		v.wake, v.wakeRow = v.tab.reader(v.tab.ctx, v.read), v.tab.reader(v.tab.ctx, v.findRow)
	}
	pages, _ := strconv.Atoi(query.Get("pages"))
	v.wanted, v.stale = max(pages, 1), !v.following || v.failure != ""
	v.wake()
}

func (v *threadView) hear(change codexsup.Change) {
	switch {
	case change.HostID != "" && change.HostID != v.ref.HostID, change.ThreadID != "" && change.ThreadID != v.ref.ThreadID:
		return
	case change.Session != nil:
		v.row, v.name = new(rowOf(v.ref.HostID, *change.Session)), change.Session.Name
	}
	v.stale = !v.following || change.Type == codexsup.ChangeRemoved
	v.wake()
}

func (v *threadView) read() {
	t := v.tab
	for more := true; more && t.ctx.Err() == nil; {
		var ref codexsup.Ref
		var cursor string
		t.update(func() {
			if ref, more = v.ref, v.stale || v.pages == 0; !more {
				cursor, more = v.older, v.older != "" && v.pages < v.wanted
			}
			v.stale = false
		})
		if !more {
			break
		}
		page, err := t.Service.Transcript(t.ctx, ref, codexsup.Page{Cursor: cursor})
		ref.ThreadID = cmp.Or(page.ThreadID, ref.ThreadID)
		var turns []*turnLog
		for _, turn := range slices.Backward(page.Turns) {
			turns = append(turns, storedTurn(turn, ref, cursor))
		}
		if errors.Is(err, codexsup.ErrTooLarge) {
			page.NextCursor = codexsup.AsError(err).NextCursor
			turns, err = []*turnLog{{id: "skipped " + cursor, end: &block{Kind: "failure", Text: "One turn here is too large to show. Read it in Codex."}}}, nil
		}
		t.update(func() {
			v.gone = errors.Is(err, codexsup.ErrNotFound) || errors.Is(err, codexsup.ErrIneligible)
			if v.failure, more = t.explain(err), err == nil; more {
				v.ref = ref
				v.take(page, turns, cursor == "")
			}
		})
	}
	v.wakeRow()
}

func (v *threadView) take(page codexsup.Transcript, turns []*turnLog, newest bool) {
	v.name = cmp.Or(page.Name, v.name)
	overlap := -1
	if len(turns) > 0 {
		overlap = slices.IndexFunc(v.turns, func(turn *turnLog) bool { return turn.id == turns[0].id })
	}
	switch {
	case !newest:
		v.turns, v.pages, v.older = append(turns, v.turns...), v.pages+1, page.NextCursor
	case overlap >= 0:
		v.turns = append(v.turns[:overlap], turns...)
	default:
		v.turns, v.pages, v.older = turns, 1, page.NextCursor
	}
	if ref := v.ref; !v.following && !onNode(ref.HostID) {
		v.following = true
		v.tab.readers.Go(func() { v.follow(ref) })
	}
}

func storedTurn(turn appserver.Turn, ref codexsup.Ref, cursor string) *turnLog {
	log := &turnLog{id: turn.ID, thread: ref, cursor: cursor, native: true}
	for _, item := range turn.Items {
		log.putEntry(codexsup.Describe(item))
	}
	if len(log.blocks) > 0 {
		log.blocks[0].Time = cmp.Or(turn.StartedAt, turn.CompletedAt) * 1000
	}
	switch {
	case turn.Unfinished():
		log.end = &block{Kind: "note", Text: "This turn has not finished."}
	case turn.Status == appserver.TurnFailed && turn.Error != nil:
		log.end = ending(codexsup.Failed, turn.Error.Reason())
	default:
		log.end = ending(codexsup.Status(turn.Status), "")
	}
	log.done = !turn.Unfinished()
	return log
}

// follow leaves a failure to the next read, which meets it too or follows again.
func (v *threadView) follow(ref codexsup.Ref) {
	t := v.tab
	for event, err := range t.Service.Follow(t.ctx, ref) {
		if err != nil {
			break
		}
		t.update(func() {
			if event.Type == codexsup.EventReverted {
				v.turns, v.stale = nil, true
				v.wake()
				return
			}
			i := slices.IndexFunc(v.turns, func(turn *turnLog) bool { return turn.id == event.TurnID })
			if i < 0 {
				i, v.turns = len(v.turns), append(v.turns, &turnLog{id: event.TurnID, thread: ref, native: true})
			}
			v.turns[i].take(event)
		})
	}
	t.update(func() { v.following = false })
}

// findRow searches by title, since the catalog cannot be asked for one id.
// Without the row the page offers its controls, and the Service has its say.
func (v *threadView) findRow() {
	t := v.tab
	t.mu.Lock()
	ref, name, failed := v.ref, v.name, v.pages == 0
	t.mu.Unlock()
	var found *row
	if !failed {
		found = lookUp(t.ctx, t.Service, ref, name)
	}
	t.update(func() { v.row, v.rowRead = found, true })
}

func lookUp(ctx context.Context, service codexsup.Service, ref codexsup.Ref, name string) *row {
	pages := 0
	for host, err := range codexsup.All(ctx, service, codexsup.Query{HostIDs: []string{ref.HostID}, Search: name}) {
		for _, session := range host.Sessions {
			if session.ThreadID == ref.ThreadID {
				return new(rowOf(ref.HostID, session))
			}
		}
		if pages++; err != nil || pages == rowSearch {
			break
		}
	}
	return nil
}

func (v *threadView) shownRow() row {
	if v.row != nil {
		return *v.row
	}
	r := rowOf(v.ref.HostID, codexsup.Session{ThreadID: v.ref.ThreadID, Name: v.name, CanContinue: true, CanArchive: true})
	for _, chat := range v.tab.sidebar.chats {
		if chat.ThreadID == r.ThreadID && !r.OnNode() {
			r.OfChat, r.SessionKey, r.Name = true, chat.Key, chatTitle(chat)
		}
	}
	return r
}

func (v *threadView) draw(f *frame) {
	if v.gone {
		f.gone("This thread cannot be shown", v.failure)
		return
	}
	read := v.pages > 0 || v.failure != ""
	head := struct {
		Title, Host, Failure string
		Row                  row
		Listed, Usable       bool
	}{Host: v.tab.sidebar.hostLabel(v.ref.HostID), Listed: v.row != nil, Usable: v.rowRead && v.pages > 0 && v.failure == ""}
	if head.Row = v.shownRow(); v.pages > 0 {
		f.title = head.Row.Title()
	} else if read {
		f.title = "This thread cannot be shown"
	}
	head.Title, head.Failure = f.title, v.failure
	f.set("thread-head", head, read)

	top := logTop{Loading: !read, Empty: v.pages > 0 && len(v.turns) == 0, Fetching: v.pages < v.wanted && v.failure == ""}
	if v.older != "" {
		top.Older = threadAddress(v.ref.HostID, v.ref.ThreadID, "pages", strconv.Itoa(v.pages+1))
	}
	f.set("top", top, read)
	f.hasLog = v.pages >= v.wanted || v.pages > 0 && (v.older == "" || v.failure != "")
	for _, turn := range v.turns {
		f.log = turn.appendTo(f.log, "Running in another Codex client")
	}
	var waiting []work
	if now, found := v.tab.overview.of(v.ref); found && now.Waits() {
		waiting = []work{now}
	}
	v.waits.fill(waiting)
	f.set("bottom", waiting, read)
}

// logTop is what stands above a conversation.
type logTop struct {
	Loading, Empty, Fetching bool
	Older                    string
}
