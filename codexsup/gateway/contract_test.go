package gateway

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// both runs one contract on the Supervisor and on the Client.
func both(t *testing.T, contract func(*testing.T, *fixture, codexsup.Service)) {
	t.Run("Supervisor", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		contract(t, f, f.sup)
	})
	t.Run("Client", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		contract(t, f, f.client(f.g.Token()))
	})
}

func collect[T any](items iter.Seq2[T, error]) (all []T, err error) {
	for item, err := range items {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}

func sameJSON(t testing.TB, what string, got, want any) {
	t.Helper()
	expect.Same(t, what, string(expect.Must(jsonx.Marshal(got))(t)), string(expect.Must(jsonx.Marshal(want))(t)))
}

func eventTypes(events []codexsup.Event) (types []codexsup.EventType) {
	for _, event := range events {
		if event.Type != codexsup.EventItem && event.Type != codexsup.EventNotice {
			types = append(types, event.Type)
		}
	}
	return types
}

func TestContractCatalog(t *testing.T) {
	both(t, func(t *testing.T, f *fixture, s codexsup.Service) {
		old := f.home.Add(codextest.Thread{Name: "Billing <b>\u2028\"x\"", Turns: []codextest.Turn{{User: "one", Assistant: "1"}, {User: "two", ToolOutput: "out", Assistant: "2"}}})
		recent := f.home.Add(codextest.Thread{})

		first := expect.Must(collect(s.List(f.ctx, codexsup.Query{Limit: 1})))(t)
		expect.Same(t, "the first row", first[0].Sessions[0].ThreadID, recent.ID)
		second := expect.Must(collect(s.List(f.ctx, codexsup.Query{Cursors: map[string]string{codexsup.LocalHost: first[0].NextCursor}})))(t)
		expect.Same(t, "the second row's title", second[0].Sessions[0].Name, old.Name)
		search := codexsup.Query{Search: "billing"}
		expect.Same(t, "a search", expect.Must(collect(s.List(f.ctx, search)))(t), expect.Must(collect(f.sup.List(f.ctx, search)))(t))
		expect.Same(t, "an unknown host's list", len(expect.Must(collect(s.List(f.ctx, codexsup.Query{HostIDs: []string{"node:none"}})))(t)), 0)
		expect.Refused(t, expect.ErrOf(collect(s.List(f.ctx, codexsup.Query{Limit: 101}))), codexsup.ErrInvalidArgument)

		ref := codexsup.Ref{ThreadID: codexsup.ShortID(old.ID)}
		page := expect.Must(s.Transcript(f.ctx, ref, codexsup.Page{}))(t)
		expect.Same(t, "the number of turns", len(page.Turns), 2)
		sameJSON(t, "the transcript", page, expect.Must(f.sup.Transcript(f.ctx, ref, codexsup.Page{}))(t))
		expect.Refused(t, expect.ErrOf(s.Transcript(f.ctx, codexsup.Ref{ThreadID: "nonsense"}, codexsup.Page{})), codexsup.ErrInvalidArgument)
		if len(expect.Must(s.Diagnose(f.ctx, codexsup.Ref{}))(t).Findings) == 0 {
			t.Error("a diagnosis found nothing")
		}

		changes, stop := iter.Pull2(s.Watch(f.ctx, codexsup.Query{}))
		defer stop()
		change := func() codexsup.Change {
			change, err, _ := changes()
			expect.OK(t, err)
			return change
		}
		expect.Same(t, "the first change", change().Type, codexsup.ChangeReady)
		expect.Refused(t, expect.ErrOf(s.Archive(f.ctx, ref, codexsup.ArchiveOptions{})), codexsup.ErrConfirmationRequired)
		expect.Same(t, "a dry run", expect.Must(s.Archive(f.ctx, ref, codexsup.ArchiveOptions{DryRun: true}))(t).ThreadID, old.ID)
		expect.Same(t, "an archive", expect.Must(s.Archive(f.ctx, ref, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true}))(t).ThreadID, old.ID)
		removed := change()
		for removed.Type != codexsup.ChangeRemoved {
			removed = change()
		}
		expect.Same(t, "the thread that went", removed.ThreadID, old.ID)
		expect.Refused(t, expect.ErrOf(collect(s.Watch(f.ctx, codexsup.Query{Agent: "nobody"}))), codexsup.AsError(expect.ErrOf(collect(f.sup.Watch(f.ctx, codexsup.Query{Agent: "nobody"})))))
	})
}

func TestContractThreadOfAnotherProcess(t *testing.T) {
	both(t, func(t *testing.T, f *fixture, s codexsup.Service) {
		other := f.home.Dial(t)
		ref := codexsup.Ref{ThreadID: expect.Must(codextest.NewThread(f.ctx, other, "first"))(t)}
		confirmed := codexsup.ArchiveOptions{ConfirmNoOtherRunner: true}
		got, want := expect.Refused(t, expect.ErrOf(s.Archive(f.ctx, ref, confirmed)), codexsup.ErrHeldElsewhere), codexsup.AsError(expect.ErrOf(f.sup.Archive(f.ctx, ref, confirmed)))
		sameJSON(t, "the refusal", got, want)

		// Whenever the follower starts, some turn comes after that.
		ctx, stop := context.WithCancel(f.ctx)
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			for ctx.Err() == nil {
				_, _ = codextest.RunTurn(ctx, other, ref.ThreadID, "again")
			}
		}()
		defer func() { stop(); <-stopped }()
		for event, err := range s.Follow(f.ctx, ref) {
			expect.OK(t, err)
			if event.Entry != nil && event.Entry.Text == codextest.Echo("again") {
				return
			}
		}
		t.Fatal("the follower missed every turn")
	})
}

func TestContractBranch(t *testing.T) {
	both(t, func(t *testing.T, f *fixture, s codexsup.Service) {
		ref := codexsup.Ref{ThreadID: f.home.Add(codextest.Thread{Name: "source"}).ID}
		chat := expect.Must(s.Continue(f.ctx, ref))(t)
		expect.Same(t, "the Chat", chat, expect.Must(f.sup.Continue(f.ctx, ref))(t))
		expect.OK(t, s.Abandon(f.ctx, chat.Key))
		expect.Same(t, "the Chats", expect.Must(s.Chats(f.ctx))(t), []codexsup.Chat{})
		key := expect.Must(s.Continue(f.ctx, ref))(t).Key

		f.home.Model.Enqueue(codextest.Stream("a", "b", "c"))
		in := codexsup.Input{Text: "go", IdempotencyKey: "k1"}
		turn := expect.Must(s.Send(f.ctx, key, in))(t)
		expect.Same(t, "the turn's id", turn.ID(), "k1")
		expect.Must(expect.Must(f.sup.Attach(f.ctx, key, "k1"))(t).Wait(f.ctx))(t)
		events := expect.Must(collect(turn.Events(f.ctx)))(t)
		expect.Same(t, "the events, read after the end", eventTypes(events), []codexsup.EventType{"started", "delta", "delta", "delta", "done"})
		expect.Same(t, "the events, read again", expect.Must(collect(turn.Events(f.ctx)))(t), events)
		expect.Same(t, "a repeated Send", expect.Must(expect.Must(s.Send(f.ctx, key, in))(t).Wait(f.ctx))(t), codexsup.Result{Status: codexsup.Completed, Text: "abc"})
		expect.Same(t, "the model's requests", f.home.Model.Count(), 1)
		expect.OK(t, turn.Interrupt(f.ctx))

		expect.Same(t, "a side question", expect.Must(expect.Must(s.Ask(f.ctx, key, codexsup.Input{Text: "why"}))(t).Wait(f.ctx))(t).Status, codexsup.Completed)
		f.home.Model.Enqueue(codextest.Fail("broken"))
		failed, err := expect.Must(s.Send(f.ctx, key, codexsup.Input{Text: "fail"}))(t).Wait(f.ctx)
		expect.Refused(t, err, codexsup.ErrTurnFailed)
		expect.Same(t, "a failed turn", failed.Status, codexsup.Failed)
		expect.Refused(t, expect.ErrOf(s.Send(f.ctx, key, codexsup.Input{Text: " "})), codexsup.ErrInvalidArgument)
		expect.Refused(t, expect.ErrOf(s.Send(f.ctx, key, codexsup.Input{Text: strings.Repeat("x", 26<<20)})), codexsup.ErrTooLarge)
		expect.Refused(t, expect.ErrOf(s.Attach(f.ctx, key, "")), codexsup.ErrNotFound)

		history := expect.Must(s.History(f.ctx, key, ""))(t)
		expect.Same(t, "the history", history, expect.Must(f.sup.History(f.ctx, key, ""))(t))
		last := history.Messages[len(history.Messages)-1]
		expect.Same(t, "the messages after the last", expect.Must(s.History(f.ctx, key, last.ID))(t).Messages, []codexsup.Message{})
		expect.Same(t, "a fork's parent", expect.Must(s.Fork(f.ctx, key, last.ID))(t).ParentKey, key)
		expect.Same(t, "the released thread", expect.Must(s.Release(f.ctx, key))(t).ThreadID, history.ThreadID)

		expect.Same(t, "a new title", expect.Must(s.Patch(f.ctx, key, codexsup.ChatPatch{Title: new("")}))(t).Title, "")
		expect.Refused(t, expect.ErrOf(s.Patch(f.ctx, key, codexsup.ChatPatch{Model: new("")})), codexsup.ErrChatLocked)
		expect.Refused(t, s.Reset(f.ctx, key), codexsup.ErrChatLocked)
		expect.Refused(t, s.Delete(f.ctx, key), codexsup.ErrChatLocked)
		plain := expect.Must(s.NewChat(f.ctx, codexsup.ChatOptions{Name: "plain", Model: "m"}))(t)
		expect.Same(t, "an ordinary Chat", []string{plain.Key, plain.Model}, []string{"agent:main:plain", "m"})
		expect.OK(t, s.Reset(f.ctx, plain.Key))
		expect.OK(t, s.Delete(f.ctx, plain.Key))
		expect.Refused(t, expect.ErrOf(s.History(f.ctx, plain.Key, "")), codexsup.ErrNotFound)
	})
}

func TestContractRunningTurn(t *testing.T) {
	both(t, func(t *testing.T, f *fixture, s codexsup.Service) {
		f.home.Configure(`approval_policy = "on-request"`)
		key := f.chat()
		held := codextest.Hold(codextest.Say("never"))
		defer held.Release()
		f.home.Model.Enqueue(codextest.Command("echo approved"), held.Reply)
		turn := expect.Must(s.Send(f.ctx, key, codexsup.Input{Text: "run it", Interactive: true}))(t)
		var asked codexsup.Request
		for event, err := range turn.Events(f.ctx) {
			if expect.OK(t, err); event.Request != nil {
				asked = *event.Request
				break
			}
		}
		expect.Same(t, "the waiting requests", expect.Must(turn.Requests(f.ctx))(t), []codexsup.Request{asked})
		expect.Refused(t, expect.ErrOf(s.Send(f.ctx, key, codexsup.Input{Text: "too soon"})), codexsup.ErrChatBusy)

		impatient, leave := context.WithCancel(f.ctx)
		leave()
		if _, err := turn.Wait(impatient); !errors.Is(err, context.Canceled) {
			t.Fatalf("a cancelled wait gave %v", err)
		}

		attached := expect.Must(s.Attach(f.ctx, key, ""))(t)
		expect.Same(t, "the running turn", attached.ID(), turn.ID())
		expect.Refused(t, attached.Answer(f.ctx, asked.ID, codexsup.Answer{Decision: "maybe"}), codexsup.ErrInvalidArgument)
		expect.OK(t, attached.Answer(f.ctx, asked.ID, codexsup.Answer{Decision: codexsup.Accept}))
		expect.Refused(t, turn.Answer(f.ctx, asked.ID, codexsup.Answer{Decision: codexsup.Decline}), codexsup.ErrNotFound)
		receive(f, held.Started)
		if !slices.ContainsFunc(f.home.Model.Last().ToolOutputs, func(out string) bool { return strings.Contains(out, "approved") }) {
			t.Fatal("the approved command did not run")
		}

		others := make(chan []codexsup.Event, 2)
		for range cap(others) {
			go func() {
				events, _ := collect(turn.Events(f.ctx))
				others <- events
			}()
		}
		expect.OK(t, turn.Interrupt(f.ctx))
		events := expect.Must(collect(attached.Events(f.ctx)))(t)
		expect.Same(t, "the events", eventTypes(events), []codexsup.EventType{"started", "request", "resolved", "done"})
		expect.Same(t, "the end", events[len(events)-1].Status, codexsup.Interrupted)
		for range cap(others) {
			expect.Same(t, "another reader's events", receive(f, others), events)
		}
	})
}
