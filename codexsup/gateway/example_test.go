package gateway_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
)

// A host mounts the Gateway in its own server, and hands out a token that can
// only read.
func Example() {
	ctx := context.Background()
	dir := check(os.MkdirTemp("", "gateway"))
	defer os.RemoveAll(dir)

	gw := check(gateway.Open(gateway.Options{StateDir: dir}))
	sup := check(codexsup.Open(ctx, codexsup.Options{StateDir: dir, CodexHome: dir, Fleet: gw}))
	defer sup.Close()
	defer gw.Close()
	mux := http.NewServeMux()
	mux.Handle("/codex", gw.Handler(sup))
	server := httptest.NewServer(mux)
	defer server.Close()

	token := check(gw.IssueToken(codexsup.ScopeRead))
	client := check(gateway.Dial(ctx, gateway.DialOptions{URL: server.URL + "/codex", Token: token}))
	defer client.Close()
	fmt.Println(client.Chats(ctx))
	_, err := client.NewChat(ctx, codexsup.ChatOptions{})
	fmt.Println(err)
	// Output:
	// [] <nil>
	// missing scope: operator.write
}

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
