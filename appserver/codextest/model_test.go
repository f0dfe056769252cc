package codextest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

// must unwraps a result; a panic fails the test with the line that it came from.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func onBothVersions(t *testing.T, test func(*testing.T, *codextest.Home)) {
	for _, version := range []string{codextest.OldestVersion, codextest.PinnedVersion} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, codextest.NewHomeAt(t, version))
		})
	}
}

func textsOf(turn appserver.Turn, kind string) []string {
	var texts []string
	for _, item := range turn.Items {
		if item.Type == kind {
			texts = append(texts, must(item.Detail()).Text)
		}
	}
	return texts
}

// begin starts a turn on a new thread, and returns a way to wait for its events.
func begin(t *testing.T, conn *appserver.Conn, params appserver.StartParams) (await func(func(appserver.Event) bool) appserver.Event) {
	id := must(conn.StartThread(t.Context(), nil, params)).Thread.ID
	events := conn.Subscribe(id)
	t.Cleanup(events.Close)
	must(conn.StartTurn(t.Context(), nil, appserver.TurnParams{ThreadID: id, Text: "go"}))
	return func(wanted func(appserver.Event) bool) appserver.Event {
		for {
			event := must(events.Next(t.Context()))
			if wanted(event) {
				return event
			}
			if event.Method == appserver.EventTurnCompleted {
				t.Fatalf("the turn ended first: %s", event.Params)
			}
		}
	}
}

func method(name string) func(appserver.Event) bool {
	return func(e appserver.Event) bool { return e.Method == name }
}

func TestModelAnswersFromQueueThenScriptThenEcho(t *testing.T) {
	onBothVersions(t, func(t *testing.T, home *codextest.Home) {
		conn := home.Dial(t)
		id := must(codextest.NewThread(t.Context(), conn))
		expect := func(prompt, want string) appserver.Turn {
			turn := must(codextest.RunTurn(t.Context(), conn, id, prompt))
			if got := textsOf(turn, appserver.ItemAgentMessage); !slices.Equal(got, []string{want}) {
				t.Errorf("%q got %q, want %q", prompt, got, want)
			}
			return turn
		}
		expect("one", codextest.Echo("one"))
		home.Model.Keep(2)
		home.Model.Script(func(r codextest.Request) codextest.Reply { return codextest.Say(r.Model) })
		home.Model.Enqueue(codextest.Reason("hmm").Then(codextest.Stream("a", "b")))
		if got := textsOf(expect("two", "ab"), appserver.ItemReasoning); !slices.Equal(got, []string{"hmm"}) {
			t.Errorf("reasoning = %q", got)
		}
		expect("three", codextest.DefaultModel)

		last := home.Model.Last()
		if got := last.Texts("assistant"); !slices.Equal(got, []string{codextest.Echo("one"), "ab"}) || last.Count("three") != 1 {
			t.Errorf("the last input was %+v", last.Input)
		}
		if !slices.Contains(last.Tools, "exec_command") {
			t.Errorf("tools = %q", last.Tools)
		}
		if kept, count := len(home.Model.Requests()), home.Model.Count(); kept != 2 || count != 3 {
			t.Errorf("kept %d of %d requests, want 2 of 3", kept, count)
		}
	})
}

func TestRepliesRaiseEachKindOfRequest(t *testing.T) {
	onBothVersions(t, func(t *testing.T, home *codextest.Home) {
		conn := home.Dial(t)
		params := appserver.StartParams{
			Overrides:    appserver.Overrides{Approval: []byte(`"on-request"`), Sandbox: appserver.SandboxReadOnly},
			DynamicTools: []appserver.ToolSpec{{Name: "lookup", Description: "Looks up."}},
		}
		for kind, reply := range map[appserver.RequestKind]codextest.Reply{
			appserver.RequestCommand:     codextest.Command("touch x"),
			appserver.RequestFileChange:  codextest.Patch("notes.txt", "one\ntwo\n"),
			appserver.RequestPermissions: codextest.AskNetwork(),
			appserver.RequestUserInput:   codextest.AskUser("colour", "Which colour?", "Red", "Blue"),
			appserver.RequestToolCall:    codextest.CallTool("lookup", map[string]int{"id": 7}),
		} {
			home.Model.Enqueue(reply)
			await := begin(t, conn, params)
			request := await(func(e appserver.Event) bool { return e.Request != nil }).Request
			if request.Kind != kind {
				t.Errorf("got a request of kind %s, want %s", request.Kind, kind)
			}
			if err := request.Decline(t.Context()); err != nil {
				t.Fatal(err)
			}
			await(method(appserver.EventTurnCompleted))
			if last := home.Model.Last(); !last.AfterTool || len(last.ToolOutputs) != 1 || last.ToolOutputs[0] == "" {
				t.Errorf("%s: the model got the tool outputs %q", kind, last.ToolOutputs)
			}
		}
	})
}

func TestSpawnAgentMakesADescendant(t *testing.T) {
	onBothVersions(t, func(t *testing.T, home *codextest.Home) {
		conn := home.Dial(t)
		childAsked := codextest.Hold(codextest.Say("done"))
		home.Model.Enqueue(codextest.SpawnAgent("help me"))
		home.Model.Script(func(r codextest.Request) codextest.Reply {
			if r.AfterTool {
				return codextest.Say("spawned")
			}
			return childAsked.Reply
		})
		id := must(codextest.NewThread(t.Context(), conn, "delegate"))
		<-childAsked.Started
		if children := must(conn.Descendants(t.Context(), id)); len(children) != 1 {
			t.Errorf("descendants = %+v", children)
		}
	})
}

func TestFailAndDropStreamFailTheTurn(t *testing.T) {
	onBothVersions(t, func(t *testing.T, home *codextest.Home) {
		conn := home.Dial(t)
		id := must(codextest.NewThread(t.Context(), conn))
		for want, reply := range map[string]codextest.Reply{
			"out of credit": codextest.Fail("out of credit"),
			"stream":        codextest.Say("half").Then(codextest.DropStream()),
		} {
			home.Model.Enqueue(reply)
			turn := must(codextest.RunTurn(t.Context(), conn, id, "go"))
			if turn.Status != appserver.TurnFailed || !strings.Contains(turn.Error.Message, want) {
				t.Errorf("the turn ended %s with %+v, want a failure about %q", turn.Status, turn.Error, want)
			}
		}
	})
}

func TestHeldReplyKeepsItsTurnRunning(t *testing.T) {
	home := codextest.NewHome(t)
	conn := home.Dial(t)
	held := codextest.HoldBetween("first ", "second")
	home.Model.Enqueue(held.Reply)
	await := begin(t, conn, appserver.StartParams{})
	<-held.Started
	delta := await(method(appserver.EventDelta))
	if status := must(conn.ReadThread(t.Context(), delta.ThreadID)).Status.Type; delta.Delta != "first " || status != appserver.StatusActive {
		t.Errorf("after %q the thread is %s", delta.Delta, status)
	}
	if _, err := codextest.RunTurn(t.Context(), home.Dial(t), delta.ThreadID, "me too"); !errors.Is(err, appserver.ErrHeld) {
		t.Errorf("a second process got %v, want ErrHeld", err)
	}
	held.Release()
	if turn := await(method(appserver.EventTurnCompleted)).Turn; turn.Status != appserver.TurnCompleted {
		t.Errorf("the turn ended %s", turn.Status)
	}
}
