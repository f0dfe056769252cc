package codexsup_test

import (
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestAnExecTurnKeepsNoRetiredAppServerAlive(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	ref, held := codexsup.Ref{ThreadID: f.source("one").ID}, codextest.Hold(codextest.Say("done"))
	f.home.Model.Enqueue(held.Reply)
	driver, ended := adapter.Of(f.sup()).Driver, make(chan error, 1)
	go func() { ended <- expect.ErrOf(driver.ExecResume(f.ctx, ref, "go")) }()
	select {
	case <-held.Started:
	case err := <-ended:
		t.Fatalf("the turn ended early: %v", err)
	}
	f.configure(func(s *codexsup.Settings) { s.AppServer.RequestTimeout = time.Hour })
	f.eventually("the App Server has gone", func() bool {
		_, open := f.proxy.Connections()
		return open == 0
	})
	held.Release()
	f.ok(<-ended)
}
