package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupChats, 30, "chat", "Send a message and stream the reply.", &chatCommand{})
	register(groupChats, 40, "ask", "Ask a side question that leaves the Chat unchanged.", &askCommand{})
}

type chatCommand struct {
	Target         oneChat `embed:""`
	Text           *string `arg:"" optional:"" help:"The message, or - for standard input. Without it, a terminal gets a prompt."`
	IdempotencyKey string  `placeholder:"KEY" help:"Makes the command safe to repeat: one key runs one turn."`
	Literal        bool    `help:"Send the text to the model even if it is a command such as /codex status."`
}

func (c *chatCommand) Run(ctx context.Context, a *app) (err error) {
	in := codexsup.Input{IdempotencyKey: c.IdempotencyKey, Literal: c.Literal, Interactive: a.Keyboard != nil}
	switch {
	case c.Text != nil:
		if in.Text, err = messageText(ctx, *c.Text); err != nil {
			return err
		}
	case a.Keyboard == nil:
		return usage("there is no terminal to prompt on; give the message, or - to read it from standard input")
	case c.IdempotencyKey != "":
		return usage("--idempotency-key names one message; give that message too")
	}
	service, key, err := c.Target.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	send := func(ctx context.Context) (codexsup.Turn, error) { return service.Send(ctx, key, in) }
	if c.Text != nil {
		return a.runTurn(ctx, send)
	}

	history, err := service.History(ctx, key, "")
	if err != nil {
		return err
	}
	a.deadline.stop()
	history.Messages = history.Messages[max(0, len(history.Messages)-2):]
	showHistory(a.Err, history)
	a.hint("\nCtrl-C interrupts a turn, Ctrl-D leaves, and /codex help lists the commands.")
	for {
		a.Err.Printf("\n")
		in.Text, err = a.Keyboard.Read(ctx, "> ")
		switch {
		case errors.Is(err, io.EOF), in.Text == "/exit", in.Text == "/quit":
			return nil
		case err != nil:
			return a.unlessStopped(err)
		case strings.TrimSpace(in.Text) != "":
			err := a.runTurn(ctx, send)
			if ctx.Err() != nil || a.Out.Failure() != nil {
				return err
			}
			a.report(err)
		}
	}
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
	return a.runTurn(ctx, func(ctx context.Context) (codexsup.Turn, error) {
		return service.Ask(ctx, key, codexsup.Input{Text: text})
	})
}
