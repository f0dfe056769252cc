package fuzz_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

type nodeCodec struct {
	seeds []string
	// check reports whether the data was read.
	check func(t *testing.T, data []byte) bool
}

// codec holds that a message is either refused with a typed error, or can be
// passed on, and then reads the same at the other end.
func codec[T any](holds func(T) bool, seeds ...string) nodeCodec {
	return nodeCodec{seeds, func(t *testing.T, data []byte) bool {
		message, err := nodecmd.Decode[T](data)
		if err != nil {
			if !errors.Is(err, nodecmd.ErrInvalid) && !errors.Is(err, nodecmd.ErrTooLarge) {
				t.Fatalf("the refusal has no kind: %v", err)
			}
			return false
		}
		if !holds(message) {
			t.Fatalf("%+v was let through", message)
		}
		first, err := nodecmd.Encode[T](message)
		if err != nil {
			t.Fatalf("what was read cannot be written: %v", err)
		}
		if message, err = nodecmd.Decode[T](first); err != nil {
			t.Fatalf("%s was written and cannot be read: %v", first, err)
		}
		if second, err := nodecmd.Encode[T](message); err != nil || !bytes.Equal(first, second) {
			t.Fatalf("%s became %s: %v", first, second, err)
		}
		return true
	}}
}

var nodeCodecs = []nodeCodec{
	codec(func(p nodecmd.ListParams) bool { return p.Limit >= 1 && p.Limit <= 100 },
		`{"agentId":"main","limit":5,"cursor":"c","searchTerm":"fix","cwd":"/w"}`),
	codec(func(p nodecmd.ThreadPage) bool {
		for _, row := range p.Sessions {
			if row.Archived || row.ThreadID == "" || row.Status == "" {
				return false
			}
		}
		return len(p.Sessions) <= 100
	}, `{"sessions":[`+nodeRowSeed+`],"nextCursor":"c"}`),
	codec(func(p nodecmd.PageParams) bool { return p.ThreadID != "" && p.Limit >= 1 && p.Limit <= 50 },
		`{"agentId":"main","threadId":"t","cursor":"c","limit":50}`),
	codec(func(p nodecmd.TurnPage) bool { return len(p.Turns) <= 50 }, nodeTurnsSeed),
	codec(func(p nodecmd.ItemPage) bool { return len(p.Items) <= 50 },
		`{"items":[{"id":"i","type":"toolResult","text":"t","raw":{"a":1},"truncated":true}],"nextCursor":"c"}`),
	codec(func(p nodecmd.SessionsParams) bool { return p.Limit >= 1 && p.Limit <= 50 }, `{"limit":500,"filter":"f"}`),
	codec(func(p nodecmd.Sessions) bool { return len(p.Sessions) <= 50 },
		`{"codexHome":"/h","sessions":[{"sessionId":"t","updatedAt":"2026-01-01T00:00:00Z","cwd":"/w","lastMessage":"m"}]}`),
	codec(func(p nodecmd.ResumeParams) bool {
		return p.SessionID != "" && p.SessionID[0] != '-' && !strings.ContainsAny(p.SessionID, " /\x00") && p.Timeout() > 0 && p.Timeout() <= nodecmd.MaxResumeTimeout
	}, `{"sessionId":"019c-a","prompt":"go","cwd":"/w","timeoutMs":1000}`),
	codec(func(r nodecmd.Resumed) bool { return r.OK }, `{"ok":true,"sessionId":"t","text":"done"}`),
	codec(func(p nodecmd.WatchParams) bool { return p.AgentID == strings.TrimSpace(p.AgentID) }, `{"agentId":" main"}`),
	codec(func(c nodecmd.Change) bool { return c.Row == nil || !c.Row.Archived && c.Row.ThreadID == c.ThreadID },
		`{"type":"resync"}`, `{"type":"removed","threadId":"t"}`, `{"type":"added","row":`+nodeRowSeed+`}`),
	codec(func(p nodecmd.TurnParams) bool { return p.ThreadID != "" && p.Prompt != "" }, `{"threadId":"t","prompt":"go"}`),
	codec(func(in nodecmd.TurnInput) bool { return in.Interrupt != (in.RequestID != "") },
		`{"interrupt":true}`, `{"requestId":"0","answer":{"decision":"accept"}}`),
	codec(func(e nodecmd.TurnEnd) bool { return e.Status != "" }, `{"threadId":"t","status":"failed","failure":"why"}`),
}

// FuzzNodeCodecs gives each input to every codec.
func FuzzNodeCodecs(f *testing.F) {
	for _, c := range nodeCodecs {
		for _, seed := range c.seeds {
			f.Add([]byte(seed))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, c := range nodeCodecs {
			if !c.check(t, data) && slices.Contains(c.seeds, string(data)) {
				t.Fatalf("the seed %s is refused", data)
			}
		}
	})
}

const nodeRowSeed = `{"threadId":"t","status":"active","activeFlags":["waitingOnApproval"],"archived":false,"name":"Fix","fallbackName":"p",` +
	`"cwd":"/w","source":"cli","updatedAt":1780000000,"activity":"held","heldBy":{"pid":7,"program":"codex"}}`

const nodeTurnsSeed = `{"data":[{"id":"u2","status":"failed","error":{"message":"m","codexErrorInfo":"other"},"items":[` +
	`{"type":"userMessage","id":"a","content":[{"type":"text","text":"hi"}]},{"type":"mcpToolCall","id":"b","result":{"n":[1]}}]},` +
	`{"id":"u1","status":"completed","startedAt":1,"durationMs":4,"items":[{"type":"agentMessage","id":"c","text":"yes"}]}],"backwardsCursor":"b"}`

// FuzzNodeItemPaging holds that any turns and any cursor give a page that can be sent, or a refusal.
func FuzzNodeItemPaging(f *testing.F) {
	f.Add([]byte(nodeTurnsSeed), "", uint8(1))
	f.Add([]byte(nodeTurnsSeed), "eyJ0IjoidTIiLCJuIjoxfQ", uint8(20))
	f.Fuzz(func(t *testing.T, data []byte, cursor string, limit uint8) {
		turns, err := nodecmd.Decode[nodecmd.TurnPage](data)
		if err != nil {
			return
		}
		page, err := nodecmd.ReadItems(nodecmd.PageParams{ThreadID: "t", Cursor: cursor, Limit: int(limit)},
			func(string, int) (nodecmd.TurnPage, error) { return turns, nil })
		if errors.Is(err, nodecmd.ErrInvalid) {
			return
		}
		var sent jsonx.Raw
		if err == nil {
			sent, err = nodecmd.Encode(page)
		}
		if err == nil {
			_, err = nodecmd.Decode[nodecmd.ItemPage](sent)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
