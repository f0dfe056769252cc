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
	case "/model", "/status", "/diff", "/compact":
		return command{strings.ToLower(first[1:]), rest}, true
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
	"- `status`: this Chat, its model, policy and use of tokens\n" +
	"- `diff`: the changes in its folder's Git work tree\n" +
	"- `model [NAME]`, `effort [LEVEL]`: show or change the model, or its reasoning effort\n" +
	"- `fast [on|off|status]`: Codex's fast service tier\n" +
	"- `permissions [default|yolo|status]`: `yolo` runs with no sandbox and no approvals, and either lifts the source's limit\n" +
	"- `cwd DIR`: work in another folder\n" +
	"- `allow-provider`: let the source's messages go to the configured model provider\n" +
	"- `stop`, `steer TEXT`: interrupt the running turn, or add to it\n" +
	"- `compact`: have Codex shorten the thread's context\n" +
	"- `threads [FILTER]`: the threads on this Chat's connection\n" +
	"- `sessions --host NODE [FILTER]`: the threads on a paired node\n" +
	"- `bind [THREAD]`, `resume THREAD [--host NODE --bind here]`: run on that thread\n" +
	"- `detach`, `unbind`: leave the thread, and start a new one with the next message\n" +
	"- `close`: remove this Chat, and hand its thread back to Codex\n\n" +
	"`/status`, `/diff`, `/compact` and `/model` work on their own too. `/new` and `/reset` empty the Chat. A Chat that continues a thread refuses those two, `bind`, `resume`, `detach` and `unbind`, and a branch also another model or effort."

// runCommand answers as a turn that is not in the log and never reaches the model.
func (s *Service) runCommand(ctx context.Context, key string, in api.Input, keyed bool, c command) (api.Turn, error) {
	chat, err := s.Store.Chat(ctx, key)
	if err == nil && c.needsAdmin() {
		err = s.Caller.Require(api.ScopeAdmin)
	}
	if err != nil {
		return nil, err
	}
	return s.once(ctx, key, in, keyed && !c.onlyAsks(), func() (api.Turn, error) {
		if c.name == "compact" {
			return s.launch(ctx, model.Compact, key, in)
		}
		reply, err := s.answerCommand(ctx, chat, c)
		if err != nil {
			return nil, err
		}
		turn := turns.New(s.Life.Alive, key, in.IdempotencyKey)
		turn.Start()
		s.Turns.Finish(turn, api.Event{Type: api.EventDone, Status: api.Completed, Text: reply})
		return turn.As(s.Caller), nil
	})
}

// onlyAsks reports whether the command changes nothing, and so may be repeated.
func (c command) onlyAsks() bool {
	switch c.name {
	case "", "help", "status", "diff", "threads", "sessions":
		return true
	case "model", "effort":
		return c.args == ""
	case "fast", "permissions":
		return c.args == "" || c.args == "status"
	}
	return false
}

// needsAdmin is false for what a method of the same effect lets any writer do.
func (c command) needsAdmin() bool {
	switch c.name {
	case "diff", "threads", "sessions":
		return true
	case "cwd", "allow-provider", "close":
		return false
	}
	return !c.onlyAsks()
}

func (s *Service) answerCommand(ctx context.Context, chat store.Chat, c command) (string, error) {
	switch c.name {
	case "", "help":
		return commandHelp, nil
	case "status":
		return s.statusCommand(ctx, chat.Key)
	case "diff":
		return s.diffCommand(ctx, chat)
	case "model":
		return s.modelCommand(ctx, chat, c.args)
	case "effort":
		return s.effortCommand(ctx, chat, c.args)
	case "fast":
		return s.fastCommand(ctx, chat, c.args)
	case "permissions":
		return s.permissionsCommand(ctx, chat, c.args)
	case "cwd":
		if c.args == "" {
			return "", usage("/codex cwd DIR")
		}
		_, err := s.Patch(ctx, chat.Key, api.ChatPatch{Cwd: &c.args})
		return "The Chat works in that folder from its next turn on.", err
	case "allow-provider":
		_, err := s.Patch(ctx, chat.Key, api.ChatPatch{AllowProviderChange: true})
		return "The source's messages may go to the configured provider. Send your message again.", err
	case "close":
		return s.closeCommand(ctx, chat.Key)
	case "threads":
		return s.threadsCommand(ctx, chat, c.args)
	case "sessions":
		return s.sessionsCommand(ctx, chat, c.args)
	case "stop":
		return s.stopCommand(ctx, chat.Key)
	case "steer":
		return s.steerCommand(ctx, chat, c.args)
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
