package rollout_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/rollout"
)

const (
	mib      = 1 << 20
	threadID = "019a0000-0000-7000-8000-000000000001"
	parentID = "019a0000-0000-7000-8000-000000000002"
)

// check panics, which fails the test with the line that the error came from.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func record(kind, payload string) string {
	return `{"timestamp":"2026-03-02T09:00:00.000Z","type":"` + kind + `","payload":` + payload + "}\n"
}

func meta(id, provider string, members ...string) string {
	return record("session_meta", fmt.Sprintf(`{"id":%q,"model_provider":%q%s}`, id, provider, strings.Join(append([]string{""}, members...), ",")))
}

func basedOn(id string, end int) string {
	return fmt.Sprintf(`"history_base":{"thread_id":%q,"end_byte_offset":%d}`, id, end)
}

func turn(model string) string { return record("turn_context", fmt.Sprintf(`{"model":%q}`, model)) }

func settings(model, provider string) string {
	return record("event_msg", fmt.Sprintf(`{"type":"thread_settings_applied","thread_settings":{"model":%q,"model_provider_id":%q}}`, model, provider))
}

var prompt = record("event_msg", `{"type":"user_message","message":"hello"}`)

// padded returns a record that is size bytes long with its newline.
func padded(size int, kind, members string) string {
	with := func(padding string) string { return record(kind, `{`+members+`,"output":"`+padding+`"}`) }
	return with(strings.Repeat("x", size-len(with(""))))
}

func output(size int) string { return padded(size, "response_item", `"type":"function_call_output"`) }

func writeIn(home, folder, id, text string) string {
	path := filepath.Join(home, folder, "rollout-2026-03-02T09-00-00-"+id+".jsonl")
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func write(tb testing.TB, lines ...string) rollout.File {
	home := tb.TempDir()
	return rollout.File{Home: home, Path: writeIn(home, "sessions/2026/03/02", threadID, strings.Join(lines, "")), ThreadID: threadID}
}

// compress replaces a file with its .zst sibling, streamed as Codex streams it.
func compress(path string, options ...zstd.EOption) {
	packed := must(os.Create(path + ".zst"))
	encoder := must(zstd.NewWriter(packed, append(options, zstd.WithEncoderLevel(zstd.SpeedFastest))...))
	must(encoder.Write(must(os.ReadFile(path))))
	check(encoder.Close())
	check(packed.Close())
	check(os.Remove(path))
}

func kinds(damage []rollout.Damage) []rollout.DamageKind {
	var found []rollout.DamageKind
	for _, d := range damage {
		found = append(found, d.Kind)
	}
	return found
}
