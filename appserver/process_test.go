//go:build unix

package appserver_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

// running does not count a zombie, which a container may never reap.
func running(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func script(path, body string) string {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func TestEachTransportRunsATurn(t *testing.T) {
	const limit = 200_000
	for _, transport := range []appserver.Transport{appserver.Stdio, appserver.Unix, appserver.WebSocket} {
		t.Run(string(transport), func(t *testing.T) {
			home := codextest.NewHome(t)
			big := home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "talk", Assistant: strings.Repeat("x", 2*limit)}}})
			o := home.Options()
			if transport != appserver.Stdio {
				o = home.Listen(t, transport)
			}
			o.MaxFrame = limit
			s := newSession(t, codextest.Dial(t, o), home)
			if info := s.conn.Info(); (info.PID != 0) != (transport == appserver.Stdio) || info.CodexHome != must(filepath.EvalSymlinks(home.Dir)) {
				t.Errorf("info: %+v", info)
			}
			wantError(t, second(s.conn.ListTurns(t.Context(), appserver.TurnsParams{ThreadID: big.ID})), appserver.ErrTooLarge, appserver.Uncertain)
			s.send("grüß \"dich\"")
			if text, turn := s.finish(); text != codextest.Echo("grüß \"dich\"") || turn.Status != appserver.TurnCompleted {
				t.Errorf("got %q and %+v", text, turn)
			}
			if transport == appserver.WebSocket {
				o.AuthToken = "wrong"
				if _, err := appserver.Dial(t.Context(), o); !strings.Contains(fmt.Sprint(err), "auth token") {
					t.Errorf("a wrong token gave %v", err)
				}
			}
		})
	}
}

func TestAClientReplacesACrashedCodex(t *testing.T) {
	client := appserver.NewClient(codextest.NewHome(t).Options())
	defer client.Close()
	first := must(client.Acquire(t.Context()))
	check(syscall.Kill(first.Info().PID, syscall.SIGKILL))
	<-first.Done()
	wantError(t, first.RenameThread(t.Context(), nil, unknownID, "x"), appserver.ErrClosed, appserver.NotSent)
	if !strings.Contains(first.Err().Error(), "killed") {
		t.Errorf("the error does not say how Codex ended: %v", first.Err())
	}
	next := must(client.Acquire(t.Context()))
	must(next.ListThreads(t.Context(), appserver.ListParams{}))
	client.Close()
	if running(next.Info().PID) {
		t.Error("Codex outlived Close")
	}
}

func TestAHungCodexDiesWithItsKilledHost(t *testing.T) {
	home := codextest.NewHome(t)
	pidFile := filepath.Join(home.User, "pid")
	// The launcher stays behind when its input closes, and so does its child.
	launcher := script(filepath.Join(home.User, "launcher"), fmt.Sprintf("sleep 600 >/dev/null & echo $! >%q\n%q \"$@\"\nwait", pidFile, home.Codex))
	host := exec.Command(must(os.Executable()))
	host.Env = slices.Concat(os.Environ(), home.Env(), []string{roleVariable + "=host", "CODEX_BIN=" + launcher})
	output := must(host.StdoutPipe())
	check(host.Start())
	var child int
	must(fmt.Fscan(output, &child))
	grandchild := must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(pidFile))))))
	check(host.Process.Kill())
	_ = host.Wait()
	eventually(t, "the tree is gone", func() bool { return !running(child) && !running(grandchild) })
}

func TestServersStartedTogetherOnAFreshHomeAllSucceed(t *testing.T) {
	home := codextest.NewHome(t)
	home.Generate(1, 50)
	var starts sync.WaitGroup
	for range 8 {
		starts.Go(func() {
			conn, err := appserver.Dial(t.Context(), home.Options())
			if err != nil {
				t.Error(err)
				return
			}
			defer conn.Close()
			if page, err := conn.ListThreads(t.Context(), appserver.ListParams{Limit: 100, StateDBOnly: true}); len(page.Threads) != 50 {
				t.Errorf("listed %d threads: %v", len(page.Threads), err)
			}
		})
	}
	starts.Wait()
}

func TestGivingUpOnTheFirstStartDoesNotWedgeTheHome(t *testing.T) {
	home, databases := codextest.NewHome(t), t.TempDir()
	config := filepath.Join(home.Dir, "config.toml")
	check(os.WriteFile(config, fmt.Appendf(nil, "sqlite_home = %q\n%s", databases, must(os.ReadFile(config))), 0o600))
	home.Generate(1, 600)
	o, pidFile := home.Options(), filepath.Join(home.User, "pid")
	o.Command = script(filepath.Join(home.User, "launcher"), fmt.Sprintf("echo $$ >%q; exec %q \"$@\"", pidFile, home.Codex))
	client := appserver.NewClient(o)
	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()
	wantError(t, second(client.Acquire(impatient)), context.Canceled, appserver.NotSent)
	eventually(t, "Codex opens its database", func() bool { return len(must(filepath.Glob(filepath.Join(databases, "state_*")))) > 0 })
	// Stopped, it is as slow as a home of any size can make it.
	pid := must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(pidFile))))))
	check(syscall.Kill(pid, syscall.SIGSTOP))
	client.Close()
	if err := syscall.Kill(pid, syscall.SIGCONT); err != nil {
		t.Fatalf("Close killed a Codex that was building its index: %v", err)
	}

	if page := must(home.Dial(t).ListThreads(t.Context(), appserver.ListParams{StateDBOnly: true})); len(page.Threads) == 0 {
		t.Error("the index is empty")
	}
}

func TestOnlyAStartThatIsIndexingSurvivesClose(t *testing.T) {
	for file, survives := range map[string]bool{"state_5.sqlite-wal": true, "other": false} {
		if !survives && runtime.GOOS != "linux" {
			continue // Elsewhere no start is ever killed.
		}
		home := t.TempDir()
		// It never answers and never reads, and runs until its file is removed.
		body := fmt.Sprintf("exec 3>new; echo $$ >&3; mv new %s; while [ -e %[1]s ]; do sleep 0.1; done", file)
		client := appserver.NewClient(appserver.Options{Command: "/bin/sh", Args: []string{"-c", body}, Dir: home, Home: t.TempDir()})
		go client.Acquire(t.Context()) //nolint:errcheck // Close ends it
		var pid int
		eventually(t, "it runs", func() bool {
			text, _ := os.ReadFile(filepath.Join(home, file))
			pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
			return pid != 0
		})
		client.Close()
		if survives && !running(pid) {
			t.Error("Close killed a Codex that was building its index")
		}
		if survives {
			check(os.Remove(filepath.Join(home, file)))
		}
		eventually(t, "it is gone", func() bool { return !running(pid) })
	}
}

func TestAFailedStartSaysWhyAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	wantError(t, second(appserver.Dial(t.Context(), appserver.Options{Command: filepath.Join(dir, "absent")})), appserver.ErrNotInstalled, appserver.NotSent)

	crashing := appserver.Options{Command: "/bin/sh", Args: []string{"-c", "echo bad config >&2; exit 3"}, Home: dir}
	old := appserver.Options{Command: "/bin/sh", Args: []string{"-c", `read x; echo '{"id":1,"result":{"userAgent":"x/0.99.0 (y)"}}'; read x`}, Home: dir}
	fail := func() {
		if _, err := appserver.Dial(t.Context(), crashing); !strings.Contains(fmt.Sprint(err), "bad config") {
			t.Errorf("got %v", err)
		}
		wantError(t, second(appserver.Dial(t.Context(), old)), appserver.ErrUnsupportedVersion, appserver.NotSent)
	}
	fail()
	descriptors, goroutines := len(must(os.ReadDir("/dev/fd"))), runtime.NumGoroutine()
	for range 10 {
		fail()
	}
	eventually(t, "nothing is left", func() bool {
		return len(must(os.ReadDir("/dev/fd"))) <= descriptors && runtime.NumGoroutine() <= goroutines
	})
}

func TestTheNodeLauncherIsBypassedAndSecretsAreWithheld(t *testing.T) {
	native := codextest.NewHome(t).Codex
	target := filepath.Base(filepath.Dir(filepath.Dir(native)))
	if filepath.Base(filepath.Join(native, "../../..")) != "vendor" {
		t.Skip("this Codex is not from npm")
	}
	root := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "node_modules/@openai/codex")
	link := filepath.Join(t.TempDir(), "codex")
	check(os.Symlink(script(filepath.Join(root, "bin/codex.js"), ""), link))
	want := script(filepath.Join(root, "vendor", target, "bin/codex"), "")
	t.Setenv("CODEXSUP_TOKEN", "secret")
	t.Setenv("UNWANTED", "secret")

	path, env, err := appserver.Options{Command: link, Env: []string{"OPENCLAW_GATEWAY_PASSWORD=secret"}, ClearEnv: []string{"UNWANTED"}}.Executable()
	if path != want || !slices.Contains(env, "CODEX_MANAGED_PACKAGE_ROOT="+root) {
		t.Errorf("got %s, %v", path, err)
	}
	if at := slices.IndexFunc(env, func(pair string) bool { return strings.HasSuffix(pair, "=secret") }); at >= 0 {
		t.Errorf("the child would get %s", env[at])
	}
}

func TestAStoppedCodexIsReplacedInMidTurn(t *testing.T) {
	home := codextest.NewHome(t)
	o := home.Options()
	o.SilenceLimit = 3 * time.Second
	client := appserver.NewClient(o)
	defer client.Close()
	first := must(client.Acquire(t.Context()))
	s, held := newSession(t, first.Conn, home), codextest.Hold(codextest.Say("never"))
	home.Model.Enqueue(held.Reply)
	s.send("work")
	<-held.Started
	check(syscall.Kill(first.Info().PID, syscall.SIGSTOP))
	<-first.Done()
	if !errors.Is(first.Err(), appserver.ErrUnresponsive) || running(first.Info().PID) {
		t.Errorf("the connection ended with %v; Codex runs on: %t", first.Err(), running(first.Info().PID))
	}
	check(must(client.Acquire(t.Context())).Ping(t.Context()))
}

func TestCodexGetsTheHardLimitOnDescriptors(t *testing.T) {
	dir := t.TempDir()
	launcher := script(filepath.Join(dir, "launcher"), `ulimit -Sn >"$0.limit"; read x; echo '{"id":1,"result":{"userAgent":"x/9.0.0"}}'; cat >/dev/null`)
	host := exec.CommandContext(t.Context(), "/bin/sh", "-c", `ulimit -Sn 128; ulimit -Hn 1000; exec "$0"`, must(os.Executable()))
	host.Env = append(os.Environ(), roleVariable+"=host", "CODEX_BIN="+launcher)
	output := must(host.StdoutPipe())
	check(host.Start())
	must(fmt.Fscan(output, new(int)))
	check(host.Process.Kill())
	_ = host.Wait()
	if limit := must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(launcher + ".limit")))))); limit < 999 {
		t.Errorf("the limit is %d", limit)
	}
}
