package gateway

import (
	"net/http"
	"strings"
	"testing"
)

func TestJSONRPC(t *testing.T) {
	f := newFixture(t)
	const chats = `"jsonrpc":"2.0","method":"codexsup.chats"`
	for _, c := range []struct {
		body   string
		status int
		want   string
	}{
		{`{` + chats + `,"id":"a"}`, 200, `{"jsonrpc":"2.0","id":"a","result":{"chats":[]}}`},
		{`{` + chats + `,"id":1,"params":null}`, 200, `{"jsonrpc":"2.0","id":1,"result":{"chats":[]}}`},
		{`[{` + chats + `,"id":1},{` + chats + `},{` + chats + `,"id":2}]`, 200, `[{"jsonrpc":"2.0","id":1,"result":{"chats":[]}},{"jsonrpc":"2.0","id":2,"result":{"chats":[]}}]`},
		{`[{` + chats + `,"id":1}]`, 200, `[{"jsonrpc":"2.0","id":1,"result":{"chats":[]}}]`},
		{`{` + chats + `}`, http.StatusNoContent, ``},
		{`{"jsonrpc":"2.0","id":1,"method":"nope"}`, 200, `"id":1,"error":{"code":-32601,"message":"unknown method: nope"`},
		{`{"jsonrpc":"2.0","id":1,"method":"codexsup.archive","params":{"threadId":"x","dryrun":true}}`, 200, `"code":-32602,"message":"the params are not valid: `},
		{`{"jsonrpc":"2.0","id":1,"method":"codexsup.history","params":{"sessionKey":"x"}}`, 200, `"data":{"code":"not_found","next":{"action":"listChats"}}`},
		{`{"id":1,"method":"health"}`, 200, `"id":1,"error":{"code":-32600`},
		{`{"jsonrpc":"2.0"}`, 200, `"id":null,"error":{"code":-32600`},
		{`[]`, 200, `"id":null,"error":{"code":-32600`},
		{`{`, 200, `"id":null,"error":{"code":-32700`},
		{`[` + strings.Repeat(`1,`, maxBatch) + `1]`, http.StatusRequestEntityTooLarge, `"too_large"`},
		{strings.Repeat(" ", maxPost+1), http.StatusRequestEntityTooLarge, `"too_large"`},
	} {
		if status, body := f.post(f.g.Token(), c.body); status != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%.100s\ngave %d %s\nwant %d %s", c.body, status, body, c.status, c.want)
		}
	}
}
