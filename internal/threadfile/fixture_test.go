package threadfile_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/threadfile"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/rollout"
)

const (
	ownID  = "01900000-0000-7000-8000-000000000001"
	baseID = "01900000-0000-7000-8000-000000000002"
)

func line(kind, payload string) string {
	return `{"timestamp":"2027-01-01T00:00:00.000Z","type":"` + kind + `","payload":` + payload + "}\n"
}

func event(name, members string) string {
	return line("event_msg", `{"type":"`+name+`"`+members+`}`)
}

func head(id, members string) string {
	return line("session_meta", `{"id":"`+id+`","cwd":"/old","model_provider":"p"`+members+`}`)
}

func message(role, text string) string {
	return `{"type":"message","role":"` + role + `","content":[{"type":"input_text","text":"` + text + `"}]}`
}

// turn is a legacy turn, with more records before its end.
func turn(prompt string, more ...string) string {
	id := `,"turn_id":"` + prompt + `"`
	return event("task_started", id) + line("turn_context", `{"model":"m","effort":"high"}`) + line("response_item", message("user", "in "+prompt)) +
		event("user_message", `,"message":"shown `+prompt+`"`) + strings.Join(more, "") + event("task_complete", id)
}

func compacted(items ...string) string {
	return line("compacted", `{"message":"","replacement_history":[`+strings.Join(items, ",")+`]}`)
}

func output(text string) string {
	return line("response_item", `{"type":"function_call_output","call_id":"c","output":"`+text+`"}`)
}

func create(t testing.TB, home, id string) (rollout.File, *os.File) {
	path := filepath.Join(home, "sessions", "rollout-2027-01-01T00-00-00-"+id+".jsonl")
	expect.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
	return rollout.File{Home: home, Path: path, ThreadID: id}, expect.Must(os.Create(path))(t)
}

func store(t testing.TB, home, id string, lines ...string) rollout.File {
	file, out := create(t, home, id)
	defer out.Close()
	for _, text := range lines {
		expect.Must(io.WriteString(out, text))(t)
	}
	return file
}

func export(t testing.TB, file rollout.File) []byte {
	var packed bytes.Buffer
	expect.Must(threadfile.Export(t.Context(), &packed, file, "A name", nil))(t)
	return packed.Bytes()
}

// stage closes the thread, and returns its rollout.
func stage(t testing.TB, thread *threadfile.Thread) (string, threadfile.Staged) {
	defer thread.Close()
	file := expect.Must(os.Create(filepath.Join(t.TempDir(), "staged")))(t)
	defer file.Close()
	staged := expect.Must(thread.Stage(t.Context(), file, "/new", ""))(t)
	return string(expect.Must(io.ReadAll(file))(t)), staged
}

func imported(t testing.TB, packed []byte) (string, threadfile.Staged) {
	return stage(t, expect.Must(threadfile.Open(t.Context(), bytes.NewReader(packed)))(t))
}

func rescued(t testing.TB, file rollout.File) (string, threadfile.Staged) {
	return stage(t, expect.Must(threadfile.Rescue(t.Context(), file))(t))
}

func kinds(staged threadfile.Staged) string {
	var all []string
	for _, note := range staged.Notes {
		all = append(all, note.Kind)
	}
	return fmt.Sprint(all)
}

// holds checks how often each text occurs.
func holds(t testing.TB, rollout string, want map[string]int) {
	t.Helper()
	for text, count := range want {
		if got := strings.Count(rollout, text); got != count {
			t.Errorf("%.60q occurs %d times, want %d", text, got, count)
		}
	}
}
