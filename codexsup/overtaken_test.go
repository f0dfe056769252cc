package codexsup_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

// gaps is a store that lets a rival act between two steps of one call.
type gaps struct {
	store.Store
	// These are dropped once they have returned true, and beforeAlive once it has run.
	beforeCommit, afterCommit atomic.Pointer[func() bool]
	beforeAlive               atomic.Pointer[func(owner string)]
}

func (g *gaps) Update(ctx context.Context, change func(store.Tx) error) error {
	try(&g.beforeCommit)
	defer try(&g.afterCommit)
	return g.Store.Update(ctx, change)
}

func try(hook *atomic.Pointer[func() bool]) {
	if act := hook.Load(); act != nil && (*act)() {
		hook.Store(nil)
	}
}

func (g *gaps) Alive(owner string) bool {
	if act := g.beforeAlive.Swap(nil); act != nil {
		(*act)(owner)
	}
	return g.Store.Alive(owner)
}

// slow opens a second Supervisor on the fixture's store, which the first can overtake.
func (f *fixture) slow() (*codexsup.Supervisor, *gaps) {
	f.sup()
	db := expect.Must(sqlite.Open(f.ctx, f.opts.StateDir))(f.t)
	f.t.Cleanup(func() { f.ok(db.Close()) })
	g := &gaps{Store: db}
	f.opts.Store = g
	return f.open(), g
}

func TestAChangeThatIsCommittedSucceedsThoughItsChatIsClosedAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	parent := f.chat("one", "two")
	var imported, own string
	for _, m := range f.history(parent).Messages {
		switch m.Text {
		case "from the source":
			imported = m.ID
		case "two":
			own = m.ID
		}
	}
	slow, g := f.slow()
	ordinary := func() string { return expect.Must(f.sup().NewChat(f.ctx, codexsup.ChatOptions{}))(t).Key }
	folder := t.TempDir()
	// overtake closes the first Chat that is as the call leaves it.
	overtake := func(name string, left func(codexsup.Chat) bool, call func() (codexsup.Chat, error)) {
		var closed string
		g.afterCommit.Store(new(func() bool {
			for _, chat := range expect.Must(f.sup().Chats(f.ctx))(t) {
				if chat.Key != parent && left(chat) {
					// The call still has the Chat, so only the store can take it away now.
					f.ok(g.Store.Update(f.ctx, func(tx store.Tx) error { return tx.RemoveChat(chat.Key) }))
					closed = chat.Key
				}
			}
			return closed != ""
		}))
		if chat, err := call(); err != nil || closed == "" || chat.Key != closed || !left(chat) {
			t.Errorf("%s gave %+v, %v, and %q was closed", name, chat, err, closed)
		}
	}
	anyChat := func(codexsup.Chat) bool { return true }
	hasThread := func(c codexsup.Chat) bool { return c.ThreadID != "" && c.State == model.Ready }

	overtake("Continue", anyChat, func() (codexsup.Chat, error) {
		return slow.Continue(f.ctx, codexsup.Ref{ThreadID: f.source("a").ID})
	})
	overtake("Continue with consent", anyChat, func() (codexsup.Chat, error) {
		return slow.ContinueWith(f.ctx, codexsup.Ref{ThreadID: f.source("b").ID}, codexsup.ContinueOptions{AllowProviderChange: true})
	})
	overtake("NewChat", anyChat, func() (codexsup.Chat, error) { return slow.NewChat(f.ctx, codexsup.ChatOptions{}) })
	overtake("Fork in the mirror", anyChat, func() (codexsup.Chat, error) { return slow.Fork(f.ctx, parent, imported) })
	overtake("Fork of the thread", hasThread, func() (codexsup.Chat, error) { return slow.Fork(f.ctx, parent, own) })
	overtake("Patch of the folder", func(c codexsup.Chat) bool { return c.Cwd == folder }, func() (codexsup.Chat, error) {
		return slow.Patch(f.ctx, ordinary(), codexsup.ChatPatch{Cwd: &folder})
	})
	overtake("Patch of the model", func(c codexsup.Chat) bool { return c.Model == "other" }, func() (codexsup.Chat, error) {
		return slow.Patch(f.ctx, ordinary(), codexsup.ChatPatch{Model: new("other")})
	})
	overtake("Bind", hasThread, func() (codexsup.Chat, error) {
		return slow.Bind(f.ctx, ordinary(), codexsup.Ref{HostID: codexsup.LocalHost, ThreadID: f.source("c").ID})
	})
}

// continueAfter lets a rival act just before a Continue's first effect of that kind.
func (f *fixture) continueAfter(source string, kind model.Kind, rival func()) codexsup.Chat {
	f.sup()
	acted := false
	f.opts.Logger = slog.New(beforeEffect{slog.DiscardHandler, func(next model.Kind) {
		if next == kind && !acted {
			acted = true
			rival()
		}
	}})
	chat := expect.Must(f.open().Continue(f.ctx, codexsup.Ref{ThreadID: source}))(f.t)
	same(f.t, "whether the rival acted", acted, true)
	return chat
}

func TestAContinueThatIsOvertakenGivesTheRivalsChat(t *testing.T) {
	t.Parallel()
	for _, kind := range []model.Kind{model.Inspect, model.ReadMirror, model.ReadSource} {
		f := newFixture(t)
		source, theirs := f.source("one").ID, ""
		if kind == model.ReadSource {
			f.branch(source)
		}
		ours := f.continueAfter(source, kind, func() {
			theirs = f.branch(source).Key
			f.say(theirs, "two")
			f.ok(f.archive(source))
		})
		same(t, "the Chat", ours.Key, theirs)
		same(t, "its state", ours.State, model.Ready)
	}
}

func TestAContinueDoesNotBringBackAFreshChatThatHasJustBeenReplaced(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ref := codexsup.Ref{ThreadID: f.source("one").ID}
	first := f.branch(ref.ThreadID).Key
	fresh := expect.Must(f.sup().ContinueWith(f.ctx, ref, codexsup.ContinueOptions{Fresh: true}))(t).Key
	f.ok(f.sup().Abandon(f.ctx, first))
	ours := f.continueAfter(ref.ThreadID, model.Transact, func() {
		f.ok(f.sup().Abandon(f.ctx, fresh))
		f.branch(ref.ThreadID)
	})
	same(t, "the Chat", ours.Key, first)
	same(t, "the number of Chats", len(expect.Must(f.sup().Chats(f.ctx))(t)), 1)
}

func TestATurnThatEndsWhileItsChatIsReadIsNotCalledLost(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("one")
	slow, g := f.slow()
	overtake := func() {
		turn, held := f.hold(key, codexsup.Input{Text: "go on"})
		g.beforeAlive.Store(new(func(owner string) {
			held.Release()
			expect.Must(turn.Wait(f.ctx))(t)
			f.eventually("the turn's owner ends", func() bool { return !g.Store.Alive(owner) })
		}))
	}

	overtake()
	same(t, "its end in the list", expect.Must(slow.Chats(f.ctx))(t)[0].Last.Status, codexsup.Completed)
	overtake()
	page := expect.Must(slow.HistoryPage(f.ctx, key, codexsup.HistoryQuery{Before: "m1000000"}))(t)
	same(t, "its end in a page", page.Last.Status, codexsup.Completed)
	same(t, "the page's last message", page.Messages[len(page.Messages)-1].Text, "held reply")
	overtake()
	work := expect.Must(slow.Status(f.ctx, codexsup.StatusQuery{}))(t).Items
	same(t, "its end in the status", work[0].State, codexsup.WorkFinished)

	overtake()
	finish := *g.beforeAlive.Load()
	g.beforeAlive.Store(new(func(owner string) {
		finish(owner)
		expect.Must(f.sup().CloseChat(f.ctx, key))(t)
	}))
	same(t, "the number of Chats once it is closed too", len(expect.Must(slow.Chats(f.ctx))(t)), 0)
}

func TestAMessageThatIsStoredInAChatThatIsThenClosedIsUncertain(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("one")
	slow, g := f.slow()
	turn, held := f.hold(key, codexsup.Input{Text: "two"})
	g.afterCommit.Store(new(func() bool {
		held.Release()
		expect.Must(turn.Wait(f.ctx))(t)
		f.eventually("the Chat is closed", func() bool { return expect.ErrOf(f.sup().CloseChat(f.ctx, key)) == nil })
		return true
	}))
	f.refused(expect.ErrOf(slow.Send(f.ctx, key, codexsup.Input{Text: "three", Queue: true})), codexsup.ErrUncertain)
}

func TestAChatThatIsMadeAgainIsNotBehindByItsPredecessorsCount(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("one").ID
	key := f.branch(source).Key
	f.say(key, "two")
	expect.Must(expect.Must(f.sup().Relay(f.ctx, codexsup.Ref{ThreadID: source}, codexsup.Input{Text: "three"}))(t).Wait(f.ctx))(t)
	slow, g := f.slow()
	commits := 0
	g.beforeCommit.Store(new(func() bool {
		// The first finds the Chat, and the second stores the count.
		if commits++; commits == 2 {
			expect.Must(f.sup().CloseChat(f.ctx, key))(t)
			f.branch(source)
		}
		return commits == 2
	}))
	same(t, "the old Chat's count", expect.Must(slow.Continue(f.ctx, codexsup.Ref{ThreadID: source}))(t).Behind, 1)
	now := expect.Must(f.sup().Chats(f.ctx))(t)[0]
	same(t, "the new Chat's state", now.State, model.Pending)
	same(t, "its count", now.Behind, 0)
}
