package codexsup_test

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestUnarchiveBringsBackAllThatTheArchiveTook(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	parent := f.source("parent")
	child := f.home.Add(codextest.Thread{Parent: parent.ID})
	grandchild := f.home.Add(codextest.Thread{Parent: child.ID})
	stranger := f.home.Add(codextest.Thread{Archived: true})
	f.ok(f.archive(parent.ID))
	f.ok(f.sup().Unarchive(f.ctx, codexsup.Ref{ThreadID: parent.ID}))

	codex := f.home.Dial(t)
	for _, id := range []string{parent.ID, child.ID, grandchild.ID, stranger.ID} {
		expect.Same(t, "whether "+id+" is archived", expect.Must(codex.ReadThread(f.ctx, id))(t).Archived(), id == stranger.ID)
	}
}
