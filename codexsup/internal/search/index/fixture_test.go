package index_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/search/index"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// fixture is a home of rollouts that are written by hand, with no Codex.
type fixture struct {
	t    *testing.T
	opts index.Options
	ix   *index.Index
}

// bothWays runs a test on an index that looks at every file, and on one that is told of changes.
func bothWays(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	for _, resident := range []bool{false, true} {
		t.Run(fmt.Sprint("resident=", resident), func(t *testing.T) { test(newFixture(t, resident)) })
	}
}

func newFixture(t *testing.T, resident bool) *fixture {
	f := &fixture{t: t, opts: index.Options{Home: t.TempDir(), Path: filepath.Join(t.TempDir(), "search", "index"), Resident: resident, Log: slog.New(slog.DiscardHandler)}}
	f.ix = f.open()
	return f
}

// open opens the same index as another process would.
func (f *fixture) open() *index.Index {
	ix := index.New(f.opts)
	f.t.Cleanup(ix.Close)
	return ix
}

func threadID(n int) string { return fmt.Sprintf("01900000-0000-7000-8000-%012d", n) }

func (f *fixture) path(n int) string {
	return filepath.Join(f.opts.Home, "sessions", "2026", "05", fmt.Sprint(10+n%3), "rollout-2026-05-24T00-00-00-"+threadID(n)+".jsonl")
}

var noon = time.Date(2026, 5, 24, 12, 0, 0, 0, time.UTC)

func recordAt(at time.Time, kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":%s}`+"\n", at.Format(time.RFC3339), kind, payload)
}

func record(kind, payload string) string { return recordAt(noon, kind, payload) }

func event(kind, members string) string {
	return record("event_msg", `{"type":"`+kind+`",`+members+`}`)
}

// header takes more members, each after a comma.
func header(n int, more string) string {
	return record("session_meta", `{"id":"`+threadID(n)+`","cwd":"/work","source":"cli"`+more+`}`)
}

func quoted(text string) string {
	data, _ := jsonx.Marshal(text)
	return string(data)
}

func turnOf(id, prompt string, rest ...string) string {
	return event("task_started", `"turn_id":"`+id+`"`) + event("user_message", `"message":`+quoted(prompt)) +
		strings.Join(rest, "") + event("task_complete", `"turn_id":"`+id+`"`)
}

func reply(text string) string { return event("agent_message", `"message":`+quoted(text)) }

func (f *fixture) add(path string, text ...string) {
	f.t.Helper()
	expect.OK(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	file := expect.Must(os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))(f.t)
	expect.Must(file.WriteString(strings.Join(text, "")))(f.t)
	expect.OK(f.t, file.Close())
}

func (f *fixture) rename(n int, title string) {
	f.add(filepath.Join(f.opts.Home, "session_index.jsonl"), `{"id":"`+threadID(n)+`","thread_name":`+quoted(title)+"}\n")
}

func (f *fixture) archive(n int) {
	folder := filepath.Join(f.opts.Home, "archived_sessions")
	expect.OK(f.t, os.MkdirAll(folder, 0o700))
	expect.OK(f.t, os.Rename(f.path(n), filepath.Join(folder, filepath.Base(f.path(n)))))
}

// hits gives each as "thread/turn", best first.
func (f *fixture) hits(req index.Request) (places []string) {
	f.t.Helper()
	if req.Limit == 0 {
		req.Limit = api.MaxPageHits
	}
	hits, _, err := f.ix.Search(f.t.Context(), req)
	expect.OK(f.t, err)
	for _, hit := range hits {
		places = append(places, strings.TrimLeft(api.ShortID(hit.ThreadID), "0")+"/"+hit.TurnID)
	}
	return places
}

func text(words string) index.Request {
	return index.Request{SearchQuery: api.SearchQuery{Text: words}}
}

// finds checks the hits, in any order.
func (f *fixture) finds(words string, want ...string) {
	f.t.Helper()
	expect.Same(f.t, "what "+words+" finds", slices.Sorted(slices.Values(f.hits(text(words)))), want)
}
