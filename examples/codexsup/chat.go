package main

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupChats, 30, "chat", "Send a message and stream the reply, or talk at a prompt.", &chatCommand{})
	register(groupChats, 40, "ask", "Ask a side question that leaves the Chat unchanged.", &askCommand{})
}

type chatCommand struct {
	Target         oneChat  `embed:""`
	Text           *string  `arg:"" optional:"" help:"The message, or - for standard input. Without it, a running turn is joined, and a terminal gets a prompt."`
	Image          []string `placeholder:"FILE" sep:"none" help:"Send this PNG, JPEG, GIF or WebP picture too. It can be repeated."`
	Detach         bool     `help:"Leave the turn running, with its requests waiting for an answer."`
	Steer          bool     `xor:"when" help:"If a turn is running, add the message to it."`
	Queue          bool     `xor:"when" help:"If a turn is running, send the message after it."`
	IdempotencyKey string   `placeholder:"KEY" help:"Makes the command safe to repeat: one key runs one turn."`
	Literal        bool     `help:"Send the text to the model even if it is a command such as /codex status."`
}

func (c *chatCommand) Run(ctx context.Context, a *app) error {
	in, err := c.input(ctx, a)
	if err != nil {
		return err
	}
	service, key, err := c.Target.connect(ctx, a, codexsup.ScopeWrite)
	switch {
	case err != nil:
		return err
	case c.Text == nil && a.Keyboard != nil:
		return (&prompt{a: a, service: service, key: key, next: in, shown: map[string]bool{}}).run(ctx)
	case c.Text == nil:
		turn, err := service.Attach(ctx, key, "")
		if errors.Is(err, codexsup.ErrNotFound) {
			return usage("no turn is running, and there is no terminal to prompt on; give the message, or - to read it from standard input")
		} else if err != nil {
			return err
		}
		return (&attendance{a: a, turn: turn, guest: true, outlivesUs: true}).run(ctx)
	case c.Detach:
		return c.adviseIfBusy(a.detach(ctx, service, key, in))
	}
	turn, err := a.send(ctx, service, key, in)
	if err != nil {
		return c.adviseIfBusy(err)
	}
	return (&attendance{a: a, turn: turn, outlivesUs: servedElsewhere(service)}).run(ctx)
}

func (c *chatCommand) adviseIfBusy(err error) error {
	if errors.Is(err, codexsup.ErrChatBusy) && !c.Steer && !c.Queue {
		return codexsup.ErrChatBusy.Errorf("%v; or add --steer to join the running turn, or --queue to follow it", err)
	}
	return err
}

func (c *chatCommand) input(ctx context.Context, a *app) (in codexsup.Input, err error) {
	in = codexsup.Input{IdempotencyKey: c.IdempotencyKey, Literal: c.Literal, Steer: c.Steer, Queue: c.Queue, Interactive: a.Keyboard != nil || c.Detach}
	switch {
	case c.Text != nil:
		if in.Text, err = messageText(ctx, *c.Text); err != nil {
			return in, err
		}
	case c.IdempotencyKey != "":
		return in, usage("--idempotency-key names one message; give that message too")
	case c.Detach, a.Keyboard == nil && (c.Steer || c.Queue || len(c.Image) > 0):
		return in, usage("there is no message to send; give one, or - to read it from standard input")
	}
	in.Images, err = readImages(c.Image)
	return in, err
}

type askCommand struct {
	Target oneChat `embed:""`
	Text   string  `arg:"" help:"The question, or - for standard input."`
}

func (c *askCommand) Run(ctx context.Context, a *app) error {
	text, err := messageText(ctx, c.Text)
	if err != nil {
		return err
	}
	service, key, err := c.Target.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	var turn codexsup.Turn
	err = a.begin(func() (err error) {
		turn, err = service.Ask(ctx, key, codexsup.Input{Text: text})
		return err
	})
	if err != nil {
		return err
	}
	return (&attendance{a: a, turn: turn, aside: true}).run(ctx)
}
