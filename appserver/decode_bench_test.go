package appserver_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

const (
	sampleID    = `"01a2d740-fea9-7bd2-b974-14648807df00"`
	sampleDelta = `{"method":"item/agentMessage/delta","params":{"threadId":` + sampleID + `,"turnId":` + sampleID + `,"itemId":"msg_0123456789abcdef","delta":"several "},"emittedAtMs":1798907690895}` + "\n"
	sampleRow   = `{"id":` + sampleID + `,"extra":null,"sessionId":` + sampleID + `,"forkedFromId":null,"parentThreadId":null,"preview":"%s","ephemeral":false,"section":null,"projectId":null,"historyMode":"paginated","modelProvider":"openai","model":"gpt-5","reasoningEffort":null,"createdAt":1798907450,"updatedAt":1798907450,"recencyAt":1798907450,"status":{"type":"notLoaded"},"path":"/home/user/.codex/sessions/2027/01/02/rollout-2027-01-02T16-30-50-01a2d73d-5290-7d0f-8883-838313d1e73c.jsonl","cwd":"/home/user/billing","cliVersion":"0.154.0","originator":"codex_cli_rs","source":"cli","threadSource":null,"agentNickname":null,"agentRole":null,"gitInfo":{"sha":"838313d1e73c","branch":"main","originUrl":null},"name":"Fix double charge on billing retries","turns":[]}`
	sampleItem  = `{"type":"commandExecution","id":"call_1","command":"go test ./...","cwd":"/home/user/billing","status":"completed","commandActions":[{"type":"unknown","command":"go test"}],"aggregatedOutput":"%s","exitCode":0,"durationMs":18}`
	sampleText  = `retry_test.go:41: charge \"c_19\" was made twice after the gateway timed out\n`
	deltaBurst  = 200
)

func repeated(element string, n int) string { return strings.Repeat(element+",", n-1) + element }

// replay answers each request with the same traffic, at the cost of one copy.
type replay struct {
	*io.PipeReader
	requests chan int
	count    int
}

func newReplay(events, result string) *replay {
	reader, writer := io.Pipe()
	r := &replay{PipeReader: reader, requests: make(chan int, 1)}
	before, after := []byte(events), []byte(result+"}\n")
	go func() {
		for id := range r.requests {
			if id == 1 {
				_, _ = io.WriteString(writer, `{"id":1,"result":{"userAgent":"codexsup/0.177.4"}}`+"\n")
				continue
			}
			_, _ = writer.Write(before)
			fmt.Fprintf(writer, `{"id":%d,"result":`, id)
			_, _ = writer.Write(after)
		}
	}()
	return r
}

func (r *replay) Write(line []byte) (int, error) {
	if bytes.HasPrefix(line, []byte(`{"id"`)) {
		r.count++
		r.requests <- r.count
	}
	return len(line), nil
}

// plainCall is the usual client: it reads a line, decodes the envelope, and then the payload.
func plainCall(r *replay, lines *bufio.Reader, result any) {
	_, _ = r.Write([]byte(`{"id"`))
	for {
		var m struct {
			ID             int
			Method         string
			Params, Result json.RawMessage
		}
		check(json.Unmarshal(must(lines.ReadBytes('\n')), &m))
		if m.Method == "" {
			check(json.Unmarshal(m.Result, result))
			return
		}
		check(json.Unmarshal(m.Params, new(struct{ ThreadID, TurnID, ItemID, Delta string })))
	}
}

// compare times this package and a client made with encoding/json, which fills a Plain.
func compare[Plain any](b *testing.B, events, result string, call func(*appserver.Conn, *appserver.Subscription)) {
	run := func(name string, prepare func(*testing.B, *replay) func()) {
		b.Run(name, func(b *testing.B) {
			r := newReplay(events, result)
			defer close(r.requests)
			step := prepare(b, r)
			b.SetBytes(int64(len(events) + len(result)))
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
	run("appserver", func(b *testing.B, r *replay) func() {
		conn := codextest.Dial(b, appserver.Options{Connect: func(context.Context) (io.ReadWriteCloser, error) { return r, nil }})
		events := conn.Subscribe(strings.Trim(sampleID, `"`))
		return func() { call(conn, events) }
	})
	run("encoding-json", func(_ *testing.B, r *replay) func() {
		lines := bufio.NewReaderSize(r, 64<<10)
		plainCall(r, lines, new(struct{}))
		return func() { plainCall(r, lines, new(Plain)) }
	})
}

func BenchmarkDecodeDeltas(b *testing.B) {
	compare[struct{}](b, strings.Repeat(sampleDelta, deltaBurst), "{}", func(conn *appserver.Conn, events *appserver.Subscription) {
		check(conn.Call(b.Context(), "talk", nil, nil))
		for range deltaBurst {
			must(events.Next(b.Context()))
		}
	})
}

func BenchmarkDecodeListPage(b *testing.B) {
	type page struct {
		Data []struct {
			ID, SessionID, Name, Cwd, Path, Source, ModelProvider, Model, CLIVersion, Originator, HistoryMode string

			CreatedAt, UpdatedAt, RecencyAt int64
			Status                          struct{ Type string }
			GitInfo                         struct{ Branch string }
		}
	}
	rows := repeated(fmt.Sprintf(sampleRow, strings.Repeat(sampleText, 2)), 100)
	compare[page](b, "", `{"data":[`+rows+`],"nextCursor":null}`, func(conn *appserver.Conn, _ *appserver.Subscription) {
		must(conn.ListThreads(b.Context(), appserver.ListParams{Limit: 100}))
	})
}

func BenchmarkDecodeTurnPage5MiB(b *testing.B) {
	type page struct {
		Data []struct {
			ID, Status string
			Items      []json.RawMessage
		}
	}
	items := repeated(fmt.Sprintf(sampleItem, strings.Repeat(sampleText, 45)), 71)
	turns := repeated(`{"id":`+sampleID+`,"items":[`+items+`],"status":"completed","error":null,"startedAt":1,"completedAt":2}`, 20)
	compare[page](b, "", `{"data":[`+turns+`],"nextCursor":null}`, func(conn *appserver.Conn, _ *appserver.Subscription) {
		must(conn.ListTurns(b.Context(), appserver.TurnsParams{ThreadID: "t"}))
	})
}
