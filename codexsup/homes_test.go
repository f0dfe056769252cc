//go:build unix

package codexsup_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/memstore"
)

// moveFolder moves a folder to a new place, which it returns.
func (f *fixture) moveFolder(dir string) string {
	f.t.Helper()
	moved := filepath.Join(f.t.TempDir(), "moved")
	f.ok(os.Rename(dir, moved))
	return moved
}

func (f *fixture) copyFolder(dir string) string {
	f.t.Helper()
	copied := filepath.Join(f.t.TempDir(), "copied")
	f.ok(exec.Command("cp", "-R", dir, copied).Run())
	return copied
}

// replaceHome sets the user's home aside, and puts a new one in its place.
func (f *fixture) replaceHome() (aside string) {
	f.t.Helper()
	config := f.read(filepath.Join(f.home.Dir, "config.toml"))
	aside = f.moveFolder(f.home.Dir)
	f.ok(os.Mkdir(f.home.Dir, 0o700))
	f.ok(os.WriteFile(filepath.Join(f.home.Dir, "config.toml"), []byte(config), 0o600))
	return aside
}

// remembers runs a turn, whose model must be given the earlier text.
func (f *fixture) remembers(key, earlier string) {
	f.t.Helper()
	f.say(key, "go on")
	same(f.t, "whether the model has "+earlier, f.home.Model.Last().Count(earlier) > 0, true)
}

func (f *fixture) cannotSend(key, why string) {
	f.t.Helper()
	_, err := f.try(key, codexsup.Input{Text: "lost"})
	if e := f.refused(err, codexsup.ErrUnavailable); !strings.Contains(e.Message, why) {
		f.t.Fatalf("the error lacks %q: %s", why, e.Message)
	}
}

func (f *fixture) listedThreads() (ids []string) {
	f.t.Helper()
	for host, err := range f.sup().List(f.ctx, codexsup.Query{HostIDs: []string{codexsup.LocalHost}}) {
		f.ok(err)
		for _, row := range host.Sessions {
			ids = append(ids, row.ThreadID)
		}
	}
	return ids
}

func TestChatsFollowAHomeThatIsMoved(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	bound, pending := f.source("a").ID, f.source("b").ID
	key, pendingKey := f.branch(bound).Key, f.branch(pending).Key
	f.say(key, "before the move")

	f.ok(os.Symlink(f.moveFolder(f.home.Dir), f.home.Dir))
	f.remembers(key, "before the move")
	f.restart()
	f.remembers(key, "before the move")
	f.restart()

	real, err := os.Readlink(f.home.Dir)
	f.ok(err)
	f.opts.CodexHome = f.moveFolder(real)
	f.cannotSend(key, "leave a link")
	sameList(t, "the threads that Codex can reach", f.listedThreads())
	f.diagnoses(bound, "error home", "leave a link")
	f.diagnoses("", "error home", "leave a link")
	f.ok(os.Symlink(f.opts.CodexHome, real))
	f.remembers(key, "before the move")
	f.remembers(pendingKey, "re b")
	same(t, "the source's Chat", f.branch(bound).Key, key)
	same(t, "the listed threads", len(f.listedThreads()), 2)
	_, err = f.sup().Fork(f.ctx, key, f.history(key).Messages[4].ID)
	f.ok(err)
	f.restart()

	// While the original is there, a copy is another home.
	original := f.opts.CodexHome
	f.opts.CodexHome = f.copyFolder(original)
	f.cannotSend(key, "restore CODEX_HOME")
	f.restart()
	f.opts.CodexHome = original
	f.ok(os.Remove(filepath.Join(original, "installation_id")))
	f.remembers(key, "before the move")
}

func TestOrdinaryChatsFollowTheirStateFolder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.ShareConfig(filepath.Join(f.opts.StateDir, "agents", "main", "codex-home"))
	chat, err := f.sup().NewChat(f.ctx, codexsup.ChatOptions{})
	f.ok(err)
	f.say(chat.Key, "before the move")
	for _, relocate := range []func(string) string{f.moveFolder, f.copyFolder} {
		f.restart()
		f.opts.StateDir = relocate(f.opts.StateDir)
		f.remembers(chat.Key, "before the move")
		f.diagnoses(f.history(chat.Key).ThreadID, "ok rollout "+f.opts.StateDir)
		same(t, "the Chat's folder", f.history(chat.Key).Cwd, filepath.Join(f.opts.StateDir, "agents", "main", "workspace"))
	}
}

func TestAHomeThatIsReplacedUnderAHostIsAnotherHome(t *testing.T) {
	t.Parallel()
	for name, shared := range map[string]bool{"own store": false, "shared store": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if f.opts.Resident = true; shared {
				f.opts.Store = memstore.New()
			}
			old := f.source("old").ID
			key := f.branch(old).Key
			f.say(key, "in the old home")
			sameList(t, "the threads", f.listedThreads(), old)

			aside := f.replaceHome()
			fresh := f.source("new").ID
			f.cannotSend(key, "put it back")
			f.diagnoses("", "error chat The Chat "+key+" is blocked; its Codex home was last seen at", "put it back")
			sameList(t, "the threads", f.listedThreads(), fresh)
			other := f.branch(fresh).Key
			f.say(other, "in the new home")

			second := f.moveFolder(f.home.Dir)
			f.ok(os.Rename(aside, f.home.Dir))
			f.remembers(key, "in the old home")
			databases, err := filepath.Glob(filepath.Join(second, "state_*.sqlite*"))
			for _, database := range databases {
				err = errors.Join(err, os.Remove(database))
			}
			f.ok(err)
			f.configure(func(s *codexsup.Settings) { s.Homes = []codexsup.Home{{Path: second}} })
			f.remembers(other, "in the new home")
		})
	}
}

func TestTheNextTurnUsesANewLogin(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	model, err := url.Parse(f.home.Model.URL)
	f.ok(err)
	var valid atomic.Value
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: model.Scheme, Host: model.Host})
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+valid.Load().(string) {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	defer provider.Close()
	f.home.Configure(fmt.Sprintf("[model_providers.mock]\nrequires_openai_auth = true\nbase_url = %q", provider.URL+model.Path))
	auth := filepath.Join(f.home.Dir, "auth.json")
	logIn := func(key string) { f.ok(os.WriteFile(auth, fmt.Appendf(nil, `{"OPENAI_API_KEY":%q}`, key), 0o600)) }

	f.diagnoses("", "warning login")
	valid.Store("first")
	logIn("first")
	same(t, "whether doctor misses the login", strings.Contains(f.diagnoses(""), "login"), false)
	key := f.chat("one")
	valid.Store("second")
	logIn("second")
	f.say(key, "two")

	valid.Store("thirds")
	_, err = f.try(key, codexsup.Input{Text: "refused"})
	f.refused(err, codexsup.ErrTurnFailed)
	f.diagnoses("", "warning login", key)
	// A login in the system's keyring changes no file that can be seen.
	before, err := os.Stat(auth)
	f.ok(err)
	logIn("thirds")
	f.ok(os.Chtimes(auth, before.ModTime(), before.ModTime()))
	f.say(key, "three")
	same(t, "whether doctor still blames the login", strings.Contains(f.diagnoses(""), "login"), false)
}

func TestForksAndSideQuestionsFollowLargeImagesOnAnotherDisk(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("a").ID
	sessions := filepath.Join(f.home.Dir, "sessions")
	f.ok(os.Symlink(f.moveFolder(sessions), sessions))
	sameList(t, "the threads", f.listedThreads(), source)
	key := f.branch(source).Key
	f.say(key, "one")

	noise := image.NewGray(image.Rect(0, 0, 1200, 1200))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var picture bytes.Buffer
	f.ok(png.Encode(&picture, noise))
	path := filepath.Join(f.home.Work, "noise.png")
	f.ok(os.WriteFile(path, picture.Bytes(), 0o600))
	view := codextest.CallTool("view_image", map[string]string{"path": path})
	f.home.Model.Enqueue(view.Then(view).Then(view).Then(view).Then(view), codextest.Say("seen"))
	f.say(key, "look")
	same(t, "whether the model got over 8 MiB", len(f.home.Model.Last().Body) > 8<<20, true)

	turn, err := f.sup().Ask(f.ctx, key, codexsup.Input{Text: "what was it?"})
	f.ok(err)
	_, err = turn.Wait(f.ctx)
	f.ok(err)
	fork, err := f.sup().Fork(f.ctx, key, f.history(key).Messages[4].ID)
	f.ok(err)
	f.remembers(fork.Key, "one")
	same(t, "whether doctor finds fault", strings.Contains(f.diagnoses(f.history(key).ThreadID), "error"), false)
}

func TestAStateFolderThatIsDeletedUnderAHostTakesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("one")
	f.ok(os.RemoveAll(f.opts.StateDir))
	f.cannotSend(key, "")
	f.diagnoses("", "error store", "restart")
}
