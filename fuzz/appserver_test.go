package fuzz_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"testing"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// FuzzAppServerFrames sends any bytes to a client, as lines of their own, as
// the result of a call and as the text of a delta. The connection must outlive
// them, and must read the text as encoding/json does.
func FuzzAppServerFrames(f *testing.F) {
	f.Fuzz(func(t *testing.T, data []byte, limit uint16) {
		text, _ := json.Marshal(string(data))
		delta := `{"method":"item/agentMessage/delta","params":{"delta":` + string(text) + `,"threadId":"last"}}`
		bound := 100 + int(limit)
		ours, theirs := net.Pipe()
		go replayFrames(theirs, `{"id":1,"result":{"userAgent":"x/0.177.4"}}`, "",
			`{"id":2,"result":`+string(data)+"}\n"+`{"id":2,"result":{}}`+"\n"+string(data)+"\n"+delta)
		conn, err := appserver.Dial(t.Context(), appserver.Options{
			MaxFrame: bound,
			Connect:  func(context.Context) (io.ReadWriteCloser, error) { return ours, nil },
		})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		events := conn.Subscribe("")

		page, err := conn.ListTurns(t.Context(), appserver.TurnsParams{})
		if err == nil && json.Valid(data) && !bytes.Contains(data, []byte("\n")) {
			if _, err := jsonx.Marshal(page.Turns); err != nil {
				t.Errorf("a valid page cannot be encoded again: %v", err)
			}
		}
		for _, turn := range page.Turns {
			for _, item := range turn.Items {
				if _, err := item.Detail(); err != nil && json.Valid(item.Raw) {
					t.Errorf("item %s: %v", item.Raw, err)
				}
			}
		}

		var last appserver.Event
		for event, err := events.Next(t.Context()); err == nil; event, err = events.Next(t.Context()) {
			last = event
		}
		if last.ThreadID != "last" || last.Truncated != (len(delta) > bound) {
			t.Fatalf("the stream lost its place: %+v", last)
		}
		if utf8.Valid(data) && (!bytes.HasPrefix(data, []byte(last.Delta)) || !last.Truncated && last.Delta != string(data)) {
			t.Errorf("delta %q", last.Delta)
		}
	})
}

// replayFrames answers each incoming line with the next answer, and then hangs up.
func replayFrames(conn net.Conn, answers ...string) {
	defer conn.Close()
	lines := bufio.NewScanner(conn)
	for _, answer := range answers {
		if lines.Scan() && answer != "" {
			_, _ = io.WriteString(conn, answer+"\n")
		}
	}
}
