package codexsup_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

func TestPanicInHostCodeFailsOnlyThatCall(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var badPrompt atomic.Bool
	f.opts.Agents = map[string]codexsup.Harness{"main": {
		Tools: []codexsup.Tool{
			{Name: "panics", Run: func(context.Context, codexsup.ToolCall) (string, error) { panic("a secret") }},
			{Name: "wraps", Run: func(context.Context, codexsup.ToolCall) (string, error) {
				return "", fmt.Errorf("looking up: %w", codexsup.AsError(fmt.Errorf("a secret")))
			}},
			{Name: "undecided", Offered: func(codexsup.Settings) bool { panic("a secret") }},
		},
		OnRequest: func(context.Context, codexsup.Chat, codexsup.Request) (codexsup.Answer, error) { panic("a secret") },
		Prompt: func(_ context.Context, _ codexsup.Chat, instructions string) (string, error) {
			if badPrompt.Load() {
				panic("a secret")
			}
			return instructions, nil
		},
	}}
	key := f.chat()
	badPrompt.Store(true)
	_, err := f.try(key, codexsup.Input{Text: "go"})
	same(t, "the message holds the panic", strings.Contains(f.refused(err, codexsup.ErrUnavailable).Message, "secret"), false)

	badPrompt.Store(false)
	f.home.Model.Enqueue(codextest.CallTool("panics", `{}`), codextest.CallTool("wraps", `{}`), codextest.Command("touch unasked"), codextest.Say("went on"))
	same(t, "the reply", f.say(key, "go"), "went on")
	same(t, "the model saw a cause", strings.Contains(strings.Join(f.home.Model.Last().ToolOutputs, ""), "secret"), false)
	same(t, "the command ran", exists(filepath.Join(f.home.Work, "unasked")), false)
}

func TestHostCodeThatIgnoresItsContextHoldsUpNeitherSendNorClose(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	entered := make(chan struct{})
	block := func() {
		entered <- struct{}{}
		<-f.ctx.Done()
	}
	var stuckPrompt atomic.Bool
	f.opts.Agents = map[string]codexsup.Harness{"main": {
		Tools: []codexsup.Tool{{Name: "stuck", Run: func(context.Context, codexsup.ToolCall) (string, error) {
			block()
			return "", nil
		}}},
		OnRequest: func(context.Context, codexsup.Chat, codexsup.Request) (codexsup.Answer, error) {
			block()
			return codexsup.Answer{}, nil
		},
		Prompt: func(_ context.Context, _ codexsup.Chat, instructions string) (string, error) {
			if stuckPrompt.Swap(false) {
				block()
			}
			return instructions, nil
		},
	}}
	key := f.chat()
	stuckPrompt.Store(true)
	ctx, leave := context.WithCancel(f.ctx)
	go func() {
		<-entered
		leave()
	}()
	_, err := f.sup().Send(ctx, key, codexsup.Input{Text: "never sent"})
	f.refused(err, codexsup.ErrUnavailable)

	for _, reply := range []codextest.Reply{codextest.CallTool("stuck", `{}`), codextest.Command("true")} {
		f.home.Model.Enqueue(reply)
		turn, err := f.sup().Send(f.ctx, key, codexsup.Input{Text: "go"})
		f.ok(err)
		<-entered
		f.ok(turn.Interrupt(f.ctx))
		_, err = turn.Wait(f.ctx)
		f.ok(err)
	}
	f.restart()
	f.ok(f.ctx.Err())
}
