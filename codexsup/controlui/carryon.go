package controlui

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

func (c call) continueThread() (outcome, error) {
	chat, err := c.Service.Continue(c.ctx, refIn(c.PostForm))
	return outcome{Go: chatAddress(chat.Key)}, err
}

// fork takes the draft from the store, since the page may hold only its start.
func (c call) fork() (outcome, error) {
	history, err := c.Service.History(c.ctx, c.field("key"), "")
	if err != nil {
		return outcome{}, err
	}
	chat, err := c.Service.Fork(c.ctx, c.field("key"), c.field("message"))
	done := outcome{Go: chatAddress(chat.Key)}
	if i := slices.IndexFunc(history.Messages, func(m codexsup.Message) bool { return m.ID == c.field("message") }); i >= 0 {
		done.Draft = history.Messages[i].Text
	}
	return done, err
}

func (c call) release() (outcome, error) {
	handoff, err := c.Service.Release(c.ctx, c.field("key"))
	return outcome{Dialog: render("released", handoff)}, err
}

func (c call) abandon() (outcome, error) {
	return outcome{Go: "./"}, c.Service.Abandon(c.ctx, c.field("key"))
}

func (c call) rename() (outcome, error) {
	_, err := c.Service.Patch(c.ctx, c.field("key"), codexsup.ChatPatch{Title: new(strings.TrimSpace(c.field("title")))})
	return outcome{}, err
}
