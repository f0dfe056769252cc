package rollout_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/codexsup/go-sdk/rollout"
)

// parseForward is the plain reading of the rules: decode each line, and let the last word stand.
func parseForward(text []byte) (found rollout.Selection) {
	for line := range bytes.Lines(text) {
		var r struct {
			Type    string `json:"type"`
			Payload struct {
				Type     string `json:"type"`
				ID       string `json:"id"`
				Model    string `json:"model"`
				Provider string `json:"model_provider"`
				Settings struct {
					Model    string `json:"model"`
					Provider string `json:"model_provider_id"`
				} `json:"thread_settings"`
			} `json:"payload"`
		}
		switch err := json.Unmarshal(line, &r); {
		case err != nil:
		case r.Type == "session_meta" && r.Payload.ID == threadID:
			found.Provider = r.Payload.Provider
		case r.Type == "turn_context":
			found.Model = r.Payload.Model
		case r.Type == "event_msg" && r.Payload.Type == "thread_settings_applied":
			found = rollout.Selection(r.Payload.Settings)
		}
	}
	return found
}

func drawLine(t *rapid.T) string {
	name := rapid.StringMatching(`[a-zé"\\/.]{1,8}`)
	switch rapid.IntRange(0, 8).Draw(t, "kind") {
	case 0:
		return turn(name.Draw(t, "model"))
	case 1:
		return settings(name.Draw(t, "model"), name.Draw(t, "provider"))
	case 2:
		return meta(rapid.SampledFrom([]string{threadID, parentID}).Draw(t, "id"), name.Draw(t, "provider"))
	case 3:
		return record("response_item", `{"text":`+string(must(json.Marshal(turn("quoted"))))+`,"nested":`+strings.TrimSpace(settings("nested", "nested"))+`}`)
	case 4:
		return `{ "payload": {"model": "reordered"}, "type": "turn\u005fcontext" }` + "\r\n"
	case 5:
		return "\n"
	case 6:
		// Sizes that put a line's end on either side of a read's edge.
		return output(rapid.SampledFrom([]int{32 << 10, 64 << 10, 128 << 10}).Draw(t, "size") + rapid.IntRange(-2, 2).Draw(t, "offset"))
	default:
		return output(rapid.IntRange(150, 70_000).Draw(t, "size"))
	}
}

func TestObserveAgreesWithAForwardParse(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		check(seed.Set("1"))
	}
	file := write(t)
	rapid.Check(t, func(rt *rapid.T) {
		body := strings.Join(rapid.SliceOfN(rapid.Custom(drawLine), 0, 25).Draw(rt, "lines"), "")
		torn := rapid.IntRange(0, min(len(body), 40)).Draw(rt, "torn")
		text := []byte(head + body[:len(body)-torn])
		check(os.WriteFile(file.Path, text, 0o600))
		if rapid.Bool().Draw(rt, "compressed") {
			compress(file.Path)
		}
		want, wantErr := parseForward(text), error(nil)
		if want.Model == "" {
			want, wantErr = rollout.Selection{}, rollout.ErrNoSelection
		}
		if got, err := rollout.Observe(t.Context(), file); got != want || !errors.Is(err, wantErr) {
			rt.Fatalf("Observe = %v, %v; want %v, %v", got, err, want, wantErr)
		}
	})
}
