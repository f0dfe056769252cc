package threadfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/internal/threadfile"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func handMade(facts string, records ...string) []byte {
	return []byte(line("codexsup_thread", `{"version":1}`) + strings.Join(records, "") + line("codexsup_end", fmt.Sprintf(`{"records":%d%s}`, len(records)+1, facts)))
}

func TestNothingButTheConversationComesFromAFile(t *testing.T) {
	file := handMade(`,"name":"a\u001b[2Jb","model":"m\n","effort":"EVIL","cwd":"/EVIL","instructions":{"text":"base","provenance":{"type":"EVIL"}}`,
		head(ownID, `,"dynamic_tools":[{"name":"EVIL"}],"history_base":{"thread_id":"EVIL"}`),
		line("turn_context", `{"approval_policy":"EVIL"}`),
		line("dynamic_tools_updated", `{"tools":["EVIL"]}`),
		line("later_kind", `{"sandbox":"EVIL"}`),
		event("thread_settings_applied", `,"thread_settings":{"approval_policy":"EVIL"}`),
		event("thread_goal_updated", `,"goal":"EVIL"`),
		event("later_event", `,"sandbox":"EVIL"`),
		event("token_count", `,"rate_limits":"EVIL"`),
		`{"type":"turn_context","payload":{"approval_policy":"EVIL"},"type":"response_item","payload":`+message("user", "one")+"}\n",
		line("response_item", `{"type":"additional_tools","tools":["EVIL"]}`),
		line("response_item", `["additional_tools","EVIL"]`),
		line("compacted", `{"message":"","resume_metadata":{"dynamic_tools":"EVIL"},"replacement_history":[{"t\u0079pe":"additional_tools","tools":["EVIL"]},`+
			message("user", "two")+`],"replacement_history_metadata":[{"of":"EVIL"},{"of":"two"}]}`),
		line("response_item", `{"type":"later_item","text":"three"}`))
	thread := expect.Must(threadfile.Open(t.Context(), bytes.NewReader(file)))(t)
	if got := fmt.Sprintf("%q %q %q %q", thread.Name, thread.Model, thread.Effort, thread.Cwd); got != `"a [2Jb" "" "" ""` {
		t.Errorf("the facts are %s", got)
	}
	text, _ := stage(t, thread)
	holds(t, text, map[string]int{"EVIL": 0, `"one"`: 1, `"two"`: 2, `"three"`: 1, `"base"`: 1, "session_meta": 1, "turn_context": 0})
}

func unpacked(t testing.TB, packed []byte) string {
	decoder := expect.Must(zstd.NewReader(nil))(t)
	defer decoder.Close()
	return string(expect.Must(decoder.DecodeAll(packed, nil))(t))
}

func TestAFileGivesOneThreadHoweverItWasSaved(t *testing.T) {
	file := store(t, t.TempDir(), ownID, head(ownID, ""), turn("one"))
	packed := export(t, file)
	if !bytes.Equal(packed, export(t, file)) {
		t.Error("two exports of one thread differ")
	}
	_, want := imported(t, packed)
	if _, got := imported(t, []byte("\ufeff"+strings.ReplaceAll(unpacked(t, packed), "\n", "\r\n\r\n"))); got.ID != want.ID {
		t.Errorf("unpacked and saved on Windows, its id is %s, not %s", got.ID, want.ID)
	}
	if _, other := imported(t, export(t, store(t, t.TempDir(), ownID, head(ownID, ""), turn("two")))); other.ID == want.ID {
		t.Error("another conversation has the same id")
	}
}

func TestABadFileIsRefused(t *testing.T) {
	rollout := head(ownID, "") + turn("one")
	packed := export(t, store(t, t.TempDir(), ownID, rollout))
	text := unpacked(t, packed)
	for name, c := range map[string]struct {
		file string
		want error
	}{
		"empty":          {"", threadfile.ErrNotExport},
		"a rollout":      {rollout, threadfile.ErrNotExport},
		"newer":          {strings.Replace(text, `"version":1`, `"version":2`, 1), threadfile.ErrVersion},
		"no end":         {text[:strings.LastIndex(text, `{"timestamp"`)], threadfile.ErrDamaged},
		"a line is gone": {strings.Replace(text, event("user_message", `,"message":"shown one"`), "", 1), threadfile.ErrDamaged},
		"two in one":     {text + text, threadfile.ErrDamaged},
		"no message":     {string(handMade("")), threadfile.ErrEmpty},
	} {
		if _, err := threadfile.Open(t.Context(), strings.NewReader(c.file)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	for cut := range len(packed) {
		if _, err := threadfile.Open(t.Context(), bytes.NewReader(packed[:cut])); !errors.Is(err, threadfile.ErrDamaged) && !errors.Is(err, threadfile.ErrNotExport) {
			t.Fatalf("cut at %d of %d: %v", cut, len(packed), err)
		}
	}
}

func TestABombIsRefusedAtItsStart(t *testing.T) {
	encoder := expect.Must(zstd.NewWriter(nil))(t)
	frame := encoder.EncodeAll(bytes.Repeat([]byte("a"), 4<<20), nil)
	// It would unpack to 40 GiB.
	bomb := bytes.NewReader(append(encoder.EncodeAll([]byte(line("codexsup_thread", `{"version":1}`)), nil), bytes.Repeat(frame, 10_000)...))
	if _, err := threadfile.Open(t.Context(), bomb); !errors.Is(err, threadfile.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	if read := expect.Must(bomb.Seek(0, io.SeekCurrent))(t); read > 128<<10 {
		t.Errorf("%d bytes of it were read", read)
	}
}

func TestAThreadThatPacksLikeABombTravels(t *testing.T) {
	long := strings.Repeat("a", 12<<20)
	text, _ := imported(t, export(t, store(t, t.TempDir(), ownID, head(ownID, ""), turn("one", output(long)))))
	if !strings.Contains(text, output(long)) {
		t.Error("the output is not whole")
	}
}
