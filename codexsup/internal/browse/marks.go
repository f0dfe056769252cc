package browse

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/daemon"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/model"
)

// Listing keeps what the store and Codex's daemons add to the catalog.
type Listing struct {
	// marks hold until the store's revision moves.
	marks   atomic.Pointer[marks]
	daemons daemon.Views
}

// marks is what one revision of the store adds to the catalog. It never changes.
type marks struct {
	revision int64
	// made has, for each host, the threads that were made for Chats.
	made  map[string]map[string]bool
	chats map[model.Place]chatMark
}

// chatMark is what the Chats have to do with one thread.
type chatMark struct {
	// keys gives each agent's Chat that was continued from the thread.
	keys map[string]string
	// kept is true if a binding or a pending branch forbids an archive.
	kept bool
}

func (s *Browser) marks(ctx context.Context) (*marks, error) {
	m := s.Listing.marks.Load()
	// A host that has run out of time must not take the others' rows with it.
	err := s.Store.View(context.WithoutCancel(ctx), func(r store.Reader) error {
		revision, err := r.Revision()
		if err != nil || m != nil && m.revision == revision {
			return err
		}
		if m, err = readMarks(r, revision); err == nil {
			s.Listing.marks.Store(m)
		}
		return err
	})
	if err != nil {
		return nil, explain.Store(err)
	}
	return m, nil
}

func readMarks(r store.Reader, revision int64) (*marks, error) {
	made, err := r.AllMade()
	if err != nil {
		return nil, err
	}
	chats, err := r.Chats()
	if err != nil {
		return nil, err
	}
	m := &marks{revision: revision, made: map[string]map[string]bool{}, chats: map[model.Place]chatMark{}}
	for _, place := range made {
		if m.made[place.Host] == nil {
			m.made[place.Host] = map[string]bool{}
		}
		m.made[place.Host][place.Thread] = true
	}
	users := map[model.Place][]store.Chat{}
	for _, chat := range chats {
		for _, thread := range slices.Compact([]string{chat.Source, chat.Thread}) {
			if place := (model.Place{Host: chat.Route.Host, Thread: thread}); thread != "" {
				users[place] = append(users[place], chat)
			}
		}
	}
	for place, chats := range users {
		mark := chatMark{keys: map[string]string{}}
		for _, chat := range chats {
			// A fork that is being made keeps its source for too short a time to show.
			mark.kept = mark.kept || chat.Keeps(place.Thread, false) != ""
			if branch, found := records.BranchOf(chats, chat.Agent, place.Thread); found {
				mark.keys[chat.Agent] = branch.Key
			}
		}
		m.chats[place] = mark
	}
	return m, nil
}

// changedSince gives, by host, the threads whose Chats differ from earlier marks.
func (m *marks) changedSince(earlier *marks) map[string][]string {
	if m.revision == earlier.revision {
		return nil
	}
	changed := map[string][]string{}
	either := maps.Clone(m.chats)
	maps.Copy(either, earlier.chats)
	for place := range either {
		if a, b := m.chats[place], earlier.chats[place]; a.kept != b.kept || !maps.Equal(a.keys, b.keys) {
			changed[place.Host] = append(changed[place.Host], place.Thread)
		}
	}
	return changed
}

// rowView is how one agent sees the rows of one home.
type rowView struct {
	agent, homeID, wireID string
	marks                 *marks
	supervising           bool
	// running is asked only for a row that another process may hold.
	running func() daemon.Running
}

// running is what the home's daemon runs, unless the settings turn that off.
// The rows of a shared server have its status already.
func (s *Browser) running(h *homes.Home) daemon.Running {
	setup := s.Homes.Current()
	if setup.DaemonDisabled || h.Shared() {
		return nil
	}
	return s.Listing.daemons.Running(s.Life, h.Options, setup.Replaced)
}

func (s *Browser) rowView(a *homes.Agent, h *homes.Home, m *marks) rowView {
	return rowView{
		agent: a.Name, homeID: h.HomeID, wireID: h.WireID, marks: m, supervising: s.Homes.Current().Supervision != api.Off,
		running: sync.OnceValue(func() daemon.Running { return s.running(h) }),
	}
}

// project fills a Session in place, since copying one shows in the cost of a page.
func (v rowView) project(row *catalog.Row, into *api.Session) {
	status, flags := row.Status, row.Flags
	if row.Lock.Held || !row.Lock.Known {
		if theirs, active := v.running()[row.ID]; active {
			status, flags = appserver.StatusActive, theirs
		}
	}
	seen := homes.StatusSighting(status)
	seen.Interactive = row.Source.Interactive()
	// The App Server that has a thread loaded holds its lock, and can archive it.
	seen.Held = !seen.Loaded && row.Lock.Held
	eligible := seen.Ineligible() == ""
	mark := v.marks.chats[model.Place{Host: v.homeID, Thread: row.ID}]
	*into = api.Session{
		ThreadID: row.ID, Name: row.Name, Cwd: row.Cwd, Status: status, Activity: api.ActivityFree,
		CreatedAt: row.CreatedAt, UpdatedAt: row.UpdatedAt, RecencyAt: row.RecencyAt,
		Source: string(row.Source), ModelProvider: row.ModelProvider, CLIVersion: row.CLIVersion, GitBranch: row.GitBranch,
		SourceHomeID: v.wireID, SessionKey: mark.keys[v.agent],
		CanContinue: eligible && v.supervising,
		CanArchive:  seen.Unwritable() == "" && !mark.kept,
	}
	if flags != "" {
		into.ActiveFlags = strings.Fields(flags)
	}
	switch {
	case !row.Lock.Known:
		into.Activity = api.ActivityUnknown
	case row.Lock.Held:
		into.Activity = api.ActivityHeld
	}
	if row.Lock.PID != 0 {
		into.HeldBy = &api.Holder{PID: row.Lock.PID, Program: row.Lock.Program}
	}
}
