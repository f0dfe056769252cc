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
	// afterCommit is dropped once it has returned true, and beforeAlive once it has run.
	afterCommit atomic.Pointer[func() bool]
	beforeAlive atomic.Pointer[func(owner string)]
}

func (g *gaps) Update(ctx context.Context, change func(store.Tx) error) error {
	err := g.Store.Update(ctx, change)
	if act := g.afterCommit.Load(); act != nil && (*act)() {
		g.afterCommit.Store(nil)
	}
	return err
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

func TestAContinueThatIsOvertakenGivesTheRivalsChat(t *testing.T) {
	t.Parallel()
	for _, kind := range []model.Kind{model.Inspect, model.ReadMirror} {
		f := newFixture(t)
		f.sup()
		source, theirs := f.source("one").ID, ""
		f.opts.Logger = slog.New(beforeEffect{slog.DiscardHandler, func(next model.Kind) {
			if next == kind && theirs == "" {
				theirs = f.branch(source).Key
				f.say(theirs, "two")
				f.ok(f.archive(source))
			}
		}})
		ours := expect.Must(f.open().Continue(f.ctx, codexsup.Ref{ThreadID: source}))(t)
		same(t, "the Chat", ours.Key, theirs)
	}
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
	work := expect.Must(slow.Status(f.ctx, codexsup.StatusQuery{}))(t).Items
	same(t, "its end in the status", work[0].State, codexsup.WorkFinished)
}
