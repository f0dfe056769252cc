package tools_test

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/tools"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestALineThatIsNoMessageDoesNotEndTheSession(t *testing.T) {
	t.Parallel()
	in, typed := io.Pipe()
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- tools.NewServer(nil, tools.ServerOptions{}).Run(t.Context(), tools.LineTransport(in, out))
	}()
	replies := bufio.NewReader(printed)
	for _, step := range []struct{ line, want string }{
		{"\ufeff" + `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}` + " \r", `"id":1,"result"`},
		{"\nhello", `"code":-32700`},
		{`{"jsonrpc":"2.0","id":2,"method":`, `"code":-32700`},
		{`{} {}`, `"code":-32700`},
		{`{"hello":1}`, `"code":-32600`},
		{`[]`, `"code":-32600`},
		{`null`, `"code":-32600`},
		{strings.Repeat("x", 17<<20), "over 16 MiB"},
		{`[{"jsonrpc":"2.0","id":3,"method":"ping"}]`, `"id":3,"result"`},
		{`{"jsonrpc":"2.0","id":4,"method":"ping"}`, `"id":4,"result"`},
	} {
		expect.Must(io.WriteString(typed, step.line+"\n"))(t)
		if reply := expect.Must(replies.ReadString('\n'))(t); !strings.Contains(reply, step.want) {
			t.Fatalf("%.80s got %s, want %s", step.line, reply, step.want)
		}
	}
	expect.OK(t, typed.Close())
	expect.OK(t, <-ended)
}
