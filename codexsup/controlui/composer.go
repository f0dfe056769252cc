package controlui

import (
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

func (c call) input() codexsup.Input {
	return codexsup.Input{Text: c.field("text"), IdempotencyKey: c.field("once"), Interactive: true}
}

func (c call) send() (outcome, error) {
	turn, err := c.Service.Send(c.ctx, c.field("key"), c.input())
	if err == nil && strings.HasPrefix(strings.TrimSpace(c.field("text")), "/") {
		c.keepAside(c.field("key"), turn.ID(), "Command", c.field("text"))
	}
	return outcome{}, err
}

func (c call) ask() (outcome, error) {
	turn, err := c.Service.Ask(c.ctx, c.field("key"), c.input())
	if err == nil {
		c.keepAside(c.field("key"), turn.ID(), "Side question", c.field("text"))
	}
	return outcome{}, err
}

func (c call) stop() (outcome, error) {
	turn, err := c.turn(c.ctx, c.turnRef())
	if err != nil {
		return outcome{}, err
	}
	return outcome{}, turn.Interrupt(c.ctx)
}
