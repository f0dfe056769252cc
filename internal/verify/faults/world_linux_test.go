package faults

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

var long = os.Getenv("CODEXSUP_TEST_LONG") == "1"

// A worker is this test binary again, as a host process of its own.
const workerVariable = "CODEXSUP_VERIFY_WORKER"

type job struct {
	Kill   *killJob
	Client *clientJob
}

func TestMain(m *testing.M) {
	encoded := os.Getenv(workerVariable)
	if encoded == "" {
		os.Exit(m.Run())
	}
	var j job
	err := jsonx.Unmarshal([]byte(encoded), &j)
	switch {
	case err != nil:
	case j.Kill != nil:
		err = j.Kill.work()
	default:
		err = j.Client.work()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// world is a Codex home and a state folder that several hosts share.
type world struct {
	t     *testing.T
	ctx   context.Context
	home  *codextest.Home
	state string
	// database holds the store in place of the state folder, unless it is "".
	database string
}

func newWorld(t *testing.T) *world {
	return &world{t: t, ctx: t.Context(), home: codextest.NewHome(t), state: t.TempDir(), database: database(t)}
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) options() codexsup.Options {
	return codexsup.Options{
		StateDir: w.state, CodexHome: w.home.Dir,
		Settings:  codexsup.Settings{AppServer: codexsup.AppServer{Command: w.home.Codex}},
		AppServer: func(o *appserver.Options) { o.Env = append(o.Env, w.home.Options().Env...) },
	}
}

func (w *world) open(opts codexsup.Options) *codexsup.Supervisor {
	w.t.Helper()
	url := w.database
	if opts.StateDir != w.state {
		url = ""
	}
	sup, err := openOn(w.ctx, url, opts)
	w.ok(err)
	w.t.Cleanup(func() { _ = sup.Close() })
	return sup
}

func (w *world) worker(j job) *exec.Cmd {
	encoded, err := jsonx.Marshal(j)
	w.ok(err)
	cmd := exec.CommandContext(w.ctx, os.Args[0])
	cmd.Env = append(append(os.Environ(), w.home.Env()...), "CODEXSUP_HOME="+w.state, storeVariable+"="+w.database, workerVariable+"="+string(encoded))
	cmd.Stderr = os.Stderr
	return cmd
}

// codexProcesses finds the App Servers on this world's home.
func (w *world) codexProcesses() (pids []int) {
	dir, err := filepath.EvalSymlinks(w.home.Dir)
	w.ok(err)
	for _, pid := range processes() {
		environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		if bytes.Contains(environ, []byte("CODEX_HOME="+dir+"\x00")) && bytes.Contains(command, []byte("app-server")) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func processes() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func ownChildren() (pids []int) {
	for _, pid := range processes() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", os.Getpid())) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (w *world) noCodexIsLeft() {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(w.codexProcesses()) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("Codex processes %v outlived their hosts", w.codexProcesses())
		}
	}
}

func converse(ctx context.Context, service codexsup.Service, key string, in codexsup.Input) (codexsup.Result, error) {
	turn, err := service.Send(ctx, key, in)
	if err != nil {
		return codexsup.Result{}, err
	}
	return turn.Wait(ctx)
}

func (w *world) say(sup *codexsup.Supervisor, key, text string) {
	w.t.Helper()
	result, err := converse(w.ctx, sup, key, codexsup.Input{Text: text})
	if w.ok(err); result.Status != codexsup.Completed {
		w.t.Fatalf("the turn for %q ended as %s", text, result.Status)
	}
}

var confirmed = codexsup.ArchiveOptions{ConfirmNoOtherRunner: true}
