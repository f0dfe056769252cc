package codexsup_test

import (
	"iter"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// followThread returns a check that the next events are these, and with none that they have ended.
func (f *fixture) followThread(id string) (expect func(events ...string)) {
	next, stop := iter.Pull2(f.sup().Follow(f.ctx, codexsup.Ref{ThreadID: id}))
	f.t.Cleanup(stop)
	return func(events ...string) {
		f.t.Helper()
		for _, want := range events {
			event, err, _ := next()
			f.ok(err)
			got := string(event.Type) + " " + string(event.Status) + " " + event.Text
			if event.Entry != nil {
				got += event.Entry.Text
			}
			if event.Error != nil {
				got += " " + string(event.Error.Code)
			}
			same(f.t, "the event", strings.Join(strings.Fields(got), " "), want)
		}
		if len(events) == 0 {
			_, err, open := next()
			f.ok(err)
			same(f.t, "whether events go on", open || f.ctx.Err() != nil, false)
		}
	}
}

func TestFollowShowsAnotherProcesssTurnsUntilTheArchive(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"legacy", "paginated"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t).proxied()
			id, other := f.source("older", "first").ID, f.dial(f.home.Options())
			if kind == "paginated" {
				f.home.Model.Enqueue(codextest.Say("re older"), codextest.Say("re first"))
				var err error
				id, err = codextest.NewThread(f.ctx, other, "older", "first")
				f.ok(err)
			}
			expect := f.followThread(codexsup.ShortID(id))
			expect("started", "item first", "item re first", "done completed re first")

			release := f.runElsewhere(other, id, "second")
			expect("started", "item second")
			release()
			expect("item re second", "done completed re second")

			// Both end while the reader is away.
			f.home.Model.Enqueue(codextest.Say("re third"), codextest.Fail("no credit"))
			for _, prompt := range []string{"third", "fourth"} {
				_, err := codextest.RunTurn(f.ctx, other, id, prompt)
				f.ok(err)
			}
			f.proxy.Kill()
			expect("started", "item third", "item re third", "done completed re third", "started", "item fourth", "done failed turn_failed")

			f.ok(other.ArchiveThread(f.ctx, nil, id))
			expect()
			sameList(t, "our writes", f.writes())
		})
	}
}

func TestFollowEndsATurnWhoseProcessDied(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, other := f.source("first").ID, f.dial(f.home.Options())
	held := codextest.Hold(codextest.Say("never"))
	f.home.Model.Enqueue(held.Reply)
	go func() { _, _ = codextest.RunTurn(f.ctx, other, id, "second") }()
	<-held.Started
	f.eventually("the turn is on disk", func() bool { return len(f.transcriptOf(id, codexsup.Page{}).Turns) == 2 })
	expect := f.followThread(id)
	expect("started", "item second")
	f.killCodex(other)
	expect("done interrupted")
}

func TestFollowRefusesWhatItCannotShow(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for ref, want := range map[codexsup.Ref]*codexsup.Error{
		{ThreadID: f.home.Add(codextest.Thread{Archived: true}).ID}: codexsup.ErrIneligible,
		{ThreadID: "01900000-0000-7000-8000-000000000001"}:          codexsup.ErrNotFound,
		{ThreadID: "12345678", HostID: "node:far"}:                  codexsup.ErrNotFound,
	} {
		_, err := codexsup.Finish(f.sup().Follow(f.ctx, ref))
		f.refused(err, want)
	}
}
