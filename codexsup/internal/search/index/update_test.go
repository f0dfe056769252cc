package index_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/search/index"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestARolloutReadsTheSameWhereverItsWritesEnd(t *testing.T) {
	bothWays(t, func(f *fixture) {
		old := func(prompt string) string {
			return event("user_message", `"message":"`+prompt+`"`) + reply("old reply")
		}
		whole := "\ufeff" + header(1, "") + old("first") + old("second") + old("third") + event("thread_rolled_back", `"num_turns":2`) +
			strings.ReplaceAll(turnOf("a", "größe", reply("new reply")), "\n", "\r\n") + "torn {\n" + strings.TrimSuffix(old("last"), "\n")
		for random := rand.New(rand.NewPCG(1, 0)); whole != ""; {
			size := min(len(whole), 1+random.IntN(90))
			f.add(f.path(1), whole[:size])
			whole = whole[size:]
			f.hits(text("reply"))
		}
		f.finds("reply", "1/a", "1/rollout-1", "1/rollout-13")
		f.finds("second")
		f.finds("grosse", "1/a")
		f.add(f.path(1), "\n", old("later"))
		f.finds("later", "1/rollout-15")
	})
}

func TestARolloutThatIsRewrittenIsReadAgain(t *testing.T) {
	bothWays(t, func(f *fixture) {
		f.add(f.path(1), header(1, ""), turnOf("a", "before"))
		f.rename(1, "a title")
		f.finds("before", "1/a")
		for i, prompt := range []string{"a longer text in the same file", "short"} {
			expect.OK(f.t, os.WriteFile(f.path(1), []byte(header(1, "")+turnOf(fmt.Sprint(i), prompt)), 0o600))
			f.finds(prompt, fmt.Sprint("1/", i))
			f.finds("before")
			f.finds("title", fmt.Sprint("1/", i))
		}
		expect.OK(f.t, os.RemoveAll(filepath.Join(f.opts.Home, "sessions")))
		f.finds("short")
		f.add(f.path(1), header(1, ""), turnOf("b", "restored"))
		f.finds("restored", "1/b")
	})
}

func TestOfARolloutInTwoPlacesTheOneOutsideTheArchiveCounts(t *testing.T) {
	bothWays(t, func(f *fixture) {
		f.add(f.path(1), header(1, ""), turnOf("a", "needle"))
		f.archive(1)
		f.finds("needle")
		f.add(f.path(1), header(1, ""), turnOf("b", "needle"))
		f.finds("needle", "1/b")
		f.add(f.path(2), header(2, ""), turnOf("c", "needle"))
		f.finds("needle", "1/b", "2/c")
		expect.OK(f.t, os.Remove(f.path(1)))
		f.finds("needle", "2/c")
	})
}

func TestAnIndexThatWasOpenedAnewStillNoticesOtherProcesses(t *testing.T) {
	t.Parallel()
	f := newFixture(t, true)
	f.add(f.path(1), header(1, ""), turnOf("a", "first", strings.Repeat(reply("hay"), index.ManyChanges)))
	f.finds("first", "1/a")
	f.add(f.path(1), turnOf("b", "second"))
	expect.OK(t, f.open().Update(t.Context()))
	f.finds("second", "1/b")
	expect.OK(t, f.ix.Exec(`INSERT INTO terms (terms) VALUES ('integrity-check')`))
}

func TestADeletedThreadLeavesNoWordInTheFile(t *testing.T) {
	t.Parallel()
	// A small share of the index is picked out, and for a large one all terms are written anew.
	for _, threads := range []int{2, 2 * index.RewriteShare} {
		f := newFixture(t, true)
		for n := 1; n <= threads; n++ {
			f.add(f.path(n), header(n, ""), turnOf("a", fmt.Sprint("common word", n)))
		}
		f.add(f.path(1), turnOf("b", "qzxwvjkpq common"))
		f.rename(1, "jjqqzzxxk")
		f.finds("qzxwvjkpq", "1/b")
		stored := func() bool {
			data := expect.Must(os.ReadFile(f.opts.Path))(t)
			return bytes.Contains(data, []byte("zxwvjkp")) || bytes.Contains(data, []byte("qqzzxx"))
		}
		expect.Same(t, "whether the words were stored", stored(), true)
		expect.OK(t, os.Remove(f.path(1)))
		f.finds("word2", "2/a")
		expect.Same(t, "whether they still are", stored(), false)
		expect.OK(t, f.ix.Exec(`INSERT INTO terms (terms) VALUES ('integrity-check')`))

		files := expect.Must(os.ReadDir(filepath.Dir(f.opts.Path)))(t)
		expect.Same(t, "the number of files", len(files), 2)
		for _, file := range files {
			if mode := expect.Must(file.Info())(t).Mode(); mode.Perm() != 0o600 && runtime.GOOS != "windows" {
				t.Errorf("%s has the mode %v", file.Name(), mode)
			}
		}
	}
}

func TestPagesThatWereRearrangedKeepNoCopiesAndStaySound(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	// A rebuild would hide damage.
	var log bytes.Buffer
	f.opts.Log = slog.New(slog.NewTextHandler(&log, nil))
	random, title := rand.New(rand.NewPCG(2, 0)), func(n int) string { return fmt.Sprintf("q%dq", n) }
	const threads = 240
	for n := 1; n <= threads; n++ {
		f.add(f.path(n), header(n, ""), turnOf("a", "common"))
	}
	for round := range 4 {
		for _, n := range random.Perm(threads) {
			f.rename(n+1, strings.Repeat(title(n+1), 1+random.IntN(20*(round+1))))
		}
		f.ix = f.open()
		expect.OK(t, f.ix.Update(t.Context()))
	}
	for n := 1; n <= threads; n += 2 {
		expect.OK(t, os.Remove(f.path(n)))
	}
	expect.OK(t, f.ix.Update(t.Context()))
	data := expect.Must(os.ReadFile(f.opts.Path))(t)
	for n := 1; n <= threads; n++ {
		expect.Same(t, "whether the file has "+title(n), bytes.Contains(data, []byte(title(n))), n%2 == 0)
	}
	f.ix = f.open()
	f.finds(api.ShortID(threadID(2)), "2/a")
	expect.OK(t, f.ix.Exec(`PRAGMA integrity_check`))
	expect.Same(t, "the log", log.String(), "")
}

func TestADamagedOrOutdatedIndexIsBuiltAnew(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	f.add(f.path(1), header(1, ""), turnOf("a", "needle"))
	f.finds("needle", "1/a")
	sound := expect.Must(os.ReadFile(f.opts.Path))(t)
	const pageSize = 16384
	spoiled := [][]byte{nil, []byte("not a database"), sound[:len(sound)/2], sound[:len(sound)-1]}
	for page := range len(sound) / pageSize {
		flipped := bytes.Clone(sound)
		flipped[(page+1)*pageSize-20] ^= 1
		spoiled = append(spoiled, flipped)
	}
	for _, data := range spoiled {
		expect.OK(t, os.WriteFile(f.opts.Path, data, 0o600))
		f.ix = f.open()
		f.finds("needle", "1/a")
	}

	expect.OK(t, f.ix.Exec(`UPDATE facts SET value = 'other' WHERE name = 'format'; UPDATE rollouts SET source = 0`))
	running := f.ix
	f.ix = f.open()
	f.finds("needle", "1/a")
	f.ix = running
	f.finds("needle", "1/a")
	expect.OK(t, os.RemoveAll(filepath.Dir(f.opts.Path)))
	f.finds("needle", "1/a")
}

func TestProcessesShareOneIndex(t *testing.T) {
	t.Parallel()
	f := newFixture(t, true)
	var all sync.WaitGroup
	for n := 1; n <= 4; n++ {
		own := &fixture{t: t, opts: f.opts, ix: f.open()}
		all.Go(func() {
			own.add(own.path(n), header(n, ""))
			for turn := range 5 {
				own.add(own.path(n), turnOf(fmt.Sprint(turn), fmt.Sprintf("shared by%d", n)))
				if hits := own.hits(text(fmt.Sprint("by", n))); len(hits) != turn+1 {
					t.Errorf("after turn %d, process %d finds %q", turn, n, hits)
				}
			}
		})
	}
	all.Wait()
	expect.Same(t, "the number of hits", len(f.hits(text("shared"))), 20)
}

func TestASearchThatWaitsReportsAndCanBeGivenUp(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	f.add(f.path(1), header(1, ""), turnOf("a", "needle"))
	release := expect.Must(f.open().Lock(t.Context()))(t)
	ctx, giveUp := context.WithCancel(t.Context())
	_, _, err := f.ix.Search(ctx, index.Request{SearchQuery: api.SearchQuery{Text: "needle", Limit: 1}, Progress: func(int64, int64) { giveUp() }})
	expect.Same(t, "the error", err, context.Canceled)
	release()
	f.finds("needle", "1/a")
}

func TestTextBesideAHugeAttachmentOrOutputIsFound(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	filler := strings.Repeat("output ", 1<<20)
	f.add(f.path(1), header(1, `,"history_mode":"paginated"`),
		event("item_completed", `"turn_id":"a","item":{"type":"UserMessage","content":[{"type":"image","image_url":"data:`+filler+`"},{"type":"text","text":"`+strings.Repeat("hay ", 250_000)+`needle"}]}`),
		event("item_completed", `"turn_id":"b","item":{"type":"CommandExecution","aggregated_output":"`+filler+`","command":["/bin/zsh","-lc","make all"]}`))
	f.finds("needle", "1/a")
	f.finds("make", "1/b")
	f.finds("output")
	f.finds("zsh")
}
