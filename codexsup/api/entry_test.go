package api_test

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestOnlyASystemShellIsTakenOffACommand(t *testing.T) {
	for command, want := range map[string]string{
		`/bin/bash -lc 'touch q'`:                         "touch q",
		`/usr/bin/zsh -c ls`:                              "ls",
		`/bin/bash -lc "echo \"it's\" "'$HOME > '"'x y'"`: `echo "it's" $HOME > 'x y'`,
		`/bin/sh -c "a\\b\n"`:                             `a\b\n`,
	} {
		expect.Same(t, command, api.Script(command), want)
	}
	for _, whole := range []string{"", "ls", `./bin/bash -lc ls`, `/tmp/bin/bash -lc ls`, `/bin/bash -lc 'ls' 'more'`, `/bin/bash -lc 'ls`, `/bin/bash -lc ''`} {
		expect.Same(t, whole, api.Script(whole), whole)
	}
}

func TestEachItemIsPutInWords(t *testing.T) {
	for raw, want := range map[string]api.Entry{
		`{"type":"commandExecution","command":"/bin/bash -lc 'make x'","exitCode":2,"aggregatedOutput":"no"}`: {Title: "/bin/bash -lc 'make x'", Text: "no", ExitCode: 2},
		`{"type":"mcpToolCall","server":"db","tool":"q","arguments":{"n":1},"result":{"content":[{"type":"text","text":"a\nb"},{"type":"image","data":"AA"}]}}`: {
			Title: "db.q", Input: `{"n":1}`, Text: "a\nb\n[image]",
		},
		`{"type":"mcpToolCall","server":"db","tool":"q","arguments":{},"result":null,"error":{"message":"down"}}`:        {Title: "db.q", Text: "down"},
		`{"type":"dynamicToolCall","tool":"t","contentItems":[{"type":"inputText","text":"ok"}]}`:                        {Title: "t", Text: "ok"},
		`{"type":"imageGeneration","savedPath":"/a.png","result":"AAAA","revisedPrompt":"a cat"}`:                        {Title: "Make an image: /a.png", Input: "a cat"},
		`{"type":"agentMessage","text":"Colour?","questions":[{"options":["red"],"title":"Colour?"},{"title":"Size?"}]}`: {Text: "Colour?\n- red\nSize?"},
		`{"type":"hookPrompt","fragments":[{"hookRunId":"1","text":"run the tests"}]}`:                                   {Title: "Message from a hook", Text: "run the tests"},
		`{"type":"fileChange","changes":[{"path":"a","kind":{"type":"add"},"diff":"1\n2\n"},` +
			`{"path":"b","kind":{"type":"update","move_path":"c"},"diff":"@@ -1 +1 @@\n-1\n+3\n\n\nMoved to: c"}]}`: {
			Title: "add a, move b to c", Diff: "--- /dev/null\n+++ a\n@@ -0,0 +1,2 @@\n+1\n+2\n--- b\n+++ c\n@@ -1 +1 @@\n-1\n+3\n",
		},
	} {
		var item appserver.Item
		if err := item.UnmarshalJSON([]byte(raw)); err != nil {
			t.Fatal(err)
		}
		want.Type = item.Type
		expect.Same(t, raw, api.Describe(item), want)
	}
}
