package fuzz_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

const (
	rolloutHead = `{"type":"session_meta","payload":{"id":"t","model_provider":"p"}}` + "\n"
	rolloutTurn = `{"type":"turn_context","payload":{"model":"m"}}` + "\n"
)

// rolloutWriter returns a function that makes data the only file of a home.
func rolloutWriter(f *testing.F) func(t *testing.T, suffix string, data []byte) rollout.File {
	home := f.TempDir()
	path := filepath.Join(home, "rollout.jsonl")
	return func(t *testing.T, suffix string, data []byte) rollout.File {
		_ = os.Remove(path)
		if err := os.WriteFile(path+suffix, data, 0o600); err != nil {
			t.Fatal(err)
		}
		return rollout.File{Home: home, Path: path, ThreadID: "t"}
	}
}

// The reader checks JSON syntax itself, and must judge it as encoding/json does.
func FuzzRolloutLine(f *testing.F) {
	for _, payload := range []string{
		`{"a":[1,-0.5e+3,true,false,null,{}],"b":"\u00e9\n\"\\ and more than eight bytes é"}`, ` [ ] `,
		`01`, `1.`, `-`, `1e`, `tru`, `[1,]`, `{"a":1,}`, `{"a" 1}`, `{1:1}`, `"\x"`, `"\u12g4"`, "\"a tab\tin a long string\"", `"open`, `1}`, ``,
	} {
		f.Add([]byte(payload))
	}
	write := rolloutWriter(f)
	f.Fuzz(func(t *testing.T, payload []byte) {
		line := slices.Concat([]byte(`{"payload":`), bytes.ReplaceAll(payload, []byte("\n"), nil), []byte(`,"type":"other"}`+"\n"))
		got, err := rollout.Observe(t.Context(), write(t, "", slices.Concat([]byte(rolloutHead+rolloutTurn), line)))
		if valid := json.Valid(line); valid && (err != nil || got.Model != "m") || !valid && !errors.Is(err, rollout.ErrMalformed) {
			t.Fatalf("%q: valid is %t, but Observe = %v, %v", line, valid, got, err)
		}
	})
}

// Any file gives a whole, bounded answer or an error, the same when compressed,
// and a file that Inspect finds sound is the thread's own.
func FuzzRolloutFile(f *testing.F) {
	f.Add([]byte(rolloutHead + rolloutTurn))
	write := rolloutWriter(f)
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		file := write(t, "", text)
		plain, err := rollout.Observe(t.Context(), file)
		checkRolloutSelection(t, plain, err)
		if damage, errInspect := rollout.Inspect(t.Context(), file); errInspect != nil || damage == nil && errors.Is(err, rollout.ErrWrongThread) {
			t.Fatalf("Inspect = %v, %v, where Observe gave %v", damage, errInspect, err)
		}
		if meta, errMeta := rollout.ReadMeta(t.Context(), file); errMeta == nil && (meta.ID != "t" || errors.Is(err, rollout.ErrWrongThread)) {
			t.Fatalf("ReadMeta = %v, where Observe gave %v", meta, err)
		}
		if packed, err := rollout.Observe(t.Context(), write(t, ".zst", encoder.EncodeAll(text, nil))); packed != plain {
			t.Fatalf("compressed: %v, %v; plain: %v", packed, err, plain)
		}
	})
}

// A prompt is found, whatever its text and whatever comes before or after it.
func FuzzRolloutPrompts(f *testing.F) {
	const (
		started = `{"type":"event_msg","payload":{"type":"task_started","turn_id":"u"}}` + "\n"
		prompt  = `{"type":"response_item","payload":{"role":"user","content":[{"text":%s}]}}` + "\n"
	)
	f.Add([]byte(started+fmt.Sprintf(prompt, `"earlier"`)), "é\n\"")
	f.Add([]byte(`{"type":"event_msg","payload":{"type":"task_started","turn_id":7}}`+"\n"), "")
	f.Add([]byte(`{"type":"response_item","payl`), started)
	write := rolloutWriter(f)
	f.Fuzz(func(t *testing.T, other []byte, text string) {
		text = strings.ToValidUTF8(text[:min(len(text), 64<<10)], "?")
		quoted, err := json.Marshal(text)
		if err != nil {
			t.Fatal(err)
		}
		file := fmt.Appendf(slices.Concat([]byte(rolloutHead), other), "\n"+started+prompt+"%s", quoted, other)
		got, err := rollout.TurnsWithPrompt(t.Context(), write(t, "", file), text, "\xff")
		if len(other) < 1<<20 && (err != nil || !slices.Contains(got, "u")) {
			t.Fatalf("TurnsWithPrompt = %q, %v; want the turn of %q", got, err, text)
		}
		if got, _ := rollout.TurnsWithPrompt(t.Context(), write(t, "", file), text, "u"); slices.Contains(got, "u") {
			t.Fatalf("it looked at the turn to stop at: %q", got)
		}
	})
}

func FuzzRolloutCompressed(f *testing.F) {
	packed := zstd.EncodeTo(nil, []byte(rolloutHead+rolloutTurn))
	f.Add(packed)
	f.Add(packed[:len(packed)/2])
	write := rolloutWriter(f)
	f.Fuzz(func(t *testing.T, packed []byte) {
		got, err := rollout.Observe(t.Context(), write(t, ".zst", packed))
		checkRolloutSelection(t, got, err)
	})
}

func checkRolloutSelection(t *testing.T, got rollout.Selection, err error) {
	t.Helper()
	for _, name := range []string{got.Model, got.Provider} {
		if (name == "") != (err != nil) || len(name) > 256 {
			t.Fatalf("Observe = %v, %v", got, err)
		}
	}
}

// Normalizing a declaration twice changes nothing more.
func FuzzRolloutTools(f *testing.F) {
	f.Add([]byte(`{"type":"function","name":"a","inputSchema":{"z":1,"a":[2.50]},"deferLoading":false,"outputSchema":null}`))
	f.Add([]byte(`{"type":"namespace","name":"n","tools":[{"name":"b","deferLoading":true}]}`))
	f.Fuzz(func(t *testing.T, declaration []byte) {
		once, err := rollout.NormalizeTools([]jsonx.Raw{declaration})
		if err != nil {
			return
		}
		twice, err := rollout.NormalizeTools([]jsonx.Raw{once[0].Declaration})
		if err != nil || !reflect.DeepEqual(once, twice) {
			t.Fatalf("%s became %s, %v", once, twice, err)
		}
	})
}
