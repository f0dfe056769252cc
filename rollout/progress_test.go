package rollout_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/codexsup/go-sdk/rollout"
)

func turnEvent(kind, turn, more string) string {
	return record("event_msg", fmt.Sprintf(`{"type":%q,"turn_id":%q%s}`, kind, turn, more))
}

func toolCall(id string) string {
	return record("response_item", fmt.Sprintf(`{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"make %s\"}","call_id":%[1]q}`, id))
}

func toolOutput(id string, size int) string {
	return padded(size, "response_item", fmt.Sprintf(`"type":"function_call_output","call_id":%q`, id))
}

func summary(p rollout.Progress) string {
	words := []string{[]string{"none", "open", "completed", "interrupted", "failed"}[p.Phase], p.TurnID, p.Text}
	for _, call := range p.Calls {
		words = append(words, call.Command)
	}
	if p.NeverAsks {
		words = append(words, "never")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestProgressOfTheNewestTurn(t *testing.T) {
	earlier := meta(threadID, "p") + turnEvent("task_started", "a", "") + toolCall("old") + turnEvent("turn_aborted", "a", "")
	started := earlier + turnEvent("task_started", "b", "")
	for _, c := range []struct{ text, want string }{
		{meta(threadID, "p"), "none"},
		{earlier, "interrupted a"},
		{started, "open b"},
		{started + toolCall("x") + toolCall("y") + toolOutput("x", 200), "open b make y"},
		{started + toolCall("x") + toolOutput("x", 2*mib), "open b"},
		{started + toolCall("x") + "damage\n\n" + toolOutput("x", 200)[:150], "open b make x"},
		{started + record("turn_context", `{"approval_policy":"never"}`), "open b never"},
		{started + toolOutput("x", 9*mib) + toolCall("y"), "open make y"},
		{started + turnEvent("task_complete", "b", `,"last_agent_message":"Done.","error":null`) + settings("m", "p"), "completed b Done."},
		{started + turnEvent("task_complete", "b", `,"error":{"message":"No credit."}`), "failed b No credit."},
	} {
		steps := must(rollout.ReadProgress(t.Context(), write(t, c.text), rollout.Progress{}))
		if len(steps) != 1 || summary(steps[0]) != c.want {
			t.Errorf("got %d steps, the first %q; want %q", len(steps), summary(steps[0]), c.want)
		}
	}
}

func TestProgressTellsOfEachEndHoweverTheWritesAreCut(t *testing.T) {
	first := meta(threadID, "p") + turnEvent("task_started", "a", "")
	rest := toolCall("x") + toolOutput("x", 200) + turnEvent("task_complete", "a", "") + settings("m", "p") +
		turnEvent("task_started", "b", "") + turnEvent("turn_aborted", "b", "") +
		turnEvent("task_started", "c", "") + toolCall("y")
	file := write(t)
	rapid.Check(t, func(r *rapid.T) {
		cuts := slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, len(rest)), 0, 6).Draw(r, "cuts")))
		var (
			last rollout.Progress
			ends []string
		)
		for _, cut := range slices.Concat([]int{0}, cuts, []int{len(rest)}) {
			check(os.WriteFile(file.Path, []byte(first+rest[:cut]), 0o600))
			for _, last = range must(rollout.ReadProgress(t.Context(), file, last)) {
				if last.Phase != rollout.Open {
					ends = append(ends, summary(last))
				}
			}
		}
		if ends = slices.Compact(ends); !slices.Equal(ends, []string{"completed a", "interrupted b"}) || summary(last) != "open c make y" {
			r.Fatalf("the ends are %q, and the newest turn %q", ends, summary(last))
		}
	})
}
