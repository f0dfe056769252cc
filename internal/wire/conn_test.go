package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// scripted dials a server that shakes hands, and then sends what answer gives
// for each request. It hangs up on a request named "quit".
func scripted(t *testing.T, hello string, opts DialOptions, answer func(Frame) []string) *Conn {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		for out := []string{`{"type":"event","event":"connect.challenge","payload":{"nonce":"n","ts":1}}`}; ; {
			for _, frame := range out {
				_ = socket.Write(t.Context(), websocket.MessageText, []byte(frame)) // the next read fails too
			}
			switch f, err := Read(t.Context(), socket); {
			case err != nil || f.Name == "quit":
				return
			case f.Name == MethodConnect:
				out = []string{reply(f, hello)}
			default:
				out = answer(f)
			}
		}
	}))
	t.Cleanup(web.Close)
	opts.URL = web.URL
	c, err := Dial(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func reply(to Frame, payload string) string {
	return fmt.Sprintf(`{"type":"res","id":%q,"ok":true,"payload":%s}`, to.ID, payload)
}

func TestRepliesOutOfOrderReachTheirCallers(t *testing.T) {
	const calls = 20
	var held []string
	c := scripted(t, "{}", DialOptions{}, func(f Frame) []string {
		if held = slices.Insert(held, 0, reply(f, string(f.Body))); len(held) < calls {
			return nil
		}
		return held
	})
	var callers sync.WaitGroup
	for i := range calls {
		callers.Go(func() {
			var got int
			if err := c.Call(t.Context(), "echo", i+1, &got); err != nil || got != i+1 {
				t.Errorf("call %d got %d, %v", i+1, got, err)
			}
		})
	}
	callers.Wait()
}

func TestEventsComeInOrderBeforeALaterReply(t *testing.T) {
	var events []string
	opts := DialOptions{OnEvent: func(_ *Conn, event string, _ jsonx.Raw) { events = append(events, event) }}
	c := scripted(t, "{}", opts, func(f Frame) []string {
		return []string{`{"type":"event","event":"a"}`, `{"type":"event","event":"tick"}`, `{"type":"event","event":"b"}`, reply(f, "{}")}
	})
	if err := c.Call(t.Context(), "m", nil, nil); err != nil || !slices.Equal(events, []string{"a", "b"}) {
		t.Fatalf("got %v, %v", events, err)
	}
}

func TestAbandonedCallIsCancelledAndSparesTheConnection(t *testing.T) {
	ctx, abandon := context.WithCancel(t.Context())
	cancelled := make(chan string, 1)
	c := scripted(t, `{"features":{"methods":["codexsup.cancel"]}}`, DialOptions{}, func(f Frame) []string {
		switch f.Name {
		case "slow":
			abandon()
			return nil
		case MethodCancel:
			cancelled <- string(f.Body)
		}
		return []string{reply(f, "{}")}
	})
	if err := c.Call(ctx, "slow", nil, nil); !errors.Is(err, context.Canceled) || errors.Is(err, ErrNotSent) {
		t.Fatalf("the abandoned call gave %v", err)
	}
	if got := <-cancelled; got != `{"id":"1"}` {
		t.Errorf("the Gateway was told %s", got)
	}
	if err := c.Call(ctx, "late", nil, nil); !errors.Is(err, ErrNotSent) {
		t.Errorf("a call that was over before it began gave %v", err)
	}
	if err := c.Call(t.Context(), "m", nil, nil); err != nil {
		t.Error(err)
	}
}

func TestLostConnectionTellsSentFromNotSent(t *testing.T) {
	c := scripted(t, "{}", DialOptions{}, nil)
	if err := c.Call(t.Context(), "quit", nil, nil); err == nil || errors.Is(err, ErrNotSent) {
		t.Errorf("the call in flight gave %v", err)
	}
	if err := c.Call(t.Context(), "m", nil, nil); !errors.Is(err, ErrNotSent) {
		t.Errorf("a later call gave %v", err)
	}
}

func TestSilentGatewayEndsTheConnection(t *testing.T) {
	c := scripted(t, `{"policy":{"tickIntervalMs":1}}`, DialOptions{}, nil)
	<-c.Done()
	if !strings.Contains(c.Err().Error(), "silent") {
		t.Fatal(c.Err())
	}
}

func TestTokenNeverCrossesANetworkInTheClear(t *testing.T) {
	for url, want := range map[string]bool{
		"ws://127.0.0.1:1": true, "ws://[::1]:1/path": true, "http://LocalHost": true, "wss://box.test": true, "https://192.0.2.1": true,
		"ws://box.test": false, "ws://192.0.2.1": false, "http://10.0.0.1": false, "ws://localhost.box.test": false,
		"ws://127.0.0.1@box.test": false, "ws://0.0.0.0": false, "127.0.0.1:1": false, "ftp://localhost": false, "": false,
	} {
		if err := CheckURL(url); (err == nil) != want || err != nil && !errors.Is(err, ErrBadURL) {
			t.Errorf("%q gave %v", url, err)
		}
	}

	var followed atomic.Bool
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		followed.Store(r.URL.Path != "/")
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}))
	defer web.Close()
	if _, err := Dial(t.Context(), DialOptions{URL: web.URL, Token: "t"}); err == nil || followed.Load() {
		t.Errorf("a redirect gave %v, and was followed: %v", err, followed.Load())
	}
}
