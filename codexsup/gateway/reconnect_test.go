package gateway

import (
	"context"
	"iter"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestAWatchOutlastsALostConnection(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for change, err := range f.client(f.g.Token()).Watch(f.ctx, codexsup.Query{}) {
		expect.OK(t, err)
		switch change.Type {
		case codexsup.ChangeReady:
			f.cutOperators()
		case codexsup.ChangeResync:
			expect.Same(t, "the host", change.HostID, codexsup.LocalHost)
			return
		}
	}
	t.Fatal("the watch ended")
}

func TestAFollowerGetsTheTurnThatItMissedWhileItsConnectionWasLost(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	other := f.home.Dial(t)
	thread := expect.Must(codextest.NewThread(f.ctx, other, "first"))(t)
	held := codextest.Hold(codextest.Say("second reply"))
	f.home.Model.Enqueue(held.Reply)
	ran := make(chan error, 1)
	go func() { ran <- expect.ErrOf(codextest.RunTurn(f.ctx, other, thread, "second")) }()
	<-held.Started

	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	next, stop := iter.Pull2(f.client(f.g.Token()).Follow(ctx, codexsup.Ref{ThreadID: thread}))
	defer stop()
	hear := func(last string) (texts []string) {
		for len(texts) == 0 || texts[len(texts)-1] != last {
			event, err, more := next()
			expect.OK(t, err)
			expect.Same(t, "the follower goes on", more, true)
			if event.Entry != nil {
				texts = append(texts, event.Entry.Text)
			}
		}
		return texts
	}
	hear("second")
	f.cutOperators()
	held.Release()
	expect.OK(t, <-ran)
	expect.Must(codextest.RunTurn(f.ctx, other, thread, "third"))(t)
	expect.Same(t, "what it hears afterwards", hear(codextest.Echo("third")), []string{"second reply", "third", codextest.Echo("third")})
}
