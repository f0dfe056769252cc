package rollout_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/rollout"
)

func TestInspectNamesTheDamageAndItsLine(t *testing.T) {
	numbered := func(ordinal int, line string) string { return fmt.Sprintf(`{"ordinal":%d,%s`, ordinal, line[1:]) }
	begun := numbered(5, head) + numbered(6, prompt)
	for name, test := range map[string]struct{ text, want string }{
		"a sound file":       {begun + numbered(7, output(2*mib)) + "\n" + numbered(8, prompt) + `{"ordi`, ""},
		"a repeated ordinal": {begun + numbered(6, prompt) + numbered(7, prompt), "repeated_ordinal@3"},
		"a skipped ordinal":  {begun + numbered(8, prompt), "skipped_ordinal@3"},
		"a malformed line":   {begun + "{\n" + numbered(8, prompt), "malformed_line@3"},
		"a huge run of NULs": {begun + strings.Repeat("\x00", 2*mib) + "\n", "malformed_line@3"},
		"no metadata":        {prompt, "missing_session_meta@1"},
		"an empty file":      {"", "missing_session_meta@0"},
		"foreign metadata":   {meta(parentID, "p") + prompt, "foreign_session_meta@1"},
		"no prompt":          {head + turn("m"), "no_user_message@0"},
		"a lost parent":      {meta(threadID, "p", basedOn(parentID, 1)), "missing_history_base@0"},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, damage := range must(rollout.Inspect(t.Context(), write(t, test.text))) {
				got = append(got, fmt.Sprintf("%s@%d", damage.Kind, damage.Line))
			}
			if !slices.Equal(got, strings.Fields(test.want)) {
				t.Errorf("got %v, want %s", got, test.want)
			}
		})
	}
}

func TestInspectStopsAtTwentyFaults(t *testing.T) {
	if damage := must(rollout.Inspect(t.Context(), write(t, head, strings.Repeat("{\n", 500)))); len(damage) != 20 {
		t.Errorf("got %d faults", len(damage))
	}
}
