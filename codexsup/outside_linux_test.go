package codexsup_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// outside is one Chat of each kind, in a world that changes around them.
type outside struct {
	*fixture
	random *rand.Rand
	fleet  *simFleet
	// local has the Chats whose threads are in the user's home.
	local, all []string
	// formerHome is where the user's home was, while Codex still looks for it there.
	formerHome string
}

type outsideEvent struct {
	name   string
	happen func(*outside)
}

var outsideEvents = []outsideEvent{
	{"a thread is deleted", func(o *outside) {
		o.inCodex(func(codex *appserver.Conn, thread string) error { return codex.DeleteThread(o.ctx, nil, thread) })
	}},
	{"a thread is archived", func(o *outside) {
		o.inCodex(func(codex *appserver.Conn, thread string) error { return codex.ArchiveThread(o.ctx, nil, thread) })
	}},
	{"a thread is reverted", func(o *outside) {
		o.inCodex(func(codex *appserver.Conn, thread string) error {
			page, err := codex.ListTurns(o.ctx, appserver.TurnsParams{ThreadID: thread, Limit: 1})
			if err != nil || len(page.Turns) == 0 {
				return err
			}
			_, err = codex.ResumeThread(o.ctx, nil, appserver.ResumeParams{ThreadID: thread})
			return errors.Join(err, codex.Write(o.ctx, nil, "thread/revert", map[string]string{"threadId": thread, "beforeTurnId": page.Turns[0].ID}, nil))
		})
	}},
	{"the home is moved behind a link", func(o *outside) {
		o.ok(os.Symlink(o.moveFolder(o.opts.CodexHome), o.opts.CodexHome))
	}},
	{"the home is moved", func(o *outside) {
		if o.restart(); o.formerHome == "" {
			o.formerHome = expect.Must(filepath.EvalSymlinks(o.opts.CodexHome))(o.t)
			o.opts.CodexHome = o.moveFolder(o.formerHome)
			o.home.Dir = o.opts.CodexHome
		}
	}},
	{"the home is replaced", func(o *outside) {
		o.replaceHome()
		o.formerHome = ""
	}},
	{"the folder is moved", func(o *outside) { _ = os.Rename(o.home.Work, o.home.Work+"-moved") }},
	{"the state folder is moved", func(o *outside) {
		o.restart()
		o.opts.StateDir = o.moveFolder(o.opts.StateDir)
	}},
	{"the provider is removed", func(o *outside) {
		config := filepath.Join(o.home.Dir, "config.toml")
		renamed := strings.NewReplacer(`model_provider = "mock"`, `model_provider = "mock-other"`, "[model_providers.mock]", "[model_providers.unused]")
		o.ok(os.WriteFile(config, []byte(renamed.Replace(o.read(config))), 0o600))
	}},
	{"the node is removed", func(o *outside) {
		o.fleet.mu.Lock()
		defer o.fleet.mu.Unlock()
		o.fleet.nodes = nil
	}},
	{"Codex hangs", func(o *outside) {
		if pids := o.ownCodexes(); len(pids) > 0 {
			o.hang(pids[o.random.IntN(len(pids))])
		}
	}},
}

func newOutside(t *testing.T, seed uint64) *outside {
	o := &outside{fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 0))}
	o.fleet = &simFleet{tb: t, answers: map[string]simNode{}, calls: map[[2]string]int{}}
	o.fleet.add("box", simCatalog(simRows(1), simSays(fmt.Sprintf(`{"ok":true,"sessionId":%q,"text":"from the node"}`, simThread(0)))))
	o.opts.Fleet = o.fleet
	o.impatient()
	o.home.ShareConfig(filepath.Join(o.opts.StateDir, "agents", "main", "codex-home"))

	bound := o.chat("one", "two")
	fork := expect.Must(o.sup().Fork(o.ctx, bound, o.history(bound).Messages[4].ID))(t)
	ordinary := expect.Must(o.sup().NewChat(o.ctx, codexsup.ChatOptions{}))(t)
	o.say(ordinary.Key, "one")
	remote := expect.Must(o.sup().Continue(o.ctx, codexsup.Ref{HostID: "node:box", ThreadID: simThread(0)}))(t)
	o.local = []string{o.chat(), bound, fork.Key}
	o.all = append(slices.Clone(o.local), ordinary.Key, remote.Key)
	return o
}

// impatient has a hung Codex found sooner.
func (o *outside) impatient() {
	isolate := o.opts.AppServer
	o.opts.AppServer = func(options *appserver.Options) {
		isolate(options)
		options.SilenceLimit = 5 * time.Second
	}
}

// ownCodexes finds the App Servers that this fixture's Supervisor has started.
func (o *outside) ownCodexes() (pids []int) {
	for _, path := range expect.Must(filepath.Glob("/proc/[0-9]*"))(o.t) {
		status, _ := os.ReadFile(path + "/status")
		environ, _ := os.ReadFile(path + "/environ")
		if bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", os.Getpid())) && bytes.Contains(environ, []byte("HOME="+o.home.User+"\x00")) {
			pids = append(pids, expect.Must(strconv.Atoi(filepath.Base(path)))(o.t))
		}
	}
	return pids
}

// hang stops a process. Its threads can still answer for a while after the signal.
func (o *outside) hang(pid int) {
	o.ok(syscall.Kill(pid, syscall.SIGSTOP))
	o.eventually("Codex has stopped", func() bool {
		return !slices.ContainsFunc(expect.Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid)))(o.t), func(path string) bool {
			status, err := os.ReadFile(path)
			return err == nil && !bytes.Contains(status, []byte("\nState:\tT")) && !bytes.Contains(status, []byte("\nState:\tZ"))
		})
	})
}

func (o *outside) otherCodex() *appserver.Conn {
	options := o.home.Options()
	options.Dir = o.home.User
	return codextest.Dial(o.t, options)
}

// inCodex has another Codex act on the thread that one of the Chats needs. It
// may refuse, after what has happened before.
func (o *outside) inCodex(act func(codex *appserver.Conn, thread string) error) {
	key := o.local[o.random.IntN(len(o.local))]
	_, released := o.sup().Release(o.ctx, key)
	chat := expect.Must(o.sup().Chat(o.ctx, key))(o.t)
	thread := chat.ThreadID
	if thread == "" {
		thread = chat.SourceThreadID
	}
	codex := o.otherCodex()
	defer codex.Close()
	o.t.Logf("  of %.40s: %v (release: %v)", key[len("agent:main:harness:codex:"):], act(codex, thread), released)
}

// doctorSays returns the step that a diagnosis gives for a Chat, and whether it
// says that the Chat cannot run.
func (o *outside) doctorSays(key string) (step *codexsup.Step, blamed bool) {
	for _, finding := range expect.Must(o.sup().Diagnose(o.ctx, codexsup.Ref{}))(o.t).Findings {
		if finding.Check == "chat" && strings.Contains(finding.Message, key+" ") {
			return finding.Next, finding.Severity == codexsup.SeverityError
		}
	}
	return nil, false
}

// runOrLeave does what each error says, until the Chat has run or is closed.
func (o *outside) runOrLeave(key string) {
	tried := map[string]int{}
	for {
		result, err := o.try(key, codexsup.Input{Text: "are you there?"})
		if err == nil && result.Status == codexsup.Completed {
			if _, blamed := o.doctorSays(key); blamed {
				o.t.Fatalf("%s runs, and doctor blames it", key)
			}
			return
		} else if err == nil {
			o.t.Fatalf("%s: the turn was %s, with no error", key, result.Status)
		}
		e := codexsup.AsError(err)
		o.t.Logf("%.50s: %v", key, err)
		if tried[e.Message]++; tried[e.Message] > 1 && !e.Retryable || tried[e.Message] > 2 {
			o.t.Fatalf("%s: the next step did not help", key)
		}
		if e.Next == nil || e.Next.Action == codexsup.StepDiagnose {
			o.followWords(key, e)
			continue
		}
		if step, _ := o.doctorSays(key); e.Next.Action != codexsup.StepAllowProvider && (step == nil || *step != *e.Next) {
			o.t.Fatalf("%s: the error says %+v, and doctor %+v", key, e.Next, step)
		}
		switch e.Next.Action {
		case codexsup.StepClose:
			expect.Must(o.sup().CloseChat(o.ctx, key))(o.t)
			_, err = o.sup().Chat(o.ctx, key)
			o.refused(err, codexsup.ErrNotFound)
			return
		case codexsup.StepUnarchive:
			codex := o.otherCodex()
			_, err = codex.UnarchiveThread(o.ctx, nil, e.Next.Target)
			o.ok(errors.Join(err, codex.Close()))
		case codexsup.StepSetFolder:
			expect.Must(o.sup().Patch(o.ctx, key, codexsup.ChatPatch{Cwd: new(o.home.Work + "-moved")}))(o.t)
		case codexsup.StepAllowProvider:
			expect.Must(o.sup().Patch(o.ctx, key, codexsup.ChatPatch{AllowProviderChange: true}))(o.t)
		default:
			o.t.Fatalf("%s: %+v is no way out", key, e.Next)
		}
	}
}

// followWords takes a step that only a person can.
func (o *outside) followWords(key string, e *codexsup.Error) {
	switch {
	case strings.Contains(e.Message, "leave a link") && o.formerHome != "":
		o.diagnoses("", "leave a link")
		o.linkHome()
	case !e.Retryable && !errors.Is(e, codexsup.ErrUncertain):
		o.t.Fatalf("%s: the error names no way out", key)
	}
}

func (o *outside) linkHome() {
	o.ok(os.Symlink(o.opts.CodexHome, o.formerHome))
	o.formerHome = ""
}

func TestAfterAnyOutsideEventsAChatRunsOrNamesAWayOutThatWorks(t *testing.T) {
	t.Parallel()
	seeds := 4
	if os.Getenv("CODEXSUP_TEST_LONG") == "1" {
		seeds = 60
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			o := newOutside(t, uint64(seed))
			// The first seeds share out all the events, and later ones draw theirs.
			picks := o.random.Perm(len(outsideEvents))[:1+seed%5]
			if seed < 4 {
				picks = []int{seed, seed + 4, (seed + 8) % len(outsideEvents)}
			}
			for _, pick := range picks {
				t.Log(outsideEvents[pick].name)
				outsideEvents[pick].happen(o)
			}
			for _, key := range o.all {
				o.runOrLeave(key)
			}
		})
	}
}

func TestDoctorFindsAHungCodexAndSeesItReplaced(t *testing.T) {
	t.Parallel()
	o := &outside{fixture: newFixture(t)}
	o.impatient()
	key := o.chat("one")
	for _, pid := range o.ownCodexes() {
		o.hang(pid)
	}
	report := o.diagnoses("", "warning codex", "had stopped answering", "ok home")
	same(t, "whether it is called an error", strings.Contains(report, "error "), false)
	o.remembers(key, "one")
}
