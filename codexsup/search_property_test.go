package codexsup_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/said"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/rollout"
)

// Set CODEXSUP_TEST_SEARCH_SEEDS to try more histories than one.
func TestSearchEqualsAPlainScanOfTheTranscripts(t *testing.T) {
	t.Parallel()
	seeds, _ := strconv.Atoi(os.Getenv("CODEXSUP_TEST_SEARCH_SEEDS"))
	for seed := range max(seeds, 1) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			newSearchWorld(t, seed).run()
		})
	}
}

func TestATurnStaysOneHitWhenTheForkBetweenTwoThreadsIsDeleted(t *testing.T) {
	t.Parallel()
	w := newSearchWorld(t, 0)
	w.begin("legacy")
	w.ok(w.fork(w.threads[0]))
	w.ok(w.fork(w.threads[1]))
	w.ok(w.delete(w.threads[1]))
	w.compare()
	w.ok(w.migrate(w.threads[1]))
	w.compare()
}

func newSearchWorld(t *testing.T, seed int) *searchWorld {
	w := &searchWorld{fixture: newFixture(t), random: rand.New(rand.NewPCG(uint64(seed), 0)), archived: map[string]bool{}, done: map[string]int{}}
	options := w.home.Options()
	options.Config = []string{"thread_unload_delay_secs=0"}
	w.codex = codextest.Dial(t, options)
	w.opts.Resident = seed%2 == 0
	return w
}

// searchWorld is a home that the real Codex changes at random. Each thing that is said has a word of its own.
type searchWorld struct {
	*fixture
	random   *rand.Rand
	codex    *appserver.Conn
	threads  []string
	archived map[string]bool
	words    []string
	// done counts the moves that Codex did not refuse.
	done map[string]int
}

const tokensPerRequest = 100

func (w *searchWorld) run() {
	moves := map[string]func(thread string) error{
		"turn": w.turn, "fork": w.fork, "revert": w.revert, "rename": w.rename, "archive": w.archiveOrUndo,
		"compress": w.compress, "migrate": w.migrate, "delete": w.delete,
	}
	w.begin("paginated")
	w.begin("legacy")
	script := strings.Fields(strings.Repeat("turn turn turn fork fork revert revert rename archive compress migrate ", 2) + "archive")
	w.random.Shuffle(len(script), func(i, j int) { script[i], script[j] = script[j], script[i] })
	for _, name := range append(script, "delete", "fork", "delete", "turn", "delete") {
		// Codex refuses some moves on some threads, such as the deletion of a fork's base.
		for _, i := range w.random.Perm(len(w.threads)) {
			thread := w.threads[i]
			err := moves[name](thread)
			if w.t.Logf("%s %s: %v", name, thread, err); err == nil {
				w.done[name]++
				break
			}
		}
		w.compare()
	}
	for _, name := range []string{"turn", "fork", "revert", "rename", "archive", "compress", "delete"} {
		if w.done[name] == 0 {
			w.t.Errorf("the history has no %s", name)
		}
	}
}

func (w *searchWorld) word() string {
	w.words = append(w.words, fmt.Sprintf("word%dend", len(w.words)))
	return w.words[len(w.words)-1]
}

func (w *searchWorld) call(method string, params map[string]any) (thread string, err error) {
	var result struct {
		Thread struct {
			ID string `json:"id"`
		} `json:"thread"`
	}
	err = w.codex.Write(w.ctx, nil, method, params, &result)
	return result.Thread.ID, err
}

func (w *searchWorld) unload(thread string) {
	expect.Must(w.codex.Unsubscribe(w.ctx, nil, thread))(w.t)
	w.eventually("the thread is let go", func() bool {
		return expect.Must(w.codex.ReadThread(w.ctx, thread))(w.t).Status.Type == appserver.StatusNotLoaded
	})
}

func (w *searchWorld) begin(mode string) {
	thread := expect.Must(w.call("thread/start", map[string]any{"historyMode": mode, "approvalPolicy": "never", "sandbox": "danger-full-access"}))(w.t)
	w.threads = append(w.threads, thread)
	w.ok(w.runTurn(thread))
	w.ok(w.turn(thread))
}

func (w *searchWorld) resume(thread string) error {
	_, err := w.call("thread/resume", map[string]any{"threadId": thread, "excludeTurns": true, "approvalPolicy": "never", "sandbox": "danger-full-access"})
	return err
}

func (w *searchWorld) turn(thread string) error {
	if err := w.resume(thread); err != nil {
		return err
	}
	return w.runTurn(thread)
}

func (w *searchWorld) runTurn(thread string) error {
	defer w.unload(thread)
	var replies []codextest.Reply
	switch w.random.IntN(3) {
	case 0:
		replies = append(replies, codextest.Patch(w.word()+".txt", "content"))
	case 1:
		// Codex shows no commands in a legacy thread, where search finds them even so.
		if expect.Must(w.codex.ReadThread(w.ctx, thread))(w.t).HistoryMode == "paginated" {
			replies = append(replies, codextest.Exec("true "+w.word()+"; echo out$((1))put"))
		}
	}
	for _, reply := range append(replies, codextest.Reason(w.word()).Then(codextest.Say("everywhere "+w.word()))) {
		w.home.Model.Enqueue(reply.WithUsage(tokensPerRequest, 0, 0))
	}
	_, err := codextest.RunLoaded(w.ctx, w.codex, thread, "everywhere "+w.word())
	return err
}

func (w *searchWorld) fork(thread string) error {
	params := map[string]any{"threadId": thread, "excludeTurns": true, "approvalPolicy": "never", "sandbox": "danger-full-access"}
	if turns := w.turns(thread); len(turns) > 1 && w.random.IntN(2) == 0 {
		params["beforeTurnId"] = turns[0].ID
	}
	fork, err := w.call("thread/fork", params)
	if err != nil {
		return err
	}
	w.threads = append(w.threads, fork)
	return w.runTurn(fork)
}

func (w *searchWorld) revert(thread string) error {
	turns := w.turns(thread)
	if len(turns) < 2 || w.resume(thread) != nil {
		return errors.New("there is nothing to revert")
	}
	defer w.unload(thread)
	_, err := w.call("thread/revert", map[string]any{"threadId": thread, "beforeTurnId": turns[w.random.IntN(len(turns)-1)].ID})
	if err != nil {
		_, err = w.call("thread/rollback", map[string]any{"threadId": thread, "numTurns": 1})
	}
	return err
}

func (w *searchWorld) rename(thread string) error {
	return w.codex.RenameThread(w.ctx, nil, thread, w.word())
}

func (w *searchWorld) archiveOrUndo(thread string) (err error) {
	switch {
	case w.archived[thread]:
		_, err = w.codex.UnarchiveThread(w.ctx, nil, thread)
	case slices.ContainsFunc(w.threads, func(other string) bool { return other != thread && !w.archived[other] }):
		err = w.codex.ArchiveThread(w.ctx, nil, thread)
	default:
		err = errors.New("the other moves need one thread that is not archived")
	}
	w.archived[thread] = w.archived[thread] == (err != nil)
	return err
}

// compress does what Codex does to a rollout that has rested for a week.
func (w *searchWorld) compress(thread string) error {
	path := expect.Must(w.codex.ReadThread(w.ctx, thread))(w.t).Path
	info, err := os.Stat(path)
	if err != nil || strings.HasSuffix(path, ".zst") {
		return errors.New("it is compressed already")
	}
	encoder := expect.Must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest)))(w.t)
	w.ok(os.WriteFile(path+".zst", encoder.EncodeAll([]byte(w.read(path)), nil), 0o600))
	w.ok(os.Chtimes(path+".zst", info.ModTime(), info.ModTime()))
	return os.Remove(path)
}

func (w *searchWorld) migrate(thread string) error {
	isLegacy := func() bool { return expect.Must(w.codex.ReadThread(w.ctx, thread))(w.t).HistoryMode != "paginated" }
	if !isLegacy() {
		return errors.New("it is paginated already")
	}
	cmd := exec.CommandContext(w.ctx, w.home.Codex, "migrate-rollouts", "--apply", "--thread", thread)
	cmd.Env = w.home.Env()
	if out, err := cmd.CombinedOutput(); err != nil || isLegacy() {
		w.t.Fatalf("the migration failed: %v: %s", err, out)
	}
	return nil
}

func (w *searchWorld) delete(thread string) error {
	err := w.codex.DeleteThread(w.ctx, nil, thread)
	if err == nil {
		w.threads = slices.DeleteFunc(w.threads, func(id string) bool { return id == thread })
	}
	return err
}

// turns are newest first, and none for an archived thread.
func (w *searchWorld) turns(thread string) []appserver.Turn {
	if w.archived[thread] {
		return nil
	}
	return expect.Must(w.sup().Transcript(w.ctx, codexsup.Ref{ThreadID: thread}, codexsup.Page{}))(w.t).Turns
}

// scan gives, for each word, the turns that have it and the threads that show each. A title is a turn of its thread alone.
func (w *searchWorld) scan(words []string) map[string]map[string][]string {
	shown := map[string]map[string][]string{}
	note := func(text, thread, turn string) {
		for _, word := range words {
			if shown[word] == nil {
				shown[word] = map[string][]string{}
			}
			if strings.Contains(text, word) {
				shown[word][turn] = append(shown[word][turn], thread)
			}
		}
	}
	for _, thread := range slices.DeleteFunc(slices.Clone(w.threads), func(id string) bool { return w.archived[id] }) {
		read, messages := expect.Must(w.codex.ReadThread(w.ctx, thread))(w.t), 0
		note(read.Name, thread, "title of "+thread)
		for _, turn := range w.turns(thread) {
			for _, item := range turn.Items {
				switch entry := codexsup.Describe(item); item.Type {
				case appserver.ItemUserMessage, appserver.ItemAgentMessage:
					note(entry.Text, thread, turn.ID)
					messages++
				default:
					note(entry.Title, thread, turn.ID)
				}
			}
		}
		same(w.t, "the count of messages", expect.Must(said.CountMessages(w.ctx, rollout.File{Home: w.home.Dir, Path: read.Path, ThreadID: thread}))(w.t), messages)
	}
	return shown
}

func (w *searchWorld) compare() {
	w.t.Helper()
	words := append([]string{"everywhere", "out1put", "environment_context"}, w.words...)
	shown := w.scan(words)
	for _, word := range words {
		var turns []string
		for _, hit := range w.hits(codexsup.SearchQuery{Text: word, Limit: codexsup.MaxPageHits}) {
			if hit.Kind == codexsup.HitTitle {
				hit.TurnID = "title of " + hit.ThreadID
			}
			if turns = append(turns, hit.TurnID); !slices.Contains(shown[word][hit.TurnID], hit.ThreadID) {
				w.t.Fatalf("%s gives %+v, which that thread does not show", word, hit)
			}
		}
		slices.Sort(turns)
		sameList(w.t, "the turns with "+word, turns, slices.Sorted(maps.Keys(shown[word]))...)
	}
	// A deletion takes its tokens along, and a migration those of the turns that were rolled back.
	if w.done["delete"] == 0 && w.done["migrate"]*w.done["revert"] == 0 {
		rows := expect.Must(w.sup().Usage(w.ctx, codexsup.UsageQuery{By: codexsup.ByModel}))(w.t).Rows
		sameList(w.t, "the tokens", rows, codexsup.UsageRow{Key: codextest.DefaultModel, Input: int64(tokensPerRequest * w.home.Model.Count())})
	}
}
