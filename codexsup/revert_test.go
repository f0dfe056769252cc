package codexsup_test

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// revertNewest has another Codex take the newest turn out of the Chat's thread.
func (f *fixture) revertNewest(key string) {
	f.t.Helper()
	thread, codex := expect.Must(f.sup().Release(f.ctx, key))(f.t).ThreadID, f.home.Dial(f.t)
	expect.Must(codex.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: thread}))(f.t)
	page := expect.Must(codex.ListTurns(f.ctx, appserver.TurnsParams{ThreadID: thread, Limit: 1}))(f.t)
	f.ok(codex.Write(f.ctx, nil, "thread/revert", map[string]string{"threadId": thread, "beforeTurnId": page.Turns[0].ID}, nil))
	f.ok(codex.Close())
}

func TestBothWholeModesFollowARevertIntoTheSourcesTurns(t *testing.T) {
	t.Parallel()
	for _, opts := range []codexsup.ContinueOptions{inFull, inPlace} {
		t.Run(string(opts.Mode), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			source := f.chat("one", "two")
			thread := expect.Must(f.sup().CloseChat(f.ctx, source))(t).ThreadID
			key := f.continueWith(thread, opts).Key
			f.say(key, "three")
			f.revertNewest(key)
			sameList(t, "the prompts without the Chat's own turn", f.said(key, "user"), "one", "two")
			f.revertNewest(key)
			sameList(t, "the prompts without one of the source's", f.said(key, "user"), "one")
		})
	}
}
