package fuzz_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/internal/threadfile"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/rollout"
)

const conversation = `{"timestamp":"t","type":"session_meta","payload":{"id":"x","dynamic_tools":[{"name":"n"}]}}
{"timestamp":"t","ordinal":1,"type":"turn_context","payload":{"model":"m","approval_policy":"never"}}
{"timestamp":"t","type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage","content":[{"type":"text","text":"é"}]}}}
{"timestamp":"t","type":"event_msg","payload":{"type":"item_completed","item":{"type":"FileChange","id":"c","changes":{}}}}
{"timestamp":"t","type":"event_msg","payload":{"type":"item_completed","item":{"type":"McpToolCall","result":{}}}}
{"timestamp":"t","type":"event_msg","payload":{"type":"token_count","info":null,"rate_limits":{}}}
{"timestamp":"t","type":"response_item","payload":{"type":"reasoning","id":"r"},"metadata":{"a":1}}
{"timestamp":"t","type":"compacted","payload":{"replacement_history":[{"type":"message","id":"m"},{"type":"additional_tools"}]}}
`

// FuzzExportedThread gives Import's reader any file at all.
func FuzzExportedThread(f *testing.F) {
	file := []byte(`{"type":"codexsup_thread","payload":{"version":1}}` + "\n" + conversation + `{"type":"codexsup_end","payload":{"records":9,"name":"n"}}` + "\n")
	f.Add(file)
	f.Add(expect.Must(zstd.NewWriter(nil))(f).EncodeAll(file, nil))
	refusals := []error{threadfile.ErrNotExport, threadfile.ErrVersion, threadfile.ErrDamaged, threadfile.ErrTooLarge, threadfile.ErrEmpty}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		thread, err := threadfile.Open(t.Context(), bytes.NewReader(data))
		if err == nil {
			checkStaged(t, thread, dir)
		} else if bytes.Equal(data, file) || !slices.ContainsFunc(refusals, func(known error) bool { return errors.Is(err, known) }) {
			t.Fatal(err)
		}
	})
}

// FuzzRescue gives Rescue any rollout at all.
func FuzzRescue(f *testing.F) {
	f.Add([]byte(conversation))
	f.Add([]byte(conversation + `{"timestamp":"t","type":"event_msg","payload":{"type":"task_started","turn_id":"1"}}
{"timestamp":"t","type":"response_item","payload":{"type":"message","role":"user","content":[{"text":"<skill>"}]}}
{"timestamp":"t","type":"event_msg","payload":{"type":"thread_rolled_back","num_turns":1}}
`))
	f.Add([]byte(conversation[:200] + "\x00\xff" + conversation))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		file := rollout.File{Home: dir, Path: filepath.Join(dir, "rollout.jsonl"), ThreadID: "x"}
		expect.OK(t, os.WriteFile(file.Path, data, 0o600))
		if thread, err := threadfile.Rescue(t.Context(), file); err == nil {
			checkStaged(t, thread, dir)
		} else if !errors.Is(err, threadfile.ErrEmpty) {
			t.Fatal(err)
		}
	})
}

// checkStaged requires valid records, none of which is a setting.
func checkStaged(t *testing.T, thread *threadfile.Thread, dir string) {
	defer thread.Close()
	file := expect.Must(os.Create(filepath.Join(dir, "staged")))(t)
	defer file.Close()
	expect.Must(thread.Stage(t.Context(), file, "/work", ""))(t)
	_, body, _ := bytes.Cut(expect.Must(os.ReadFile(file.Name()))(t), []byte("\n"))
	for line := range bytes.Lines(body) {
		var record, payload map[string]json.RawMessage
		if err := json.Unmarshal(line, &record); err != nil || !utf8.Valid(line) {
			t.Fatalf("%q is no record: %v", line, err)
		}
		_ = json.Unmarshal(record["payload"], &payload) // One that is no object names no type.
		settings := []string{`"session_meta"`, `"turn_context"`, `"dynamic_tools_updated"`, `"thread_settings_applied"`, `"thread_goal_updated"`, `"additional_tools"`}
		if slices.Contains(settings, string(record["type"])) || string(record["type"]) == `"event_msg"` && slices.Contains(settings[3:5], string(payload["type"])) ||
			string(record["type"]) == `"response_item"` && string(payload["type"]) == settings[5] {
			t.Fatalf("%q is a setting", line)
		}
	}
}
