package codexsup_test

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestBindTakesAShortIDAndTheThreadsFolder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	folder := t.TempDir()
	thread := f.home.Add(codextest.Thread{Cwd: folder})
	chat := expect.Must(f.sup().Bind(f.ctx, f.ordinary("plain"), codexsup.Ref{HostID: codexsup.LocalHost, ThreadID: api.ShortID(thread.ID)}))(t)
	same(t, "the thread", chat.ThreadID, thread.ID)
	same(t, "the folder", chat.Cwd, folder)
}
