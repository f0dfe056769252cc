package appserver_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

func TestATurnIsSteeredInterruptedAndFails(t *testing.T) {
	home, ctx := codextest.NewHome(t), t.Context()
	s := newSession(t, home.Dial(t), home)
	check(s.conn.InjectItems(ctx, nil, s.id, []appserver.Injected{{Role: "developer", Text: "rule"}, {Role: "assistant", Text: "earlier"}}))

	held := codextest.Hold(codextest.Say("first"))
	home.Model.Enqueue(held.Reply)
	turn := s.send("begin")
	<-held.Started
	check(s.conn.SteerTurn(ctx, nil, s.id, turn.ID, "also this", "steer-key"))
	held.Release()
	s.finish()
	if last := home.Model.Last(); last.UserText() != "also this" || last.Count("earlier") == 0 {
		t.Errorf("the model got %+v", last.Input)
	}
	stored := must(s.conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: s.id})).Turns[0]
	if key := must(stored.Items[0].Detail()).ClientID; key != "key-begin" {
		t.Errorf("client id %q", key)
	}

	held = codextest.Hold(codextest.Say("never"))
	home.Model.Enqueue(held.Reply, codextest.Fail("no credit"))
	turn = s.send("wait")
	s.await(appserver.EventTurnStarted)
	<-held.Started
	check(s.conn.InterruptTurn(ctx, nil, s.id, turn.ID))
	if _, end := s.finish(); end.Status != appserver.TurnInterrupted || end.Unfinished() {
		t.Errorf("interrupted turn: %+v", end)
	}

	s.send("fail")
	if failure := s.await(appserver.EventError); failure.WillRetry || !strings.Contains(failure.Message, "no credit") {
		t.Errorf("error event: %s", failure.Params)
	}
	if _, end := s.finish(); end.Status != appserver.TurnFailed || !strings.Contains(end.Error.Message, "no credit") {
		t.Errorf("failed turn: %+v", end)
	}

	check(s.conn.CompactThread(ctx, nil, s.id))
	if item := s.await(appserver.EventItemCompleted).Item; item.Type != "contextCompaction" {
		t.Errorf("compaction gave %s", item.Raw)
	}
}

func TestEveryKindOfRequestIsAnswered(t *testing.T) {
	home, ctx := codextest.NewHome(t), t.Context()
	home.Configure(labServerConfig())
	conn := home.Dial(t)
	accept := func(r *appserver.Request) error { return r.Accept(ctx, false) }
	for _, c := range []struct {
		kind   appserver.RequestKind
		reply  codextest.Reply
		shown  func(*appserver.Request) string
		answer func(*appserver.Request) error
		want   string // in what the request shows, and in what the model learns only from a grant
		learns string
	}{
		{appserver.RequestCommand, codextest.Command("echo $((6*7))x"), func(r *appserver.Request) string { return r.Command }, accept, "6*7", "42x"},
		{appserver.RequestFileChange, codextest.Patch("note.txt", "hi"), func(r *appserver.Request) string { return r.ItemID }, accept, "call", "Success"},
		{appserver.RequestPermissions, codextest.AskNetwork(), func(r *appserver.Request) string { return string(r.Permissions) }, accept, "network", `"enabled":true`},
		{
			appserver.RequestUserInput, codextest.AskUser("colour", "Which?", "red", "blue"),
			func(r *appserver.Request) string { return r.Questions[0].Options[1].Label },
			func(r *appserver.Request) error {
				return r.AnswerQuestions(ctx, map[string][]string{"colour": {"teal"}})
			}, "blue", "teal",
		},
		{
			appserver.RequestToolCall, codextest.CallTool("echo", `{"n":1}`),
			func(r *appserver.Request) string { return r.Tool + string(r.Arguments) },
			func(r *appserver.Request) error { return r.ToolResult(ctx, true, "echoed") }, `echo{"n":1}`, "echoed",
		},
		{
			appserver.RequestElicitation, codextest.CallTool("mcp__lab.ask", `{}`),
			func(r *appserver.Request) string { return r.Server + r.Message },
			func(r *appserver.Request) error { return r.AcceptForm(ctx, jsonx.Raw(`{"city":"Oslo"}`)) }, "labWhere?", "Oslo",
		},
	} {
		t.Run(string(c.kind), func(t *testing.T) {
			s := newSession(t, conn, home)
			for _, grant := range []bool{false, true} {
				home.Model.Enqueue(c.reply)
				turn := s.send("go")
				r := s.request()
				if r.Kind != c.kind || r.ThreadID != s.id || r.TurnID != turn.ID || !strings.Contains(c.shown(r), c.want) {
					t.Fatalf("request: %+v", r)
				}
				if grant {
					check(c.answer(r))
				} else {
					check(r.Decline(ctx))
				}
				wantError(t, r.Decline(ctx), appserver.ErrSettled, appserver.NotSent)
				_, end := s.finish()
				outputs := home.Model.Last().ToolOutputs
				if output := outputs[len(outputs)-1]; end.Status != appserver.TurnCompleted || strings.Contains(output, c.learns) != grant {
					t.Errorf("grant %v: the turn is %s and the model learnt %q", grant, end.Status, output)
				}
			}
		})
	}

	t.Run("cancel", func(t *testing.T) {
		s := newSession(t, conn, home)
		home.Model.Enqueue(codextest.Command("touch cancelled"))
		s.send("go")
		r := s.request()
		check(r.Cancel(ctx))
		_, end := s.finish()
		if _, err := os.Stat(filepath.Join(home.Work, "cancelled")); err == nil || end.Status != appserver.TurnInterrupted {
			t.Errorf("the turn is %s, and the file: %v", end.Status, err)
		}
	})
}

func TestASpawnedThreadsFirstRequestReachesItsParentOnly(t *testing.T) {
	home := codextest.NewHome(t)
	home.Model.Script(func(r codextest.Request) codextest.Reply {
		switch {
		case r.AfterTool:
			return codextest.Say("done")
		case r.UserText() == "delegate":
			return codextest.SpawnAgent("help")
		case r.UserText() == "help":
			return codextest.Command("echo from the child")
		}
		return codextest.Say("noted")
	})
	conn := home.Dial(t)
	parent, bystander := newSession(t, conn, home), newSession(t, conn, home)
	parent.send("delegate")
	r := parent.until(func(e appserver.Event) bool { return e.Request != nil }).Request
	if child := must(conn.ReadThread(t.Context(), r.ThreadID)); child.ParentThreadID != parent.id {
		t.Fatalf("the request came from %+v", child)
	}
	check(r.Decline(t.Context()))
	if resolved := parent.until(func(e appserver.Event) bool { return e.Method == appserver.EventRequestResolved }); resolved.ResolvedID != r.ID {
		t.Errorf("resolved %q, not %q", resolved.ResolvedID, r.ID)
	}
	parent.until(func(e appserver.Event) bool {
		return e.Method == appserver.EventTurnCompleted && e.ThreadID == r.ThreadID
	})
	for bystander.events.Pending() > 0 {
		if event := must(bystander.events.Next(t.Context())); event.ThreadID != bystander.id && event.ThreadID != "" {
			t.Errorf("a bystander got %s of %s", event.Method, event.ThreadID)
		}
	}
}
