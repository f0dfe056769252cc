package gateway

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func silence(ctx context.Context) iter.Seq2[int, error] {
	return func(func(int, error) bool) { <-ctx.Done() }
}

// httpCall stands for a POST with the owner's token.
func (f *fixture) httpCall() *call {
	return &call{session: &session{server: &server{Gateway: f.g}, token: f.g.owner}}
}

func (f *fixture) streamCount() (n int) {
	f.g.streams.mu.Lock()
	defer f.g.streams.mu.Unlock()
	for _, own := range f.g.streams.open {
		n += len(own)
	}
	return n
}

func (f *fixture) cutOperators() {
	f.g.mu.Lock()
	defer f.g.mu.Unlock()
	for o := range f.g.operators {
		o.cut()
	}
}

func TestTurnWithApprovalOverPlainHTTP(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure(`approval_policy = "on-request"`)
	f.home.Model.Enqueue(codextest.Command("true"), codextest.Say("all done"))
	token, chat := expect.Must(f.g.IssueToken(codexsup.ScopeWrite))(t), `"sessionKey":"`+f.chat()+`"`
	started := decode[startedTurn](t, string(f.rpc(token, "codexsup.send", `{`+chat+`,"text":"go","interactive":true}`).Result))
	next := func(token string, position int) rpcReply {
		return f.rpc(token, "codexsup.stream.next", fmt.Sprintf(`{"streamId":%q,"position":%d}`, started.StreamID, position))
	}
	expect.Same(t, "another token's poll", next(f.g.Token(), 0).Error.Data.Code, "not_found")

	var events []codexsup.Event
	for page := (streamPage{}); !page.Done; {
		lost := decode[streamPage](t, string(next(token, page.Position).Result))
		page = decode[streamPage](t, string(next(token, page.Position).Result))
		expect.Same(t, "a repeated poll", page.Items[:len(lost.Items)], lost.Items)
		for _, item := range page.Items {
			event := decode[codexsup.Event](t, string(item))
			if events = append(events, event); event.Request != nil {
				expect.Same(t, "the answer's error", f.rpc(token, "codexsup.turn.answer", `{`+chat+`,"requestId":"`+event.Request.ID+`","decision":"decline"}`).Error, nil)
			}
		}
	}
	expect.Same(t, "the events", eventTypes(events), []codexsup.EventType{"started", "request", "resolved", "delta", "delta", "done"})
	expect.Same(t, "the result", string(f.rpc(token, "codexsup.turn.wait", `{`+chat+`,"turnId":"`+started.TurnID+`"}`).Result), `{"status":"completed","text":"all done"}`)
	for _, position := range []int{-1, 0, 1000} {
		expect.Same(t, "a poll out of range", next(token, position).Error.Data.Code, "invalid_argument")
	}
	expect.OK(t, f.g.RevokeToken(token))
	expect.Eventually(t, "the stream has gone with its token", func() bool { return f.streamCount() == 0 })
}

func TestStreamReadsOnlyALittleAhead(t *testing.T) {
	f := newFixture(t)
	const size = 1 << 10
	var made atomic.Int64
	at := &cursor{streamRef: openStream(f.httpCall(), func(context.Context) iter.Seq2[string, error] {
		return func(yield func(string, error) bool) {
			for yield(fmt.Sprint(made.Add(1), strings.Repeat(" ", size)), nil) {
			}
		}
	})}
	c := f.client(f.g.Token())
	for read := 0; read < 2000; {
		items, _, err := poll[string](f.ctx, c, at)
		expect.OK(t, err)
		if ahead := int(made.Load()) - read; ahead > maxUnread/size+2 {
			t.Fatalf("the stream is %d items ahead", ahead)
		}
		for _, item := range items {
			read++
			expect.Same(t, "the item", strings.TrimSpace(item), fmt.Sprint(read))
		}
	}
}

func TestStreamsAreBounded(t *testing.T) {
	f := newFixture(t, func(s *setup) { s.timing.stream = time.Hour })
	for range maxStreams + 5 {
		openStream(f.httpCall(), silence)
	}
	expect.Same(t, "the open streams", f.streamCount(), maxStreams)

	brief := newFixture(t, func(s *setup) { s.timing.stream = time.Millisecond })
	openStream(brief.httpCall(), silence)
	expect.Eventually(t, "the unpolled stream is closed", func() bool { return brief.streamCount() == 0 })
}

func TestClientCarriesATurnAcrossALostConnection(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	c, held := f.client(f.g.Token()), codextest.HoldBetween("first ", "second")
	f.home.Model.Enqueue(held.Reply)
	turn := expect.Must(c.Send(f.ctx, f.chat(), codexsup.Input{Text: "go"}))(t)
	var events []codexsup.Event
	for event, err := range turn.Events(f.ctx) {
		expect.OK(t, err)
		if events = append(events, event); event.Text != "first " {
			continue
		}
		f.cutOperators()
		expect.Eventually(t, "the stream has gone with its connection", func() bool { return f.streamCount() == 0 })
		go func() {
			for f.streamCount() == 0 && f.ctx.Err() == nil {
				time.Sleep(time.Millisecond)
			}
			held.Release()
		}()
	}
	expect.Same(t, "the events", eventTypes(events), []codexsup.EventType{"started", "delta", "delta", "done"})
	expect.Same(t, "the model's requests", f.home.Model.Count(), 1)
	expect.Eventually(t, "the stream is closed", func() bool { return f.streamCount() == 0 })
	expect.OK(t, c.Close())
	expect.Refused(t, expect.ErrOf(c.Chats(f.ctx)), codexsup.ErrUnavailable)
}

func TestWriteWhoseReplyIsLostIsUncertain(t *testing.T) {
	t.Parallel()
	var proxy *codextest.Proxy
	f := newFixture(t, func(s *setup) { s.proxied = func(p *codextest.Proxy) { proxy = p } })
	ref := codexsup.Ref{ThreadID: f.home.Add(codextest.Thread{}).ID}
	proxy.Add(codextest.Rule{Method: "thread/archive", Before: func(codextest.Call) { f.cutOperators() }})
	expect.Refused(t, expect.ErrOf(f.client(f.g.Token()).Archive(f.ctx, ref, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true})), codexsup.ErrUncertain)
	expect.Same(t, "the archives", len(proxy.Calls("thread/archive")), 1)
}

func TestTurnThatIsDroppedUnreadFreesItsStream(t *testing.T) {
	f := newFixture(t)
	key := expect.Must(f.sup.NewChat(f.ctx, codexsup.ChatOptions{}))(t).Key
	expect.Must(f.client(f.g.Token()).Send(f.ctx, key, codexsup.Input{Text: "/codex help"}))(t)
	expect.Eventually(t, "the stream is closed", func() bool {
		runtime.GC()
		return f.streamCount() == 0
	})
}

func TestAWatchEndsWithoutAnErrorWhenItsContextDoes(t *testing.T) {
	f := newFixture(t)
	for _, service := range []codexsup.Service{f.sup, f.client(f.g.Token())} {
		ctx, cancel := context.WithCancel(f.ctx)
		for _, err := range service.Watch(ctx, codexsup.Query{HostIDs: []string{"none"}}) {
			expect.OK(t, err)
			cancel()
		}
		cancel()
	}
}

func TestATurnWhoseGatewayGoesEndsInAnErrorAndRunsOn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	held, key := codextest.Hold(codextest.Say("all done")), f.chat()
	f.home.Model.Enqueue(held.Reply)
	turn := expect.Must(f.client(f.g.Token()).Send(f.ctx, key, codexsup.Input{Text: "go"}))(t)
	expect.OK(t, f.g.Close())
	expect.Refused(t, expect.ErrOf(turn.Wait(f.ctx)), codexsup.ErrUncertain)
	held.Release()
	expect.Same(t, "the reply", expect.Must(expect.Must(f.sup.Attach(f.ctx, key, turn.ID()))(t).Wait(f.ctx))(t).Text, "all done")
}
