package redact

import (
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

func TestText(t *testing.T) {
	// The secrets are put together here so that no scanner takes them for real ones.
	tail := strings.Repeat("A1", 8)
	for text, want := range map[string]string{
		"use sk-" + tail + ", glpat-" + tail + " or xoxb-" + tail:                              "use [redacted], [redacted] or [redacted]",
		`line\nghp_` + tail + " github_pat_" + tail:                                            `line\n[redacted] [redacted]`,
		"AKIA" + tail + " eyJ" + tail + "." + tail + ".sig":                                    "[redacted] [redacted]",
		"-H 'Authorization: Bearer a.b-c=='":                                                   "-H 'Authorization: Bearer [redacted]'",
		"authorization: basic dXNlcg==":                                                        "authorization: basic [redacted]",
		"postgres://me:hunter2@db/x?api_key=k&page=2":                                          "postgres://me:[redacted]@db/x?api_key=[redacted]&page=2",
		"DB_PASSWORD=hunter2 AWS_SECRET_ACCESS_KEY=k make":                                     "DB_PASSWORD=[redacted] AWS_SECRET_ACCESS_KEY=[redacted] make",
		`{"apiKey": "two words", "n": 1} token = 'x'`:                                          `{"apiKey": "[redacted]", "n": 1} token = '[redacted]'`,
		"a -----BEGIN RSA PRIVATE" + " KEY-----\nk\n-----END RSA PRIVATE KEY----- b":           "a [redacted] b",
		"cat /x/sessions/rollout-2026-01-02T03-04-05-0a1b.jsonl.zst /home/me/.codex/auth.json": "cat [rollout] [Codex home]/auth.json",
		"the bearer of task-management-overview has max_tokens=5 if token==nil":                "",
	} {
		if want == "" {
			want = text
		}
		if got := Text(text, "/home/me/.codex", ""); got != want || Text(got) != got {
			t.Errorf("%q gives %q and then %q, want %q", text, got, Text(got), want)
		}
	}
}

func TestFailure(t *testing.T) {
	for text, want := range map[string]string{
		"the key sk-" + strings.Repeat("A1", 8) + " of /home/me/.codex/auth.json": "the key [redacted] of [Codex home]/auth.json",
		"401 (url: https://models.example/v1?key=k)":                              "401 (url: [endpoint])",
		"unix:///home/me/.codex/s.sock is closed":                                 "[endpoint] is closed",
		"https://chatgpt.com/backend-api/codex/responses":                         "[endpoint]",
		"https://developers.openai.com.example/v1":                                "[endpoint]",
		"https://platform.openai.com/settings?org=o":                              "[endpoint]",
		"/home/me/.codexsup is beside /home/me/.codex.":                           "/home/me/.codexsup is beside [Codex home].",
		"https://me:a)b@models.example is down":                                   "[endpoint] is down",
	} {
		if got := Failure(text, "/home/me/.codex"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestFailureKeepsThePagesThatHelp(t *testing.T) {
	for _, text := range []string{
		"See the sandbox prerequisites: https://developers.openai.com/codex/concepts/sandboxing#prerequisites. Codex will",
		"Upgrade (https://chatgpt.com/explore/pro), or visit https://chatgpt.com/settings/usage, then try again",
	} {
		if got := Failure(text, "/home/me/.codex"); got != text {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestHomeWithASpaceOrQuoteIsHiddenWhole(t *testing.T) {
	for _, home := range []string{"/Volumes/Work Disk/acme/.codex", "/srv/acme's (old)/.codex"} {
		rollout := "cannot read " + home + "/sessions/rollout-2026-01-02T03-04-05-0a1b.jsonl in " + home
		for _, got := range []string{Text(rollout, home), Failure(rollout, home)} {
			if want := "cannot read [rollout] in [Codex home]"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		if got, want := Failure("unix://"+home+"/s.sock is closed", home), "[endpoint] is closed"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMembersOfADocument(t *testing.T) {
	got, err := jsonx.RewriteStrings(jsonx.Raw(`{"Api-Key":["a",{"n":"b"},"c"],"tokens":12345678901234567890,"Bearer x":"d","in":{"secret":"e"},"last":"f"}`),
		func(member, text string) string { return Member(member, text) })
	want := `{"Api-Key":["[redacted]",{"n":"b"},"[redacted]"],"tokens":12345678901234567890,"Bearer [redacted]":"d","in":{"secret":"[redacted]"},"last":"f"}`
	if err != nil || string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"wss://me:pw@host:1/path?key=k#more": "wss://host:1/path?[redacted]",
		"ws://127.0.0.1:9":                   "ws://127.0.0.1:9",
		"unix:///home/me/.codex/s.sock":      "unix://",
		"ws://me:p w@":                       "[redacted]",
	} {
		if got := URL(address); got != want {
			t.Errorf("%q gives %q, want %q", address, got, want)
		}
	}
}
