package driver

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/model"
)

// scripted is a turn on a Codex that misbehaves as the real one cannot be made to.
type scripted struct {
	*localTurn
	server net.Conn
}

// newScripted answers each method with these members of a reply.
func newScripted(t *testing.T, replies map[string]string) scripted {
	client, server := net.Pipe()
	replies["initialize"] = `"result":{"userAgent":"codexsup/0.177.4"}`
	go func() {
		for lines := bufio.NewScanner(server); lines.Scan(); {
			var call struct {
				ID     jsonx.Raw `json:"id"`
				Method string    `json:"method"`
			}
			if jsonx.Unmarshal(lines.Bytes(), &call) == nil && replies[call.Method] != "" {
				fmt.Fprintf(server, `{"id":%s,%s}`+"\n", call.ID, replies[call.Method])
			}
		}
	}()
	conn, err := appserver.Dial(t.Context(), appserver.Options{Connect: func(context.Context) (io.ReadWriteCloser, error) { return client, nil }})
	if err != nil {
		t.Fatal(err)
	}
	thread := &loadedThread{place: model.Place{Thread: "thread"}, conn: conn, events: conn.Subscribe("thread")}
	s := &Driver{
		Life: life.Begin(slog.New(slog.DiscardHandler)), Turns: new(turns.Table),
		Loaded: &LoadedThreads{threads: map[model.Place]*loadedThread{thread.place: thread}},
	}
	t.Cleanup(func() {
		s.Life.End()
		thread.stopIdling()
		_ = conn.Close()
	})
	o := &operation{s: s, run: &run{Live: turns.New(t.Context(), "chat", "send"), native: "turn"}}
	turn := &localTurn{o: o, thread: thread, open: map[string]api.Entry{}}
	o.run.venue = turn
	return scripted{turn, server}
}

func (s scripted) notify(method, members string) {
	fmt.Fprintf(s.server, `{"method":%q,"params":{"threadId":"thread","turnId":"turn",%s}}`+"\n", method, members)
}
