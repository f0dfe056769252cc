package index_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/search/index"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestOnlyWhatATranscriptShowsIsFound(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	f.add(f.path(1), header(1, `,"base_instructions":{"text":"hidden"}`), turnOf("a", "prompt",
		record("response_item", `{"type":"message","role":"user","content":[{"type":"input_text","text":"<environment_context>hidden"}]}`),
		event("agent_reasoning", `"text":"hidden"`), record("compacted", `{"message":"hidden"}`),
		record("response_item", `{"type":"function_call","name":"shell","arguments":"{\"command\":[\"bash\",\"-lc\",\"cargo build\"]}"}`),
		record("response_item", `{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"apply_patch <<EOF\\n*** Begin Patch\\n+hidden\"}"}`),
		record("response_item", `{"type":"function_call_output","output":"hidden"}`),
		event("patch_apply_end", `"changes":{"C:\\src\\main.rs":{"content":"hidden"}}`),
		`{"payload":{"message":"keys in another order","type":"agent_message"},"type":"event_msg"}`+"\n"))
	f.add(f.path(2), strings.Replace(header(2, ""), `"cli"`, `{"subagent":"review"}`, 1), turnOf("a", "hidden"))
	f.add(f.path(3), header(4, ""), turnOf("a", "hidden"))
	f.finds("hidden")
	for words, kind := range map[string]api.HitKind{"prompt": api.HitUser, "cargo": api.HitCommand, `src\main.rs`: api.HitFile, "order": api.HitAssistant} {
		for _, in := range index.Kinds {
			req := text(words)
			req.In = []api.HitKind{in}
			expect.Same(t, fmt.Sprint("whether ", words, " is found in ", in), len(f.hits(req)) == 1, in == kind)
		}
	}
}

func TestFiltersKeepThreadsAndTimes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	late := noon.Add(time.Hour)
	f.add(f.path(1), header(1, ""), turnOf("a", "word"), turnOf("b", "", recordAt(late, "event_msg", `{"type":"agent_message","message":"word"}`)))
	f.add(f.path(2), header(2, ""), turnOf("a", "word", record("turn_context", `{"cwd":"/workshop/moved"}`)))
	f.add(f.path(3), strings.Replace(header(3, ""), "cli", "exec", 1), turnOf("a", "word"))
	hidden := map[string]bool{threadID(1): true}
	for want, req := range map[string]index.Request{
		"1/a 1/b 2/a":     {},
		"1/a 1/b 2/a 3/a": {SearchQuery: api.SearchQuery{Exec: true}},
		"1/b":             {SearchQuery: api.SearchQuery{Since: late.Unix()}},
		"1/a 1/b":         {SearchQuery: api.SearchQuery{Cwd: "/work"}},
		"2/a":             {Scope: index.Scope{Hidden: hidden}},
		"1/a 1/a 1/b 2/a": {Scope: index.Scope{Hidden: hidden, Chats: map[string]string{threadID(1): "a Chat's word"}}},
	} {
		req.Text = "word"
		expect.Same(t, fmt.Sprintf("the hits of %+v", req), strings.Join(slices.Sorted(slices.Values(f.hits(req))), " "), want)
	}
	f.finds(threadID(2), "2/a")
	f.finds(api.ShortID(threadID(2)), "2/a")
}

func TestAnInheritedTurnIsOneHitInTheOldestThreadThatShowsIt(t *testing.T) {
	bothWays(t, func(f *fixture) {
		shared := header(1, "") + turnOf("a", "inherited")
		f.add(f.path(1), shared, turnOf("b", "inherited by nobody"))
		f.add(f.path(2), header(2, fmt.Sprintf(`,"forked_from_id":%q,"history_base":{"thread_id":%[1]q,"end_byte_offset":%d}`, threadID(1), len(shared))))
		for n := 3; n < 6; n++ {
			f.add(f.path(n), header(n, `,"forked_from_id":"`+threadID(1)+`"`), shared,
				turnOf("c", "", recordAt(noon.AddDate(0, n, 0), "event_msg", `{"type":"agent_message","message":"newer"}`)))
		}
		// A thread that is no fork is another conversation, whatever its turns are called.
		f.add(f.path(6), header(6, ""), turnOf("a", "inherited"))
		f.finds("inherited", "1/a", "1/b", "6/a")
		f.archive(1)
		f.finds("inherited", "2/a", "6/a")
		f.archive(2)
		f.finds("inherited", "3/a", "6/a")
	})
}

func TestADeletedForkDoesNotPartTheThreadsOnEitherSide(t *testing.T) {
	bothWays(t, func(f *fixture) {
		forkOf := func(n, parent int) string { return header(n, `,"forked_from_id":"`+threadID(parent)+`"`) }
		old := header(1, "") + event("user_message", `"message":"unnamed"`) +
			event("token_count", `"info":{"total_token_usage":{"input_tokens":7},"last_token_usage":{"input_tokens":7}}`)
		f.add(f.path(1), old)
		f.add(f.path(4), forkOf(4, 3), forkOf(3, 2), forkOf(2, 1), old, forkOf(3, 2))
		f.finds("unnamed", "1/rollout-1")
		rows := expect.Must(f.ix.Usage(f.t.Context(), api.UsageQuery{By: api.ByProject}, index.Scope{}))(f.t)
		expect.Same(f.t, "the tokens", rows, []api.UsageRow{{Key: "/work", Input: 7}})

		// Thread 8 is a migrated fork, which names only its parent, and 9 is an import.
		turn := threadID(6)
		f.add(f.path(5), header(5, ""), turnOf(turn, "identified"))
		f.add(f.path(8), forkOf(8, 7), turnOf(turn, "identified"))
		f.add(f.path(9), header(9, ""), turnOf(turn, "identified"))
		f.finds("identified", "5/"+turn, "9/"+turn)
	})
}

func TestTheLikeliestHitComesFirstAndEachThreadGetsOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	hay := strings.Repeat(" hay", 30)
	f.add(f.path(1), header(1, ""), turnOf("long", "retry"+hay+hay+" bug"))
	f.add(f.path(2), header(2, ""), turnOf("apart", "retry"+hay+" bug"))
	f.add(f.path(3), header(3, ""), turnOf("other-form", "retries"+hay+hay+" bug"))
	f.add(f.path(4), header(4, ""), turnOf("again", "retry bug"+hay), turnOf("short", "retry bug"))
	expect.Same(t, "the order", f.hits(text("retry bug")), []string{"4/short", "2/apart", "1/long", "3/other-form", "4/again"})
}

func TestPagesOfAnySizeGiveEachHitOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	const threads, turns = 3, index.BatchSize
	for n := 1; n <= threads; n++ {
		records := []string{header(n, "")}
		for turn := range turns {
			// The words in the wrong order fill more than a tier with candidates that do not match.
			records = append(records, turnOf(fmt.Sprint(turn), "one two"+strings.Repeat(" x", turn%40), strings.Repeat(reply("two one"), 30)))
		}
		f.add(f.path(n), records...)
	}
	var lists [2][]string
	for i, limit := range []int{100, 77} {
		for req := text(`"one two"`); len(lists[i]) == req.Skip; req.Skip += limit {
			req.Limit = limit
			lists[i] = append(lists[i], f.hits(req)...)
		}
	}
	expect.Same(t, "the hits in other pages", lists[1], lists[0])
	expect.Same(t, "the number of different hits", len(slices.Compact(slices.Sorted(slices.Values(lists[0])))), threads*turns)
	expect.Same(t, "the number of hits", len(lists[0]), threads*turns)
}

func TestEachTokenIsCountedOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	count := func(at time.Time, total, last int) string {
		return recordAt(at, "event_msg", fmt.Sprintf(`{"type":"token_count","info":{"total_token_usage":{"input_tokens":%d},"last_token_usage":{"input_tokens":%d}}}`, total, last))
	}
	model := func(name string) string { return record("turn_context", `{"model":"`+name+`"}`) }
	later := noon.AddDate(0, 0, 2)
	shared := header(1, "") + turnOf("a", "first", model("small"), event("token_count", `"info":null`), count(noon, 1, 1), count(noon, 1, 1), count(noon, 3, 2))
	f.add(f.path(1), shared, turnOf("b", "reverted", model("large"), count(later, 13, 10)), event("thread_rolled_back", `"num_turns":1`))
	// This fork repeats its parent's last report before it has asked the model anything.
	f.add(f.path(2), header(2, fmt.Sprintf(`,"forked_from_id":%q,"history_base":{"thread_id":%[1]q,"end_byte_offset":%d}`, threadID(1), len(shared))),
		turnOf("c", "on", model("large"), count(later, 3, 2), reply("x"), count(later, 103, 100)))
	f.add(f.path(3), header(3, `,"forked_from_id":"`+threadID(1)+`"`), shared, turnOf("d", "on", count(later, 1003, 1000)))
	f.archive(3)

	for want, q := range map[string]api.UsageQuery{
		"[00000001 13 first] [00000002 100 first] [00000003 1000 ]": {By: api.ByThread},
		"[large 110 ] [small 1003 ]":                                {By: api.ByModel},
		"[/work 1110 ]":                                             {By: api.ByProject, Since: later.Unix()},
		fmt.Sprintf("[%s 3 ] [%s 1110 ]", noon.Local().Format("06-01-02"), later.Local().Format("06-01-02")): {By: api.ByDay},
	} {
		var got []string
		for _, row := range expect.Must(f.ix.Usage(t.Context(), q, index.Scope{}))(t) {
			got = append(got, fmt.Sprintf("[%s %d %s]", api.ShortID(row.Key), row.Input, row.Name))
		}
		slices.Sort(got)
		expect.Same(t, fmt.Sprintf("the rows of %+v", q), strings.Join(got, " "), want)
	}
}
