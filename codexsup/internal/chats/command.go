package chats

import (
	"context"
	"strings"
	"unicode"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// command is an in-chat command, such as "/codex model gpt-5".
type command struct{ name, args string }

// parseCommand leaves any other text that begins with a slash to the model.
func parseCommand(text string) (command, bool) {
	switch first, rest := firstWord(text); strings.ToLower(first) {
	case "/codex":
		name, args := firstWord(rest)
		return command{strings.ToLower(name), args}, true
	case "/model":
		return command{"model", rest}, true
	case "/new", "/reset":
		return command{"/reset", rest}, true
	}
	return command{}, false
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

const commandHelp = "Commands, each after `/codex`:\n\n" +
	"- `status`: this Chat and its thread\n" +
	"- `model [NAME]`: show or change the model\n" +
	"- `fast [on|off|status]`: Codex's fast service tier\n" +
	"- `permissions [default|yolo|status]`: `yolo` runs with no sandbox and no approvals\n" +
	"- `stop`, `steer TEXT`: interrupt the running turn, or add to it\n" +
	"- `compact`: have Codex shorten the thread's context\n" +
	"- `threads [FILTER]`: the threads on this Chat's connection\n" +
	"- `sessions --host NODE [FILTER]`: the threads on a paired node\n" +
	"- `bind [THREAD]`, `resume THREAD [--host NODE --bind here]`: run on that thread\n" +
	"- `detach`, `unbind`: leave the thread, and start a new one with the next message\n\n" +
	"`/new` and `/reset` empty the Chat. A model-locked Chat refuses those two, `model NAME`, `bind`, `resume`, `detach` and `unbind`."

// runCommand answers as a turn that is not stored and never reaches the model.
func (s *Service) runCommand(ctx context.Context, key string, in api.Input, c command) (api.Turn, error) {
	chat, err := s.Store.Chat(ctx, key)
	if err != nil {
		return nil, err
	}
	if earlier := s.Turns.FindFinished(key, in.IdempotencyKey); earlier != nil {
		return earlier.As(s.Caller), nil
	}
	if c.needsAdmin() {
		if err := s.Caller.Require(api.ScopeAdmin); err != nil {
			return nil, err
		}
	}
	if c.name == "compact" {
		return s.launchOnChat(ctx, model.Compact, key, in)
	}
	reply, err := s.answerCommand(ctx, chat, c)
	if err != nil {
		return nil, err
	}
	turn := turns.Finished(key, in.IdempotencyKey, api.Event{Type: api.EventDone, Status: api.Completed, Text: reply})
	s.Turns.Retire(turn)
	return turn.As(s.Caller), nil
}

func (c command) needsAdmin() bool {
	switch c.name {
	case "", "help":
		return false
	case "model":
		return c.args != ""
	case "fast", "permissions":
		return c.args != "" && c.args != "status"
	}
	return true
}

func (s *Service) answerCommand(ctx context.Context, chat store.Chat, c command) (string, error) {
	switch c.name {
	case "", "help":
		return commandHelp, nil
	case "status":
		return s.statusCommand(chat), nil
	case "model":
		return s.modelCommand(ctx, chat, c.args)
	case "fast":
		return s.toggleCommand(ctx, chat, c, "on", "off", func(d *store.Details) *bool { return &d.Fast })
	case "permissions":
		return s.toggleCommand(ctx, chat, c, "yolo", "default", func(d *store.Details) *bool { return &d.FullAccess })
	case "threads":
		return s.threadsCommand(ctx, chat, c.args)
	case "sessions":
		return s.sessionsCommand(ctx, chat, c.args)
	case "stop", "steer":
		return s.controlCommand(ctx, chat, c)
	case "bind", "resume":
		return s.bindCommand(ctx, chat, c)
	case "detach", "unbind":
		return "Detached. The next message starts a new thread.", s.edit(ctx, model.Rebind, chat.Key)
	case "/reset":
		if c.args != "" && !chat.Locked {
			return "", usage("/new, with nothing after it")
		}
		return "The Chat is empty. The next message starts a new thread.", s.Reset(ctx, chat.Key)
	}
	return "", api.ErrInvalidArgument.Errorf("there is no command `/codex %.40s`; `/codex help` lists them", c.name)
}

func usage(form string) *api.Error { return api.ErrInvalidArgument.Errorf("write it as: %s", form) }
