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
	same(t, what, string(must(jsonx.Marshal(got))(t)), string(must(jsonx.Marshal(want))(t)))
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

		first := must(collect(s.List(f.ctx, codexsup.Query{Limit: 1})))(t)
		same(t, "the first row", first[0].Sessions[0].ThreadID, recent.ID)
		second := must(collect(s.List(f.ctx, codexsup.Query{Cursors: map[string]string{codexsup.LocalHost: first[0].NextCursor}})))(t)
		same(t, "the second row's title", second[0].Sessions[0].Name, old.Name)
		search := codexsup.Query{Search: "billing"}
		same(t, "a search", must(collect(s.List(f.ctx, search)))(t), must(collect(f.sup.List(f.ctx, search)))(t))
		same(t, "an unknown host's list", len(must(collect(s.List(f.ctx, codexsup.Query{HostIDs: []string{"node:none"}})))(t)), 0)
		f.refused(errOf(collect(s.List(f.ctx, codexsup.Query{Limit: 101}))), codexsup.ErrInvalidArgument)

		ref := codexsup.Ref{ThreadID: codexsup.ShortID(old.ID)}
		page := must(s.Transcript(f.ctx, ref, codexsup.Page{}))(t)
		same(t, "the number of turns", len(page.Turns), 2)
		sameJSON(t, "the transcript", page, must(f.sup.Transcript(f.ctx, ref, codexsup.Page{}))(t))
		f.refused(errOf(s.Transcript(f.ctx, codexsup.Ref{ThreadID: "nonsense"}, codexsup.Page{})), codexsup.ErrInvalidArgument)
		if len(must(s.Diagnose(f.ctx, codexsup.Ref{}))(t).Findings) == 0 {
			t.Error("a diagnosis found nothing")
		}

		changes, stop := iter.Pull2(s.Watch(f.ctx, codexsup.Query{}))
		defer stop()
		change := func() codexsup.Change {
			change, err, _ := changes()
			f.ok(err)
			return change
		}
		same(t, "the first change", change().Type, codexsup.ChangeReady)
		f.refused(errOf(s.Archive(f.ctx, ref, codexsup.ArchiveOptions{})), codexsup.ErrConfirmationRequired)
		same(t, "a dry run", must(s.Archive(f.ctx, ref, codexsup.ArchiveOptions{DryRun: true}))(t).ThreadID, old.ID)
		same(t, "an archive", must(s.Archive(f.ctx, ref, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true}))(t).ThreadID, old.ID)
		removed := change()
		for removed.Type != codexsup.ChangeRemoved {
			removed = change()
		}
		same(t, "the thread that went", removed.ThreadID, old.ID)
		f.refused(errOf(collect(s.Watch(f.ctx, codexsup.Query{Agent: "nobody"}))), codexsup.AsError(errOf(collect(f.sup.Watch(f.ctx, codexsup.Query{Agent: "nobody"})))))
	})
}

func TestContractThreadOfAnotherProcess(t *testing.T) {
	both(t, func(t *testing.T, f *fixture, s codexsup.Service) {
		other := f.home.Dial(t)
		ref := codexsup.Ref{ThreadID: must(codextest.NewThread(f.ctx, other, "first"))(t)}
		confirmed := codexsup.ArchiveOptions{ConfirmNoOtherRunner: true}
		got, want := f.refused(errOf(s.Archive(f.ctx, ref, confirmed)), codexsup.ErrHeldElsewhere), codexsup.AsError(errOf(f.sup.Archive(f.ctx, ref, confirmed)))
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
			f.ok(err)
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
		chat := must(s.Continue(f.ctx, ref))(t)
		same(t, "the Chat", chat, must(f.sup.Continue(f.ctx, ref))(t))
		f.ok(s.Abandon(f.ctx, chat.Key))
		same(t, "the Chats", must(s.Chats(f.ctx))(t), []codexsup.Chat{})
		key := must(s.Continue(f.ctx, ref))(t).Key

		f.home.Model.Enqueue(codextest.Stream("a", "b", "c"))
		in := codexsup.Input{Text: "go", IdempotencyKey: "k1"}
		turn := must(s.Send(f.ctx, key, in))(t)
		same(t, "the turn's id", turn.ID(), "k1")
		must(must(f.sup.Attach(f.ctx, key, "k1"))(t).Wait(f.ctx))(t)
		events := must(collect(turn.Events(f.ctx)))(t)
		same(t, "the events, read after the end", eventTypes(events), []codexsup.EventType{"started", "delta", "delta", "delta", "done"})
		same(t, "the events, read again", must(collect(turn.Events(f.ctx)))(t), events)
		same(t, "a repeated Send", must(must(s.Send(f.ctx, key, in))(t).Wait(f.ctx))(t), codexsup.Result{Status: codexsup.Completed, Text: "abc"})
		same(t, "the model's requests", f.home.Model.Count(), 1)
		f.ok(turn.Interrupt(f.ctx))

		same(t, "a side question", must(must(s.Ask(f.ctx, key, codexsup.Input{Text: "why"}))(t).Wait(f.ctx))(t).Status, codexsup.Completed)
		f.home.Model.Enqueue(codextest.Fail("broken"))
		failed, err := must(s.Send(f.ctx, key, codexsup.Input{Text: "fail"}))(t).Wait(f.ctx)
		f.refused(err, codexsup.ErrTurnFailed)
		same(t, "a failed turn", failed.Status, codexsup.Failed)
		f.refused(errOf(s.Send(f.ctx, key, codexsup.Input{Text: " "})), codexsup.ErrInvalidArgument)
		f.refused(errOf(s.Send(f.ctx, key, codexsup.Input{Text: strings.Repeat("x", 26<<20)})), codexsup.ErrTooLarge)
		f.refused(errOf(s.Attach(f.ctx, key, "")), codexsup.ErrNotFound)

		history := must(s.History(f.ctx, key, ""))(t)
		same(t, "the history", history, must(f.sup.History(f.ctx, key, ""))(t))
		last := history.Messages[len(history.Messages)-1]
		same(t, "the messages after the last", must(s.History(f.ctx, key, last.ID))(t).Messages, []codexsup.Message{})
		same(t, "a fork's parent", must(s.Fork(f.ctx, key, last.ID))(t).ParentKey, key)
		same(t, "the released thread", must(s.Release(f.ctx, key))(t).ThreadID, history.ThreadID)

		same(t, "a new title", must(s.Patch(f.ctx, key, codexsup.ChatPatch{Title: new("")}))(t).Title, "")
		f.refused(errOf(s.Patch(f.ctx, key, codexsup.ChatPatch{Model: new("")})), codexsup.ErrChatLocked)
		f.refused(s.Reset(f.ctx, key), codexsup.ErrChatLocked)
		f.refused(s.Delete(f.ctx, key), codexsup.ErrChatLocked)
		plain := must(s.NewChat(f.ctx, codexsup.ChatOptions{Name: "plain", Model: "m"}))(t)
		same(t, "an ordinary Chat", []string{plain.Key, plain.Model}, []string{"agent:main:plain", "m"})
		f.ok(s.Reset(f.ctx, plain.Key))
		f.ok(s.Delete(f.ctx, plain.Key))
		f.refused(errOf(s.History(f.ctx, plain.Key, "")), codexsup.ErrNotFound)
	})
}

func TestContractRunningTurn(t *testing.T) {
	both(t, func(t *testing.T, f *fixture, s codexsup.Service) {
		f.home.Configure(`approval_policy = "on-request"`)
		key := f.chat()
		held := codextest.Hold(codextest.Say("never"))
		defer held.Release()
		f.home.Model.Enqueue(codextest.Command("echo approved"), held.Reply)
		turn := must(s.Send(f.ctx, key, codexsup.Input{Text: "run it", Interactive: true}))(t)
		var asked codexsup.Request
		for event, err := range turn.Events(f.ctx) {
			if f.ok(err); event.Request != nil {
				asked = *event.Request
				break
			}
		}
		same(t, "the waiting requests", must(turn.Requests(f.ctx))(t), []codexsup.Request{asked})
		f.refused(errOf(s.Send(f.ctx, key, codexsup.Input{Text: "too soon"})), codexsup.ErrChatBusy)

		impatient, leave := context.WithCancel(f.ctx)
		leave()
		if _, err := turn.Wait(impatient); !errors.Is(err, context.Canceled) {
			t.Fatalf("a cancelled wait gave %v", err)
		}

		attached := must(s.Attach(f.ctx, key, ""))(t)
		same(t, "the running turn", attached.ID(), turn.ID())
		f.refused(attached.Answer(f.ctx, asked.ID, codexsup.Answer{Decision: "maybe"}), codexsup.ErrInvalidArgument)
		f.ok(attached.Answer(f.ctx, asked.ID, codexsup.Answer{Decision: codexsup.Accept}))
		f.refused(turn.Answer(f.ctx, asked.ID, codexsup.Answer{Decision: codexsup.Decline}), codexsup.ErrNotFound)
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
		f.ok(turn.Interrupt(f.ctx))
		events := must(collect(attached.Events(f.ctx)))(t)
		same(t, "the events", eventTypes(events), []codexsup.EventType{"started", "request", "resolved", "done"})
		same(t, "the end", events[len(events)-1].Status, codexsup.Interrupted)
		for range cap(others) {
			same(t, "another reader's events", receive(f, others), events)
		}
	})
}
