package controlui

import "github.com/codexsup/go-sdk/codexsup"

func (c call) newChat() (outcome, error) {
	chat, err := c.Service.NewChat(c.ctx, codexsup.ChatOptions{Title: c.trimmed("title"), Cwd: c.trimmed("cwd"), Model: c.trimmed("model")})
	return outcome{Go: chatAddress(chat.Key)}, err
}

func (c call) resetChat() (outcome, error) {
	return toast("Emptied the Chat."), c.Service.Reset(c.ctx, c.field("key"))
}

func (c call) deleteChat() (outcome, error) {
	return outcome{Go: "./", Toast: "Deleted the Chat."}, c.Service.Delete(c.ctx, c.field("key"))
}
