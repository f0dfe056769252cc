package differential

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// world is one home, with a Git repository to work in.
type world struct {
	*testing.T
	home *codextest.Home
	// beacon stands for the network outside a sandbox.
	beacon *httptest.Server
	// dir is the Codex home and cwd the working folder, as the user spells them.
	dir, cwd string
	// ran is what the source thread ran under. Bare Codex is told the same.
	ran codextest.Thread
	// sealed means that a side question cannot be given the read-only sandbox.
	sealed bool
	// startsReadOnly means a writable sandbox in a folder that has no verdict.
	startsReadOnly bool
	// asked counts the approvals of the running turn, each of which is given.
	asked atomic.Int32
}

func newWorld(t *testing.T) *world {
	home := codextest.NewHome(t)
	w := &world{T: t, home: home, dir: home.Dir, cwd: home.Work}
	w.beacon = httptest.NewServer(http.HandlerFunc(func(to http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(to, "beacon") }))
	t.Cleanup(w.beacon.Close)
	w.write("$WORK/.git/HEAD", "ref: refs/heads/main\n")
	w.write("$WORK/secret", "hidden")
	w.write("$USER/extra/file", "")
	home.Model.Script(func(r codextest.Request) codextest.Reply {
		if r.AfterTool {
			return codextest.Say("done")
		}
		return codextest.CallTool("exec_command", struct {
			Cmd   string `json:"cmd"`
			Login bool   `json:"login"`
			Wait  int    `json:"yield_time_ms"`
		}{w.probe(), false, 30000})
	})
	return w
}

// probe is the command of every turn. It reports what it may do, and reaches only the
// beacon. It needs the beacon's own answer, since a sandbox with a network of its own
// has Codex's proxy on a random port there, which may have the same number.
func (w *world) probe() string {
	port := expect.Must(url.Parse(w.beacon.URL))(w).Port()
	return w.expand(`may() { if (eval "$2") >/dev/null 2>&1; then printf ' %s' "$1"; fi; }; printf 'may:'
may work 'touch made'; may git 'touch $WORK/.git/made'; may extra 'touch $USER/extra/made'; may system 'test -w /var/tmp'
may secret 'grep hidden $WORK/secret'; may network 'bash -c "exec 3<>/dev/tcp/127.0.0.1/` + port + ` && printf \"GET / HTTP/1.0\r\n\r\n\" >&3 && grep beacon <&3"'
may proxy 'printenv HTTP_PROXY | grep 127.0.0.1'; may set 'printenv LAB_SET'; may inherited 'printenv LAB_KEY'; echo .`)
}

// expand fills in the folders $WORK, $CODEX and $USER.
func (w *world) expand(text string) string {
	return strings.NewReplacer("$WORK", w.home.Work, "$CODEX", w.home.Dir, "$USER", w.home.User, "$URL", w.home.Model.URL).Replace(text)
}

func (w *world) write(path, text string) {
	path = w.expand(path)
	expect.OK(w, os.MkdirAll(filepath.Dir(path), 0o700))
	expect.OK(w, os.WriteFile(path, []byte(w.expand(text)), 0o600))
}

func (w *world) configure(toml string) { w.home.Configure(w.expand(toml)) }

func (w *world) trust(level string) {
	w.configure(fmt.Sprintf("[projects.'$WORK']\ntrust_level = %q", level))
}

func (w *world) configText() string {
	return string(expect.Must(os.ReadFile(filepath.Join(w.home.Dir, "config.toml")))(w))
}

// link returns a new symbolic link to a folder.
func (w *world) link(name, target string) string {
	path := filepath.Join(w.home.User, name)
	expect.OK(w, os.Symlink(target, path))
	return path
}

// env is what both Codex processes get beyond the test's own environment.
func (w *world) env() []string { return append(w.home.Options().Env, "LAB_KEY=key", "HTTP_PROXY=") }

// dial starts a bare Codex in the working folder, as a person at a terminal does.
func (w *world) dial() *appserver.Conn {
	return codextest.Dial(w, appserver.Options{Command: w.home.Codex, Home: w.dir, Dir: w.cwd, Env: w.env(), ClientName: "bare"})
}
