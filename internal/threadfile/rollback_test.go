package threadfile_test

import (
	"strconv"
	"strings"
	"testing"
)

func rollback(turns int) string {
	return event("thread_rolled_back", `,"num_turns":`+strconv.Itoa(turns))
}

func TestARollbackTakesItsTextOutOfAnExportAndARescue(t *testing.T) {
	said := func(text string) string {
		return line("response_item", message("user", "in "+text)) + event("user_message", `,"message":"shown `+text+`"`)
	}
	ended := func(turn, text string) string {
		return event("exec_command_end", `,"turn_id":"`+turn+`","stdout":"`+text+`"`)
	}
	note := func(text string) string { return line("response_item", message("user", "<skill>"+text+"</skill>")) }
	for name, records := range map[string][]string{
		"one within another":           {turn("one"), turn("GONE a"), turn("GONE b"), rollback(1), turn("GONE c"), rollback(2), turn("two")},
		"two in a row":                 {turn("one"), turn("GONE a"), turn("GONE b"), rollback(1), rollback(1), turn("two")},
		"a compaction comes first":     {event("task_started", ""), compacted(message("user", "GONE")), rollback(1), turn("one"), turn("two")},
		"more turns than there are":    {turn("GONE"), rollback(1 << 40), turn("one"), rollback(0), rollback(-1), turn("two")},
		"no records for turns":         {said("one"), said("GONE"), compacted(message("user", "GONE")), rollback(1), said("two")},
		"a command that ends later":    {turn("one"), turn("GONE"), rollback(1), turn("two", ended("GONE", "GONE"))},
		"notes before and after":       {turn("one", note("GONE")), turn("GONE", note("GONE"+strings.Repeat("x", 1<<20))), rollback(1), turn("two")},
		"a prompt that is like a note": {turn("one"), event("task_started", ""), line("response_item", message("user", "<skill> GONE?")), rollback(1), turn("two")},
	} {
		t.Run(name, func(t *testing.T) {
			file := store(t, t.TempDir(), ownID, append([]string{head(ownID, "")}, records...)...)
			text, staged := rescued(t, file)
			for _, text := range []string{text, unpacked(t, export(t, file))} {
				holds(t, text, map[string]int{"GONE": 0, "rolled_back": 0, "in one": 1, "shown one": 1, "in two": 1, "shown two": 1})
			}
			if len(staged.Notes) > 0 || staged.Turns != 2 {
				t.Errorf("it has %d turns, and the notes %v", staged.Turns, staged.Notes)
			}
		})
	}
}

func TestARollbackLeavesWhatBelongsToOtherTurns(t *testing.T) {
	file := store(t, t.TempDir(), ownID, head(ownID, ""), turn("0"), turn("1", event("exec_command_end", `,"turn_id":"0"`)), rollback(1),
		turn("1", event("patch_apply_end", `,"turn_id":"1"`)))
	holds(t, unpacked(t, export(t, file)), map[string]int{"shown 1": 1, "task_started": 2, "exec_command_end": 1, "patch_apply_end": 1})
}

func TestTheStartOfASteeredTurnStaysWithTheModelAndIsNamed(t *testing.T) {
	text, staged := rescued(t, store(t, t.TempDir(), ownID, head(ownID, ""), turn("one", line("response_item", message("user", "GONE"))), rollback(1), turn("two")))
	if holds(t, text, map[string]int{"GONE": 0, "in one": 1, "shown one": 0}); kinds(staged) != "[steered_turn]" || staged.Turns != 1 {
		t.Errorf("it has %d turns, and the notes %v", staged.Turns, staged.Notes)
	}
}
