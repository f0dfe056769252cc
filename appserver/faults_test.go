package appserver_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

// peer is a server for the faults that the real Codex cannot be made to show.
type peer struct {
	net.Conn
	ID     int
	Method string
	Params json.RawMessage
}

func (p peer) say(line string)     { _, _ = io.WriteString(p, line+"\n") }
func (p peer) reply(result string) { p.say(fmt.Sprintf(`{"id":%d,"result":%s}`, p.ID, result)) }

// scripted connects to a server that calls serve for each message after the handshake.
func scripted(serve func(peer)) appserver.Options {
	return appserver.Options{Connect: func(context.Context) (io.ReadWriteCloser, error) {
		ours, theirs := net.Pipe()
		go func() {
			for lines := bufio.NewScanner(theirs); lines.Scan(); {
				p := peer{Conn: theirs}
				check(json.Unmarshal(lines.Bytes(), &p))
				switch p.Method {
				case "initialize":
					p.reply(`{"userAgent":"codexsup/0.149.0-alpha.1 (test)"}`)
				case "initialized":
				default:
					serve(p)
				}
			}
		}()
		return ours, nil
	}}
}

// inBubble runs a test on a fake clock. It also fails if a goroutine is left behind.
func inBubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestAWriteOfUnknownOutcomeIsSentOnceAndRetiresItsConnection(t *testing.T) {
	for name, fault := range map[string]func(peer){
		"silence":         func(peer) {},
		"cut":             func(p peer) { p.Close() },
		"garbled reply":   func(p peer) { p.reply(`{"thread":{"id":`) },
		"empty reply":     func(p peer) { p.reply(`{}`) },
		"oversized reply": func(p peer) { p.reply(`{"thread":{"id":"t","name":"` + strings.Repeat("x", 2000) + `"}}`) },
	} {
		inBubble(t, name, func(t *testing.T) {
			var sent atomic.Int32
			o := scripted(func(p peer) {
				sent.Add(1)
				fault(p)
			})
			o.MaxFrame = 1000
			client := appserver.NewClient(o)
			defer client.Close()
			lease := must(client.Acquire(t.Context()))
			_, err := lease.StartThread(t.Context(), nil, appserver.StartParams{})
			if appserver.OutcomeOf(err) != appserver.Uncertain || sent.Load() != 1 || !lease.Retired() {
				t.Errorf("%v after %d attempts; retired: %v", err, sent.Load(), lease.Retired())
			}
			if must(client.Acquire(t.Context())).Conn == lease.Conn {
				t.Error("the retired connection was leased again")
			}
		})
	}
}

func TestOverloadIsRetriedUnderTheFence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent atomic.Int32
		conn := codextest.Dial(t, scripted(func(p peer) {
			if sent.Add(1) == 3 {
				p.reply(`{}`)
			} else {
				p.say(fmt.Sprintf(`{"error":{"code":-32001,"message":"Server overloaded; retry later."},"id":%d}`, p.ID))
			}
		}))
		check(conn.ArchiveThread(t.Context(), nil, "t"))

		revoked := errors.New("revoked")
		wantError(t, conn.ArchiveThread(t.Context(), func() error {
			if sent.Load() == 5 {
				return revoked
			}
			return nil
		}, "t"), revoked, appserver.NotSent)
		if sent.Load() != 5 {
			t.Errorf("%d attempts", sent.Load())
		}
		wantError(t, conn.ArchiveThread(t.Context(), nil, "t"), appserver.ErrOverloaded, appserver.Refused)
	})
}

func TestAbandonedRequestsCountTowardsTheBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent atomic.Int32
		conn := codextest.Dial(t, scripted(func(peer) { sent.Add(1) }))
		for range 100 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			_ = conn.Call(ctx, "slow", nil, nil)
			cancel()
		}
		if sent.Load() != 64 {
			t.Errorf("%d requests in flight", sent.Load())
		}
		wantError(t, conn.Call(t.Context(), "slow", nil, nil), context.DeadlineExceeded, appserver.Uncertain)
	})
}

func TestAServerThatStopsReadingEndsTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := codextest.Dial(t, scripted(func(p peer) {
			p.reply(`{}`)
			<-t.Context().Done()
		}))
		check(conn.Call(t.Context(), "last", nil, nil))
		wantError(t, conn.ArchiveThread(t.Context(), nil, "t"), appserver.ErrClosed, appserver.NotSent)
	})
}

func TestARetiredConnectionClosesWithItsLastLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := appserver.NewClient(scripted(func(p peer) { p.reply(`{}`) }))
		first := must(client.Acquire(t.Context()))
		other, _ := first.Retain()
		client.Retire()
		first.Release()
		first.Release()
		check(other.InterruptTurn(t.Context(), nil, "t", "u"))
		if _, ok := other.Retain(); ok {
			t.Error("a retired connection was retained")
		}
		other.Release()
		if other.Err() == nil {
			t.Error("the connection is still open")
		}
		client.Close()
		wantError(t, second(client.Acquire(t.Context())), appserver.ErrClosed, appserver.NotSent)
	})
}

func TestASlowStartOutlivesItsCallersAndReportsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts, reports atomic.Int32
		o := scripted(nil)
		connect := o.Connect
		o.OnStarting = func(time.Duration) { reports.Add(1) }
		o.Connect = func(ctx context.Context) (io.ReadWriteCloser, error) {
			starts.Add(1)
			time.Sleep(5500 * time.Millisecond)
			return connect(ctx)
		}
		client := appserver.NewClient(o)
		defer client.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantError(t, second(client.Acquire(ctx)), context.DeadlineExceeded, appserver.NotSent)
		var callers sync.WaitGroup
		for range 10 {
			callers.Go(func() { must(client.Acquire(t.Context())) })
		}
		callers.Wait()
		if starts.Load() != 1 || reports.Load() != 5 {
			t.Errorf("%d starts and %d reports", starts.Load(), reports.Load())
		}
	})
}

func TestEventsKeepTheirOrderAndOutliveTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var replies atomic.Int32
		conn := codextest.Dial(t, scripted(func(p peer) {
			if p.Method == "" {
				replies.Add(1)
				return
			}
			p.say("not JSON")
			p.say(fmt.Sprintf(`{"id":%d,"method":"future/request","params":{}}`, p.ID))
			for i := range 1000 {
				p.say(fmt.Sprintf(`{"method":"item/agentMessage/delta","params":{"threadId":"t","delta":"%d"}}`, i))
			}
			p.reply(`{}`)
		}))
		events := conn.Subscribe("t")
		check(conn.Call(t.Context(), "talk", nil, nil))
		time.Sleep(time.Hour)
		conn.Close()
		if events.Pending() != 1000 || replies.Load() != 0 {
			t.Fatalf("%d events, and %d replies that nobody gave", events.Pending(), replies.Load())
		}
		for i := range 1000 {
			if delta := must(events.Next(t.Context())).Delta; delta != fmt.Sprint(i) {
				t.Fatalf("event %d is %q", i, delta)
			}
		}
		if _, err := events.Next(t.Context()); !errors.Is(err, appserver.ErrClosed) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAGrandchildsOversizedRequestIsRoutedButCannotBeGranted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := scripted(func(p peer) {
			switch {
			case p.Method == "talk":
				p.say(`{"method":"item/commandExecution/requestApproval","id":0,"params":{"command":"` + strings.Repeat("x", 9000) + `","threadId":"grandchild"}}`)
				p.reply(`{}`)
			case strings.Contains(string(p.Params), "grandchild"):
				p.reply(`{"thread":{"id":"grandchild","parentThreadId":"child"}}`)
			case p.Method == "thread/read":
				p.reply(`{"thread":{"id":"child","source":{"subAgent":{"thread_spawn":{"parent_thread_id":"root"}}}}}`)
			}
		})
		o.MaxFrame = 1000
		conn := codextest.Dial(t, o)
		events := conn.Subscribe("root")
		check(conn.Call(t.Context(), "talk", nil, nil))
		request := must(events.Next(t.Context())).Request
		wantError(t, request.Accept(t.Context(), false), appserver.ErrTooLarge, appserver.NotSent)
		check(request.Decline(t.Context()))
	})
}

func TestDescendantsFailClosed(t *testing.T) {
	for name, page := range map[string]string{
		"cursor cycle":  `{"data":[{"id":"t#"}],"nextCursor":"same"}`,
		"thread cycle":  `{"data":[{"id":"same"}],"nextCursor":"c#"}`,
		"own ancestor":  `{"data":[{"id":"root"}]}`,
		"endless pages": `{"data":[{"id":"t#"}],"nextCursor":"c#"}`,
		"no list":       `{}`,
		"row of no id":  `{"data":[{}]}`,
	} {
		inBubble(t, name, func(t *testing.T) {
			conn := codextest.Dial(t, scripted(func(p peer) { p.reply(strings.ReplaceAll(page, "#", fmt.Sprint(p.ID))) }))
			if threads, err := conn.Descendants(t.Context(), "root"); err == nil || threads != nil {
				t.Errorf("got %d threads and %v", len(threads), err)
			}
		})
	}
}

func TestOnlyTotalSilenceEndsAConnection(t *testing.T) {
	for name, answers := range map[string]bool{"slow": true, "hung": false} {
		inBubble(t, name, func(t *testing.T) {
			var probes atomic.Int32
			o := scripted(func(p peer) {
				switch {
				case !answers:
				case p.Method == "thread/start":
					time.AfterFunc(5*time.Minute, func() { p.reply(`{"thread":{"id":"t"}}`) })
				default:
					probes.Add(1)
					p.reply(`{}`)
				}
			})
			o.SilenceLimit = 20 * time.Second
			conn, began := codextest.Dial(t, o), time.Now()
			_, err := conn.StartThread(t.Context(), nil, appserver.StartParams{})
			if !answers {
				wantError(t, err, appserver.ErrUnresponsive, appserver.Uncertain)
				if waited := time.Since(began); waited > 21*time.Second {
					t.Errorf("it took %s", waited)
				}
				return
			}
			check(err)
			busy := probes.Load()
			time.Sleep(time.Hour)
			if probes.Load() > busy+1 || conn.Err() != nil {
				t.Errorf("%d probes while idle, and %v", probes.Load()-busy, conn.Err())
			}
		})
	}
}

func TestAConnectionThatIsRetiredAsItStartsDoesNotLinger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := scripted(func(p peer) { p.reply(`{}`) })
		connect, streams := o.Connect, make(chan io.ReadWriteCloser, 9)
		o.Connect = func(ctx context.Context) (io.ReadWriteCloser, error) {
			time.Sleep(time.Minute)
			stream, err := connect(ctx)
			streams <- stream
			return stream, err
		}
		client := appserver.NewClient(o)
		defer client.Close()
		use := func(patience time.Duration) error {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			lease, err := client.Acquire(ctx)
			if err != nil {
				return err
			}
			defer lease.Release()
			return lease.Ping(ctx)
		}
		wantError(t, use(time.Second), context.DeadlineExceeded, appserver.NotSent)
		client.Retire()
		time.AfterFunc(time.Second, client.Drain)
		check(use(time.Hour))
		check(use(time.Hour))
		for range 3 {
			if _, err := (<-streams).Write([]byte("{}\n")); err == nil {
				t.Error("a connection is still open")
			}
		}
	})
}
