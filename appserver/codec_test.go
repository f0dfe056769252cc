package appserver_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

func TestATurnFromANewerCodexPassesThrough(t *testing.T) {
	const native = `{"id":"u","novel":{"a":[1,"]"]},"items":[
		{"type":"hologram","id":"h","text":{"depth":3},"content":7},
		{"type":"reasoning","id":"r","summary":["a","b"],"content":["raw"]},
		{"type":"fileChange","id":"f","changes":[{"path":"p","kind":{"type":"add"},"diff":"+\u00e9"}],"status":"completed"},
		{"type":"commandExecution","id":"c","command":"ls","aggregatedOutput":null,"exitCode":0}],
		"status":"failed","error":{"message":"m","codexErrorInfo":{"novel":1},"additionalDetails":null},"startedAt":5,"completedAt":null}`
	var turn appserver.Turn
	check(jsonx.Unmarshal([]byte(native), &turn))
	var before, after any
	check(json.Unmarshal([]byte(native), &before))
	check(json.Unmarshal(must(jsonx.Marshal(turn)), &after))
	if !reflect.DeepEqual(before, after) {
		t.Errorf("re-encoded as %v", after)
	}
	for i, want := range []appserver.ItemDetail{
		{},
		{Text: "a\nb", Content: []appserver.Part{{Type: "text", Text: "raw"}}},
		{Status: "completed", Changes: []appserver.FileChange{{Path: "p", Kind: "add", Diff: "+é"}}},
		{Command: "ls", ExitCode: new(0)},
	} {
		if got := must(turn.Items[i].Detail()); !reflect.DeepEqual(got, want) {
			t.Errorf("item %d: %+v", i, got)
		}
	}
}

// The reader takes a long line in parts of 64 KiB; every byte of these rows gets to end one.
func TestPreviewsAreDroppedWhereverALineIsSplit(t *testing.T) {
	const rows = `"},{"preview":"\\\"\\","id":"b"},{"preview":"","id":"c","name":"\"preview\":\"kept"},{"preview":"`
	tail := strings.Repeat(`\"`, 100_000) + `","id":"d"}]}`
	for _, member := range []string{"name", "preview"} {
		pages := make(chan string, 1)
		o := scripted(func(p peer) { p.reply(<-pages) })
		o.MaxFrame = 70_000
		conn := codextest.Dial(t, o)
		for padding := 64<<10 - len(rows) - 60; padding < 64<<10; padding++ {
			pages <- `{"data":[{"id":"a","` + member + `":"` + strings.Repeat("x", padding) + rows + tail
			got := must(conn.ListThreads(t.Context(), appserver.ListParams{})).Threads
			if len(got) != 4 || !got[1].HasPreview || got[2].HasPreview || got[2].Name != `"preview":"kept` || !got[3].HasPreview || got[3].ID != "d" {
				t.Fatalf("%s of %d bytes: %+v", member, padding, got[1:])
			}
		}
	}
}
