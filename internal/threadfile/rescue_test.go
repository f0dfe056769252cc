package threadfile_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/threadfile"
)

func TestRescueLeavesOutRepeatsAndKeepsWhatOnlyLooksLikeOne(t *testing.T) {
	again := event("user_message", `,"message":"go on"`)
	text, staged := rescued(t, store(t, t.TempDir(), ownID, head(ownID, ""),
		turn("one", again, output("x"), again, output("x")), turn("two", again, again), turn("two", again)))
	holds(t, text, map[string]int{"shown two": 1, "in two": 1, "go on": 3, `"x"`: 1})
	if staged.Turns != 2 {
		t.Errorf("it has %d turns", staged.Turns)
	}
}

func TestRescueFollowsTheLineageThroughDamage(t *testing.T) {
	numbered := func(from int, text string) (out string) {
		for line := range strings.Lines(text) {
			out += strings.Replace(line, `"type"`, fmt.Sprintf(`"ordinal":%d,"type"`, from), 1)
			from++
		}
		return out
	}
	kept := numbered(0, head(baseID, "")+turn("one"))
	base := kept + numbered(6, turn("dropped"))
	own := numbered(6, head(ownID, fmt.Sprintf(`,"history_base":{"thread_id":"%s","end_ordinal_exclusive":6,"end_byte_offset":%d}`, baseID, len(kept)))+turn("two"))
	for name, c := range map[string]struct {
		base, own, notes string
		inherited        int
	}{
		"sound":               {base, own, "[]", 1},
		"the base has moved":  {strings.Replace(base, "shown", "sh\xffown", 1), own, "[bad_utf8]", 1},
		"the header is torn":  {base, own[3:], "[lost_header]", 1},
		"the header is gone":  {base, own[strings.Index(own, "\n")+1:], "[lost_header missing_history]", 0},
		"the base is too old": {numbered(0, head(baseID, "")), own, "[missing_history]", 0},
	} {
		home := t.TempDir()
		store(t, home, baseID, c.base)
		text, staged := rescued(t, store(t, home, ownID, c.own))
		holds(t, text, map[string]int{"in one": c.inherited, "dropped": 0, "in two": 1})
		if kinds(staged) != c.notes {
			t.Errorf("%s: the notes are %v", name, staged.Notes)
		}
	}
	// The base has lost just as much as it takes for the offset to follow a line that was reverted.
	home, reverted := t.TempDir(), numbered(6, output("dropped"))
	store(t, home, baseID, kept+reverted+numbered(7, turn("dropped")))
	text, _ := rescued(t, store(t, home, ownID, strings.Replace(own, fmt.Sprint(":", len(kept)), fmt.Sprint(":", len(kept+reverted)), 1)))
	holds(t, text, map[string]int{"in one": 1, "dropped": 0})
	if _, err := threadfile.Export(t.Context(), io.Discard, store(t, t.TempDir(), ownID, own), "", nil); !errors.Is(err, threadfile.ErrMissingHistory) {
		t.Errorf("without its base, the export gives %v", err)
	}
}

func TestRescueUndoesAnEncryptedCompactionOnlyOnceItIsRejected(t *testing.T) {
	start := head(ownID, "") + turn("one", line("response_item", `{"type":"reasoning","encrypted_content":"THOUGHT"}`), line("response_item", `{"type":"message","id":"msg_1"}`)) +
		compacted(`{"type":"compaction","encrypted_content":"SUMMARY"}`)
	text, _ := rescued(t, store(t, t.TempDir(), ownID, start))
	holds(t, text, map[string]int{"THOUGHT": 0, "msg_1": 0, "SUMMARY": 1})
	text, _ = rescued(t, store(t, t.TempDir(), ownID, start, event("task_complete", `,"error":{"message":"invalid_encrypted_content"}`)))
	holds(t, text, map[string]int{"SUMMARY": 0, "compacted": 0, "in one": 1})
}

func TestRescueShrinksALargeThreadByAsLittleAsItCan(t *testing.T) {
	bulk := strings.Repeat("A", 4<<20)
	picture := func(data string) string {
		return event("user_message", `,"message":"`+strings.Repeat("word ", 2000)+`","images":["data:image/png;base64,`+data+`"]`)
	}
	for name, c := range map[string]struct {
		turns []string
		notes string
		want  map[string]int
	}{
		"compacted, and then again in a turn that was rolled back": {
			[]string{turn("one", output(bulk)), turn("two", compacted(message("user", "summary"))), turn("three"), turn("four", compacted(message("user", "undone"))), rollback(1)},
			"[superseded_context]", map[string]int{"in one": 0, "shown one": 1, "summary": 1, "in three": 1},
		},
		"images": {
			[]string{turn("one", picture(bulk)), turn("two", picture("NEW"+bulk[:1<<19]))},
			"[images]", map[string]int{"NEW" + bulk[:1<<19]: 1, "word ": 2 * 2000, "in one": 1},
		},
		"text": {[]string{turn("one", output(bulk)), turn("two")}, "[long_text]", map[string]int{"[cut short]": 1, "in one": 1}},
	} {
		text, staged := rescued(t, store(t, t.TempDir(), ownID, append([]string{head(ownID, "")}, c.turns...)...))
		if holds(t, text, c.want); kinds(staged) != c.notes || len(text) > 1<<20 || staged.Size > int64(len(text)) {
			t.Errorf("%s: %d bytes, with the notes %v", name, len(text), staged.Notes)
		}
	}
}
