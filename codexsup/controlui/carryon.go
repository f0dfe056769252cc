package controlui

import (
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

func (c call) continueThread() (outcome, error) {
	mode := codexsup.Mode(c.field("mode"))
	chat, err := c.Service.ContinueWith(c.ctx, refIn(c.Form), codexsup.ContinueOptions{
		Mode: mode, Fresh: c.Form.Has("fresh") && mode != codexsup.ContinueInPlace, Cwd: c.trimmed("cwd"), AllowProviderChange: c.Form.Has("provider"),
	})
	if chat.Warning != "" {
		return outcome{Dialog: render("forewarning", chat)}, err
	}
	return outcome{Go: chatAddress(chat.Key)}, err
}

// fork takes the draft from the store, since the page may hold only its start.
func (c call) fork() (outcome, error) {
	m, err := c.message(c.ctx, c.field("key"), c.field("message"))
	if err != nil {
		return outcome{}, err
	}
	chat, err := c.Service.Fork(c.ctx, c.field("key"), m.ID)
	forked := outcome{Go: chatAddress(chat.Key), Draft: m.Text}
	if len(m.Images) > 0 {
		forked.Toast = "The draft has the message's text. Add its images again."
	}
	return forked, err
}

func (c call) release() (outcome, error) {
	handoff, err := c.Service.Release(c.ctx, c.field("key"))
	return outcome{Dialog: render("released", handoff)}, err
}

func (c call) closeChat() (outcome, error) {
	handoff, err := c.Service.CloseChat(c.ctx, c.field("key"))
	if handoff.Command == "" {
		return outcome{Go: "./", Toast: "Closed the Chat."}, err
	}
	return outcome{Dialog: render("closed", handoff)}, err
}

func (c call) patch() (outcome, error) {
	given := func(name string) *string {
		if !c.Form.Has(name) {
			return nil
		}
		return new(strings.TrimSpace(c.field(name)))
	}
	_, err := c.Service.Patch(c.ctx, c.field("key"), codexsup.ChatPatch{
		Title: given("title"), Model: given("model"), Effort: given("effort"), Cwd: given("cwd"), AllowProviderChange: c.Form.Has("provider"),
	})
	return outcome{}, err
}

func (c call) rename() (outcome, error) {
	if c.Form.Has("key") {
		return c.patch()
	}
	return outcome{}, c.Service.Rename(c.ctx, refIn(c.Form), c.trimmed("title"))
}
