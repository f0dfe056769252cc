package codexsup_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

const pixel = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="

// author makes threads with the real Codex, as another client would.
type author struct {
	*fixture
	conn   *appserver.Conn
	thread string
	legacy bool
	count  int
}

func (f *fixture) author(legacy bool) *author {
	options := f.home.Options()
	options.Config = []string{"thread_unload_delay_secs=0"}
	a := &author{fixture: f, conn: codextest.Dial(f.t, options), legacy: legacy}
	a.thread = a.write("thread/start", map[string]any{
		"cwd": f.home.Work, "sandbox": "danger-full-access", "approvalPolicy": "never", "model": "source-model",
		"historyMode":  map[bool]string{true: "legacy", false: "paginated"}[legacy],
		"dynamicTools": []appserver.ToolSpec{{Name: "source_tool", Description: "a tool of the source"}},
	})
	// A subagent asks the model while its parent does, so replies go by the prompt.
	f.home.Model.Script(func(r codextest.Request) codextest.Reply {
		switch verb, _, _ := strings.Cut(r.UserText(), " "); {
		case r.AfterTool:
		case verb == "run":
			return codextest.Reason("thinking").Then(codextest.Exec("echo " + r.UserText()))
		case verb == "patch":
			return codextest.Patch(strings.ReplaceAll(r.UserText(), " ", "-"), "text")
		case verb == "spawn":
			return codextest.SpawnAgent("child")
		}
		return codextest.Say("ré " + fmt.Sprintf("%.20s", r.UserText()))
	})
	return a
}

// write returns the id of the thread in Codex's reply, if it has one.
func (a *author) write(method string, params map[string]any) string {
	a.t.Helper()
	var result struct {
		Thread struct {
			ID string `json:"id"`
		} `json:"thread"`
	}
	// Codex tells of a turn's end a moment before it stops counting the turn as running.
	var err error
	a.eventually("the turn is over", func() bool {
		err = a.conn.Write(a.ctx, nil, method, params, &result)
		return err == nil || !strings.Contains(err.Error(), "in progress")
	})
	a.ok(err)
	return result.Thread.ID
}

// turn begins a turn with a write, and waits for its end.
func (a *author) turn(method string, params map[string]any) {
	a.t.Helper()
	events := a.conn.Subscribe(a.thread)
	defer events.Close()
	params["threadId"] = a.thread
	a.write(method, params)
	a.awaitEnd(events)
}

func (a *author) awaitEnd(events *appserver.Subscription) {
	a.t.Helper()
	for {
		if e := expect.Must(events.Next(a.ctx))(a.t); e.Method == appserver.EventTurnCompleted && e.ThreadID == a.thread {
			return
		}
	}
}

func (a *author) do(steps ...string) {
	a.t.Helper()
	for _, step := range steps {
		a.count++
		input := []map[string]string{{"type": "text", "text": fmt.Sprint(step, " ", a.count)}}
		switch step {
		case "compact":
			a.turn("thread/compact/start", map[string]any{})
		case "fork":
			parent := a.thread
			fork := a.write("thread/fork", map[string]any{"threadId": parent, "model": "source-model", "sandbox": "danger-full-access", "approvalPolicy": "never", "excludeTurns": true})
			a.do("abandoned")
			a.thread = fork
			a.do("say")
		case "revert":
			a.do("abandoned")
			if !a.legacy {
				turns := expect.Must(a.conn.ListTurns(a.ctx, appserver.TurnsParams{ThreadID: a.thread, Limit: 1}))(a.t).Turns
				a.write("thread/revert", map[string]any{"threadId": a.thread, "beforeTurnId": turns[0].ID})
			} else if a.conn.Info().Version == codextest.OldestVersion {
				a.write("thread/rollback", map[string]any{"threadId": a.thread, "numTurns": 1})
			}
		case "image":
			input = append(input, map[string]string{"type": "image", "url": pixel})
			fallthrough
		default:
			a.turn("turn/start", map[string]any{"input": input, "effort": "high"})
		}
	}
}

// finish names the thread, ends its Codex and returns its rollout's path.
func (a *author) finish() string {
	a.ok(a.conn.RenameThread(a.ctx, nil, a.thread, "The name"))
	path := expect.Must(a.conn.ReadThread(a.ctx, a.thread))(a.t).Path
	a.ok(a.conn.Close())
	return path
}

// rollouts has the text of each rollout in the home, by its path.
func (f *fixture) rollouts() map[string]string {
	all := map[string]string{}
	f.ok(filepath.WalkDir(f.home.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "rollout-") {
			all[path] = f.read(path)
		}
		if os.IsNotExist(err) {
			return nil // Codex has removed a file of its own meanwhile.
		}
		return err
	}))
	return all
}

func (f *fixture) untouched(before map[string]string) {
	f.t.Helper()
	after := f.rollouts()
	for path, text := range before {
		if after[path] != text {
			f.t.Fatalf("%s has changed", path)
		}
	}
}

// shown describes a thread's turns as Codex shows them, oldest first, but for the rows that only a paginated thread has.
func (f *fixture) shown(thread string) (turns []string) {
	f.t.Helper()
	for _, turn := range slices.Backward(expect.Must(f.sup().Transcript(f.ctx, codexsup.Ref{ThreadID: thread}, codexsup.Page{}))(f.t).Turns) {
		var native struct {
			Status string
			Items  []struct {
				Type, Text string
				Content    []struct{ Type, Text, URL string }
				Summary    []string
				Changes    []struct{ Path, Diff string }
			}
		}
		f.ok(json.Unmarshal(expect.Must(jsonx.Marshal(turn))(f.t), &native))
		text := turn.ID + " " + native.Status
		for _, item := range native.Items {
			if item.Type != "commandExecution" && item.Type != "collabAgentToolCall" {
				text += fmt.Sprint(" ", item)
			}
		}
		turns = append(turns, text)
	}
	return turns
}

// conversation is what the model got, without item ids and Codex's own notes on its surroundings.
func conversation(t testing.TB, r codextest.Request) (items []string) {
	var body struct{ Input []map[string]json.RawMessage }
	expect.OK(t, json.Unmarshal(r.Body, &body))
	for _, item := range body.Input {
		if string(item["role"]) != `"developer"` && !bytes.Contains(item["content"], []byte("<environment_context>")) {
			maps.DeleteFunc(item, func(name string, _ json.RawMessage) bool { return name == "id" || strings.HasPrefix(name, "internal_") })
			items = append(items, string(expect.Must(json.Marshal(item))(t)))
		}
	}
	return items
}

// resumed runs a turn with Codex's own command, and returns what the model got.
func (f *fixture) resumed(thread string) codextest.Request {
	f.t.Helper()
	cmd := exec.CommandContext(f.ctx, f.home.Codex, "exec", "resume", "--skip-git-repo-check", thread, "next")
	cmd.Dir, cmd.Env = f.home.Work, append(os.Environ(), f.home.Env()...)
	if out, err := cmd.CombinedOutput(); err != nil {
		f.t.Fatalf("codex exec resume: %v\n%s", err, out)
	}
	return f.home.Model.Last()
}

func (f *fixture) export(thread string) []byte {
	f.t.Helper()
	var file bytes.Buffer
	expect.Must(f.sup().Export(f.ctx, codexsup.Ref{ThreadID: thread}, &file, codexsup.ExportOptions{}))(f.t)
	return file.Bytes()
}

func (f *fixture) take(file []byte) (codexsup.Imported, error) {
	return f.sup().Import(f.ctx, bytes.NewReader(file), codexsup.ImportOptions{NewThread: codexsup.NewThread{Cwd: f.home.Work}})
}

// newFixtureOn is a fixture on the other of the two versions of Codex, or on the usual one.
func newFixtureOn(t testing.TB, other bool) *fixture {
	f := newFixture(t)
	if other {
		version := codextest.OldestVersion
		if os.Getenv("CODEXSUP_TEST_CODEX") == version {
			version = codextest.PinnedVersion
		}
		f.home.Codex = expect.Must(codextest.Install(context.Background(), version, nil))(t)
		f.opts.Settings.AppServer.Command = f.home.Codex
	}
	return f
}

// seeds are the few that every run takes, or CODEXSUP_TEST_SEEDS of them.
func seeds(few int) int {
	_, _ = fmt.Sscan(os.Getenv("CODEXSUP_TEST_SEEDS"), &few)
	return few
}

// generated makes a thread with each kind of step, in an order that the seed gives.
func (f *fixture) generated(seed int) (thread, path string) {
	random := rand.New(rand.NewPCG(uint64(seed), 17))
	steps := []string{"run", "patch", "image", "spawn", "compact", "fork", "revert", "run", "image"}
	random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	f.t.Log(steps)
	a := f.author(seed%2 == 1)
	a.do(append([]string{"say"}, steps...)...)
	path = a.finish()
	return a.thread, path
}

// packBases compresses every rollout but one, as Codex does to those that rest.
func (f *fixture) packBases(own string) {
	encoder := expect.Must(zstd.NewWriter(nil))(f.t)
	for path, text := range f.rollouts() {
		if filepath.Base(path) != filepath.Base(own) {
			f.ok(os.WriteFile(path+".zst", encoder.EncodeAll([]byte(text), nil), 0o600))
			f.ok(os.Remove(path))
		}
	}
}

func TestACarriedThreadIsTheSameToTheModelAndShowsEveryTurn(t *testing.T) {
	t.Parallel()
	for seed := range seeds(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			from, to := newFixture(t), newFixtureOn(t, seed%4 < 2)
			source, path := from.generated(seed)
			turns, own := from.shown(source), from.read(path)
			chat := expect.Must(from.sup().ContinueWith(from.ctx, codexsup.Ref{ThreadID: source}, codexsup.ContinueOptions{Mode: codexsup.ContinueFull}))(t)
			from.say(chat.Key, "next")
			full := from.home.Model.Last()
			same(t, "the model and effort of a full continuation", full.Model+" "+full.Effort, "source-model high")
			fork := expect.Must(from.sup().Release(from.ctx, chat.Key))(t).ThreadID
			sameList(t, "the fork's turns", from.shown(fork)[:len(turns)], turns...)
			same(t, "the source is as it was", from.read(path) == own, true)
			from.resumed(fork)

			from.packBases(path)
			before := from.rollouts()

			made := expect.Must(to.take(from.export(source)))(t)
			from.untouched(before)
			sameList(t, "the imported turns", to.shown(made.ThreadID), turns...)
			same(t, "the number of turns", made.Turns, len(turns))

			thread := expect.Must(to.home.Dial(t).ReadThread(to.ctx, made.ThreadID))(t)
			same(t, "the name, folder and model", thread.Name+thread.Cwd+thread.Model, "The name"+to.home.Work+"source-model")
			for _, text := range to.rollouts() {
				for _, setting := range []string{`"approval_policy":"never"`, `"type":"disabled"`, "source_tool"} {
					same(t, "a rollout with "+setting, strings.Contains(text, setting), false)
				}
			}
			want := conversation(t, from.resumed(source))
			sameList(t, "the model's items after an import", conversation(t, to.resumed(made.ThreadID)), want...)
			sameList(t, "the model's items in a full continuation", conversation(t, full), want...)
		})
	}
}

func TestAnImportCountsOnlyItsOwnTokensAndStillCompactsInTime(t *testing.T) {
	t.Parallel()
	from, to := newFixture(t), newFixture(t)
	from.home.Model.Enqueue(codextest.Say("done").WithUsage(5_000_000, 0, 0))
	made := expect.Must(to.take(from.export(expect.Must(codextest.NewThread(from.ctx, from.home.Dial(t), "one"))(t))))(t)
	to.home.Model.Enqueue(codextest.Say("SUMMED UP").WithUsage(30, 0, 0), codextest.Say("done").WithUsage(7, 0, 0))
	same(t, "a summary has replaced the full context", to.resumed(made.ThreadID).Count("SUMMED UP"), 1)
	rows := expect.Must(to.sup().Usage(to.ctx, codexsup.UsageQuery{By: codexsup.ByModel}))(t).Rows
	var input int64
	for _, row := range rows {
		input += row.Input
	}
	same(t, "the input tokens", input, 37)
}

func TestARescueBesideItsSourceAddsNoTokens(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Model.Enqueue(codextest.Say("done").WithUsage(100, 0, 0))
	thread := expect.Must(codextest.NewThread(f.ctx, f.home.Dial(t), "one"))(t)
	expect.Must(f.sup().Rescue(f.ctx, codexsup.Ref{ThreadID: thread}, codexsup.RescueOptions{}))(t)
	rows := expect.Must(f.sup().Usage(f.ctx, codexsup.UsageQuery{By: codexsup.ByModel}))(t).Rows
	sameList(t, "the tokens", rows, codexsup.UsageRow{Key: codextest.DefaultModel, Input: 100})
}
