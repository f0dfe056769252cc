package fuzz_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/mirror"
)

// FuzzMirror builds a mirror from an arbitrary turn, and from turns that hold
// the text where it is visible and a secret wherever it is not.
func FuzzMirror(f *testing.F) {
	f.Add(`{"id":"u","status":"completed","items":[{"type":"userMessage","id":"i","content":[{"type":"text","text":"hi"}]},{"type":"agentMessage","id":"j","text":"ho"}]}`, "é語", uint16(20000), uint8(9))
	f.Add(`{"id":"u","status":"failed","error":{"message":"no"},"items":[{"type":"userMessage","content":7},{"type":"agentMessage","text":["x"]}]}`, "a", uint16(1), uint8(255))
	f.Add(`{"items":[{"type":"userMessage","content":[{"type":"skill","name":"s","path":"/p"},{"type":"new"}]}]}`, "\xff\x00 ", uint16(3), uint8(1))
	f.Fuzz(func(t *testing.T, arbitrary, text string, repeat uint16, turns uint8) {
		const secret = "\uE000hidden"
		text = strings.Repeat(text, min(int(repeat), 200_000/(len(text)+1)))
		quoted, err := jsonx.Marshal(text)
		if err != nil {
			t.Fatal(err)
		}
		var own, other appserver.Turn
		if err := jsonx.Unmarshal(fmt.Appendf(nil, `{"id":"u","status":"completed","items":[
			{"type":"userMessage","id":"1","content":[{"type":"text","text":%[1]s},{"type":"image","url":"%[2]s"},{"type":"localImage","path":"%[2]s"},{"type":"new","text":"%[2]s"}]},
			{"type":"reasoning","id":"2","summary":["%[2]s"],"text":"%[2]s"},
			{"type":"commandExecution","id":"3","command":"%[2]s","aggregatedOutput":"%[2]s"},
			{"type":"agentMessage","id":"4","text":%[1]s}]}`, quoted, secret), &own); err != nil {
			t.Fatal(err)
		}

		var builder mirror.Builder
		builder.Add(own)
		for _, m := range builder.Messages() {
			if strings.Contains(m.Text, secret) && !strings.Contains(text, secret) {
				t.Fatalf("hidden text is in %q", m.Text)
			}
		}
		if jsonx.Unmarshal([]byte(arbitrary), &other) == nil {
			builder.Add(other)
		}
		for i := 0; i < int(turns) && builder.Add(own); i++ {
		}
		total, messages := 0, builder.Messages()
		for _, m := range messages {
			if total += len(m.Text); len(m.Text) > 64<<10 || !utf8.ValidString(m.Text) || strings.TrimSpace(m.Text) == "" {
				t.Fatalf("a message of %d bytes is too long, blank or not text", len(m.Text))
			}
		}
		if total > 512<<10 || len(messages) > 200 || len(messages) == 0 || messages[len(messages)-1].Turn != "u" {
			t.Fatalf("the mirror has %d messages and %d bytes, or does not end with the newest turn", len(messages), total)
		}
	})
}
