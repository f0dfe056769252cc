package controlui

import (
	"encoding/base64"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/model"
)

func (c call) input() (codexsup.Input, error) {
	in := codexsup.Input{Text: c.field("text"), IdempotencyKey: c.field("once"), Interactive: true}
	for _, encoded := range c.Form["image"] {
		data, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || len(data) == 0 {
			return in, codexsup.ErrInvalidArgument.Errorf("an image did not arrive whole, so nothing was sent; add it again")
		}
		in.Images = append(in.Images, codexsup.Image{Data: data})
	}
	return in, nil
}

// send queues unless it was asked to steer, since a turn may have begun that the page does not show yet.
func (c call) send() (outcome, error) {
	in, err := c.input()
	if err != nil {
		return outcome{}, err
	}
	in.Steer = c.field("mode") == "steer"
	in.Queue = !in.Steer
	turn, err := c.Service.Send(c.ctx, c.field("key"), in)
	if err == nil && strings.HasPrefix(strings.TrimSpace(in.Text), "/") {
		c.keepAside(aside{chat: c.field("key"), turn: turn.ID(), label: "Command", text: in.Text})
		c.nudgeTabs()
	}
	return outcome{}, err
}

func (c call) ask() (outcome, error) {
	in, err := c.input()
	if err != nil {
		return outcome{}, err
	}
	turn, err := c.Service.Ask(c.ctx, c.field("key"), in)
	if err == nil {
		chat, _ := c.Service.Chat(c.ctx, c.field("key")) // the question has been asked, and is shown either way
		c.keepAside(aside{chat: c.field("key"), turn: turn.ID(), label: "Side question", text: in.Text, thread: chat.ThreadID})
	}
	return outcome{}, err
}

// resend sends a stored message again: one that never arrived under its own
// key, and one whose turn failed under a key that a second click shares.
func (c call) resend() (outcome, error) {
	key := c.field("key")
	m, err := c.message(c.ctx, key, c.field("message"))
	if err != nil {
		return outcome{}, err
	}
	in := codexsup.Input{Text: m.Text, IdempotencyKey: "again-" + m.ID, Interactive: true, Queue: true}
	if m.Delivery == model.Undelivered {
		in.IdempotencyKey = m.IdempotencyKey
	}
	for _, image := range m.Images {
		if image, err = c.Service.Image(c.ctx, key, image.ID); err != nil {
			return outcome{}, err
		}
		in.Images = append(in.Images, codexsup.Image{Data: image.Data})
	}
	_, err = c.Service.Send(c.ctx, key, in)
	return outcome{}, err
}

// stop ends the turn that the form names, or else whatever its Chat runs.
func (c call) stop() (outcome, error) {
	ref := c.turnRef()
	if ref.Turn == "" {
		_, err := c.Service.Stop(c.ctx, ref.Chat)
		return outcome{}, err
	}
	turn, err := c.turn(c.ctx, ref)
	if err != nil {
		return outcome{}, err
	}
	return outcome{}, turn.Interrupt(c.ctx)
}
