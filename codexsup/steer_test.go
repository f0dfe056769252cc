package codexsup_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
)

func TestASteerJoinsTheTurnOnceAndInOrder(t *testing.T) {
	t.Parallel()
	for _, from := range []string{"here", "another process"} {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			key, sup := f.chat(), f.sup()
			if from != "here" {
				sup = f.open()
			}
			f.home.Model.Enqueue(codextest.Say("on it").Then(codextest.Command("true")), codextest.Say("both done"))
			turn := f.send(key, codexsup.Input{Text: "work", Interactive: true})
			request := f.asks(turn)

			in := codexsup.Input{Text: "also this", Steer: true, IdempotencyKey: "s"}
			steer := expect.Must(sup.Send(f.ctx, key, in))(t)
			expect.Must(sup.Send(f.ctx, key, in))(t)
			f.eventually("Codex has the steer", func() bool { return f.message(key, "also this").Delivery != model.Queued })
			f.ok(turn.Answer(f.ctx, request.ID, codexsup.Answer{Decision: codexsup.Accept}))
			same(t, "the turn's reply", f.ends(turn).Text, "both done")
			same(t, "the steer's reply", f.ends(steer).Text, "both done")
			same(t, "a repeat's reply", f.ends(f.send(key, in)).Text, "both done")

			same(t, "the steers in the model's input", f.home.Model.Last().Count("also this"), 1)
			var texts []string
			for _, m := range f.history(key).Messages[2:] {
				texts = append(texts, m.Text)
			}
			sameList(t, "the log", texts, "work", "on it", "also this", "both done")
			m := f.message(key, "also this")
			same(t, "it is a delivered steer", m.Steered && m.Delivery == model.Delivered && !m.CanFork, true)
		})
	}
}

func TestAReplyThatASteerCutsShortStaysInTheHistory(t *testing.T) {
	onEachServer(t, func(t *testing.T, f *fixture) {
		// Codex has the steer once the turn's operation has gone on to its next effect.
		var steering atomic.Bool
		steered := make(chan struct{})
		f.opts.Logger = slog.New(beforeEffect{slog.DiscardHandler, func(kind model.Kind) {
			if kind == model.SteerTurn {
				steering.Store(true)
			} else if kind == model.AwaitTurn && steering.Swap(false) {
				close(steered)
			}
		}})
		key, held := f.chat(), codextest.HoldBetween("Half", " and half")
		f.home.Model.Enqueue(held.Reply, codextest.Say("Half again"))
		turn := f.send(key, codexsup.Input{Text: "work"})
		for event, err := range turn.Events(f.ctx) {
			if f.ok(err); event.Type == codexsup.EventDelta {
				break
			}
		}
		f.send(key, codexsup.Input{Text: "rather this", Steer: true})
		want := "Half"
		if f.home.Dial(t).Info().Version == codextest.OldestVersion {
			// It lets the reply end first.
			want = "Half and half"
			<-steered
			held.Release()
		}
		same(t, "the reply", f.ends(turn).Text, "Half again")
		sameList(t, "the replies", f.said(key, "assistant")[1:], want, "Half again")
	})
}

func TestASteerThatAStopOvertakesIsDeliveredOrShownAsUndelivered(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*fixture, codexsup.Turn, string){
		"stop": func(f *fixture, turn codexsup.Turn, _ string) { f.ok(turn.Interrupt(f.ctx)) },
		"cancel": func(f *fixture, turn codexsup.Turn, id string) {
			f.ok(turn.Answer(f.ctx, id, codexsup.Answer{Decision: codexsup.Cancel}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			key := f.chat()
			f.home.Model.Enqueue(codextest.Command("true"))
			turn := f.send(key, codexsup.Input{Text: "work", Interactive: true})
			request := f.asks(turn)
			f.say(key, "/codex steer mind the gap")
			queued := f.send(key, codexsup.Input{Text: "afterwards", Queue: true})
			f.eventually("Codex has the steer", func() bool { return f.message(key, "mind the gap").Delivery != model.Queued })
			end(f, turn, request.ID)
			same(t, "the cause", f.ends(turn).Cause, codexsup.CauseStopped)
			f.refused(expect.ErrOf(queued.Wait(f.ctx)), codexsup.ErrUnavailable)

			f.say(key, "next")
			want := map[int]model.Delivery{0: model.Undelivered, 1: model.Delivered}[f.home.Model.Last().Count("mind the gap")]
			same(t, "the steer's fate", f.message(key, "mind the gap").Delivery, want)
			same(t, "the queued message's fate", f.message(key, "afterwards").Delivery, model.Undelivered)
			same(t, "the queued message in the model's input", f.home.Model.Last().Count("afterwards"), 0)
		})
	}
}

func TestQueuedMessagesRunInOrderAfterTheTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	_, held := f.hold(key, codexsup.Input{Text: "first"})
	second := f.send(key, codexsup.Input{Text: "second", Queue: true})
	third := expect.Must(f.open().Send(f.ctx, key, codexsup.Input{Text: "third", Queue: true}))(t)
	// A writer's steer would get an admin's tools, so it follows instead.
	writer := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}})
	fourth := expect.Must(writer.Send(f.ctx, key, codexsup.Input{Text: "fourth", Steer: true}))(t)
	same(t, "the number that wait", f.describe(key).Queued, 3)

	held.Release()
	for text, turn := range map[string]codexsup.Turn{"second": second, "third": third, "fourth": fourth} {
		same(t, "the reply", f.ends(turn).Text, codextest.Echo(text))
	}
	sameList(t, "the prompts", f.said(key, "user"), "from the source", "first", "second", "third", "fourth")
	sameList(t, "the replies", f.said(key, "assistant"), "re from the source", "held reply", codextest.Echo("second"), codextest.Echo("third"), codextest.Echo("fourth"))
	same(t, "a queued message with no turn running", f.ends(f.send(key, codexsup.Input{Text: "now", Queue: true})).Text, codextest.Echo("now"))
}

func TestAQueuedMessageOfARevokedSenderDoesNotRun(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	turn, held := f.hold(key, codexsup.Input{Text: "first"})
	authority, revoke := context.WithCancel(f.ctx)
	guest := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}, Authority: authority})
	expect.Must(guest.Send(f.ctx, key, codexsup.Input{Text: "the guest's", Queue: true}))(t)
	revoke()
	held.Release()
	f.ends(turn)
	same(t, "its fate", f.message(key, "the guest's").Delivery, model.Undelivered)
	same(t, "the model's requests", f.home.Model.Count(), 1)
}

func TestImagesReachTheModelAndStayInTheChat(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	_, encoded, _ := strings.Cut(codextest.Image, ",")
	png := expect.Must(base64.StdEncoding.DecodeString(encoded))(t)
	in := codexsup.Input{Text: "look", IdempotencyKey: "k", Images: []codexsup.Image{{Data: png}}}
	f.ends(f.send(key, in))
	input := f.home.Model.Last().Input
	same(t, "the images in the model's input", len(input[len(input)-1].Images), 1)

	f.say(key, "and now?")
	child := f.fork(key, f.messageID(key, "and now?")).Key
	image := expect.Must(f.sup().Image(f.ctx, child, f.message(child, "look").Images[0].ID))(t)
	same(t, "the image in a fork", bytes.Equal(image.Data, png) && image.Type == "image/png", true)

	for want, images := range map[*codexsup.Error][]codexsup.Image{
		codexsup.ErrInvalidArgument: {{Data: []byte("<svg/>")}},
		codexsup.ErrTooLarge:        {{Data: append(png, make([]byte, codexsup.MaxImageBytes)...)}},
	} {
		f.refused(expect.ErrOf(f.try(key, codexsup.Input{Text: "x", Images: images})), want)
	}
	in.Images = nil
	f.refused(expect.ErrOf(f.try(key, in)), codexsup.ErrInvalidArgument)
}
