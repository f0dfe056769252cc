package rollout_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/rollout"
)

func BenchmarkObserve(b *testing.B) {
	tail := "\n" + settings("m", "p") + strings.Repeat(output(1000), 40)
	for _, size := range []struct {
		name  string
		bytes int64
	}{{"1MB", 1e6}, {"10GB", 1e10}} {
		b.Run(size.name, func(b *testing.B) {
			file := write(b, head)
			sparse := must(os.OpenFile(file.Path, os.O_WRONLY, 0))
			must(sparse.WriteAt([]byte(tail), size.bytes))
			check(sparse.Close())
			b.ReportAllocs()
			for b.Loop() {
				must(rollout.Observe(b.Context(), file))
			}
		})
	}
}

// BenchmarkFullScan puts the settings behind 8 MiB of what Codex records for a
// turn that answers with source code.
func BenchmarkFullScan(b *testing.B) {
	home := codextest.NewHome(b)
	conn := home.Dial(b)
	source := string(must(os.ReadFile("observe.go")))
	home.Model.Enqueue(codextest.Reason("Reading the file.").Then(codextest.Say(source)))
	id := must(codextest.NewThread(b.Context(), conn, "Show me observe.go"))
	path := must(conn.ReadThread(b.Context(), id)).Path
	check(conn.Close())
	var activity string
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		var r struct{ Type string }
		check(json.Unmarshal([]byte(line), &r))
		if (r.Type == "event_msg" || r.Type == "response_item") && !strings.Contains(line, "thread_settings_applied") {
			activity += line
		}
	}
	text := head + settings("m", "p") + strings.Repeat(activity, (8*mib-1000)/len(activity))
	file := write(b, text)

	for _, reader := range []struct {
		name string
		read func() rollout.Selection
	}{
		{"rollout", func() rollout.Selection { return must(rollout.Observe(b.Context(), file)) }},
		{"encoding-json", func() rollout.Selection { return parseForward(must(os.ReadFile(file.Path))) }},
	} {
		b.Run(reader.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if got := reader.read(); got != (rollout.Selection{Model: "m", Provider: "p"}) {
					b.Fatalf("got %v", got)
				}
			}
		})
	}
}
