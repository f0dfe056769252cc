package codexsup_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// sample opens a Supervisor on a throwaway home with one thread and a scripted
// model. A real host needs only codexsup.Open(ctx, codexsup.Options{}).
func sample(ctx context.Context, harness codexsup.Harness, replies ...codextest.Reply) (*codexsup.Supervisor, codexsup.Ref, func()) {
	dir, err := os.MkdirTemp("", "codexsup-example")
	check(err)
	home, err := codextest.CreateHome(ctx, dir, nil)
	check(err)
	home.Model.Enqueue(replies...)
	thread := home.Add(codextest.Thread{Name: "Billing rounds twice", Turns: []codextest.Turn{
		{User: "Why is the total a cent off?", Assistant: "It is rounded for each line and again for the sum."},
	}})
	sup, err := codexsup.Open(ctx, codexsup.Options{
		StateDir: filepath.Join(dir, "state"), CodexHome: home.Dir,
		Settings:  codexsup.Settings{AppServer: codexsup.AppServer{Command: home.Codex}},
		Agents:    map[string]codexsup.Harness{codexsup.MainAgent: harness},
		AppServer: func(o *appserver.Options) { o.Env = append(o.Env, home.Options().Env...) },
	})
	check(err)
	return sup, codexsup.Ref{ThreadID: thread.ID}, func() {
		check(sup.Close())
		home.Close()
		_ = os.RemoveAll(dir)
	}
}

func ExampleSupervisor_List() {
	ctx := context.Background()
	sup, _, done := sample(ctx, codexsup.Harness{})
	defer done()

	for host, err := range sup.List(ctx, codexsup.Query{Search: "BILLING"}) {
		check(err)
		for _, session := range host.Sessions {
			fmt.Println(host.Label, "has", session.Name)
		}
	}
	// Output: Local Codex has Billing rounds twice
}

func ExampleSupervisor_Transcript() {
	ctx := context.Background()
	sup, ref, done := sample(ctx, codexsup.Harness{})
	defer done()

	page, err := sup.Transcript(ctx, ref, codexsup.Page{Limit: 1})
	check(err)
	for _, item := range page.Turns[0].Items {
		entry := codexsup.Describe(item)
		fmt.Printf("%s: %s\n", entry.Type, entry.Text)
	}
	// Output:
	// userMessage: Why is the total a cent off?
	// agentMessage: It is rounded for each line and again for the sum.
}

func ExampleSupervisor_Send() {
	ctx := context.Background()
	sup, ref, done := sample(ctx, codexsup.Harness{}, codextest.Command("touch fixed"), codextest.Say("It rounds once now."))
	defer done()

	chat, err := sup.Continue(ctx, ref)
	check(err)
	turn, err := sup.Send(ctx, chat.Key, codexsup.Input{Text: "Fix it.", Interactive: true})
	check(err)
	for event, err := range turn.Events(ctx) {
		check(err)
		switch event.Type {
		case codexsup.EventRequest:
			fmt.Println("approving a", event.Request.Kind)
			check(turn.Answer(ctx, event.Request.ID, codexsup.Answer{Decision: codexsup.Accept}))
		case codexsup.EventDelta:
			fmt.Print(event.Text)
		case codexsup.EventDone:
			fmt.Printf(" (%s)\n", event.Status)
		}
	}
	// Output:
	// approving a command
	// It rounds once now. (completed)
}

func ExampleSupervisor_Fork() {
	ctx := context.Background()
	sup, ref, done := sample(ctx, codexsup.Harness{})
	defer done()

	chat, err := sup.Continue(ctx, ref)
	check(err)
	turn, err := sup.Send(ctx, chat.Key, codexsup.Input{Text: "A wrong turn."})
	check(err)
	_, err = turn.Wait(ctx)
	check(err)

	history, err := sup.History(ctx, chat.Key, "")
	check(err)
	child, err := sup.Fork(ctx, chat.Key, history.Messages[2].ID)
	check(err)
	kept, err := sup.History(ctx, child.Key, "")
	check(err)
	fmt.Printf("the fork keeps %d of %d messages\n", len(kept.Messages), len(history.Messages))
	// Output: the fork keeps 2 of 4 messages
}

func ExampleSupervisor_Archive() {
	ctx := context.Background()
	sup, ref, done := sample(ctx, codexsup.Harness{})
	defer done()

	chat, err := sup.Continue(ctx, ref)
	check(err)
	confirmed := codexsup.ArchiveOptions{ConfirmNoOtherRunner: true}
	_, err = sup.Archive(ctx, ref, confirmed)
	fmt.Println("a pending branch keeps it:", errors.Is(err, codexsup.ErrBranchPending))

	check(sup.Abandon(ctx, chat.Key))
	_, err = sup.Archive(ctx, ref, confirmed)
	fmt.Println("archived:", err == nil)
	// Output:
	// a pending branch keeps it: true
	// archived: true
}

func ExampleSupervisor_As() {
	ctx := context.Background()
	sup, ref, done := sample(ctx, codexsup.Harness{})
	defer done()

	reader := sup.As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeRead}})
	_, err := reader.Continue(ctx, ref)
	fmt.Println(codexsup.AsError(err).Code, "-", err)
	// Output: forbidden - missing scope: operator.write
}

func ExampleHarness() {
	ctx := context.Background()
	harness := codexsup.Harness{Tools: []codexsup.Tool{{
		Name: "open_tickets", Description: "Counts the open tickets.",
		Run: func(context.Context, codexsup.ToolCall) (string, error) {
			fmt.Println("the model called open_tickets")
			return "3", nil
		},
	}}}
	sup, ref, done := sample(ctx, harness, codextest.CallTool("open_tickets", "{}"), codextest.Say("Three are open."))
	defer done()

	chat, err := sup.Continue(ctx, ref)
	check(err)
	turn, err := sup.Send(ctx, chat.Key, codexsup.Input{Text: "How many tickets are open?"})
	check(err)
	result, err := turn.Wait(ctx)
	check(err)
	fmt.Println(result.Text)
	// Output:
	// the model called open_tickets
	// Three are open.
}
