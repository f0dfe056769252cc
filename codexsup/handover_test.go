package codexsup_test

import (
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestTwoProcessesTakeTurnsOnAWarmThread(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key, one, other := f.chat(), f.first, f.open()
	for _, sup := range []*codexsup.Supervisor{one, other, one} {
		turn := expect.Must(sup.Send(f.ctx, key, codexsup.Input{Text: "take a turn"}))(t)
		expect.Must(turn.Wait(f.ctx))(t)
	}
	same(t, "the turns that the model sees", f.home.Model.Last().Count("You said: take a turn"), 2)
	expect.Must(other.Release(f.ctx, key))(t)
}
