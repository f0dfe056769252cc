package chats

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
)

func (s *Service) modelCommand(ctx context.Context, chat store.Chat, name string) (string, error) {
	switch {
	case name != "" && (!chat.Locked || chat.Mode != "") && len(strings.Fields(name)) > 1:
		return "", usage("/codex model NAME")
	case name != "":
		_, err := s.Patch(ctx, chat.Key, api.ChatPatch{Model: &name})
		return "The model is now " + name + ".", err
	case chat.Model != "":
		return "The model is " + chat.Model + ".", nil
	case chat.Route.Remote():
		return "Codex on the node chooses the model.", nil
	case chat.Thread == "" && chat.Mode != "" && chat.Origin.Model != "":
		return "The model is " + chat.Origin.Model + ", as in the source.", nil
	case chat.Thread == "":
		return "Codex chooses the model at the first turn.", nil
	}
	lease, err := s.readHome(ctx, chat)
	if err != nil {
		return "", err
	}
	defer lease.Release()
	thread, err := lease.ReadThread(ctx, chat.Thread)
	if err != nil {
		return "", explain.Native(err, chat.Thread)
	}
	return fmt.Sprintf("The model is %s, from %s.", cmp.Or(thread.Model, "the one that Codex chose"), thread.ModelProvider), nil
}

func (s *Service) effortCommand(ctx context.Context, chat store.Chat, effort string) (string, error) {
	if effort == "" {
		return "The reasoning effort is " + cmp.Or(chat.Effort, "the thread's own") + ".", nil
	}
	effort = strings.ToLower(effort)
	_, err := s.Patch(ctx, chat.Key, api.ChatPatch{Effort: &effort})
	return "The reasoning effort is now " + effort + ".", err
}

func (s *Service) statusCommand(ctx context.Context, key string) (string, error) {
	chat, err := s.Chat(ctx, key)
	var lines []string
	line := func(shown bool, format string, args ...any) {
		if shown {
			lines = append(lines, "- "+fmt.Sprintf(format, args...))
		}
	}
	line(true, "State: %s", chat.State)
	line(chat.Cause != "", "Why: %s", chat.Cause)
	line(true, "Model: %s", cmp.Or(chat.Model, "Codex chooses it"))
	line(chat.Provider != "", "Provider: %s", chat.Provider)
	line(chat.Model != "" && chat.SourceModel != "" && chat.SourceModel != chat.Model, "The source's model: %s", chat.SourceModel)
	line(true, "Model lock: %t", chat.Locked && chat.Mode == "")
	line(chat.Mode != "", "Continues its source: %s", chat.Mode)
	line(chat.Effort != "", "Reasoning effort: %s", chat.Effort)
	line(true, "Permissions: %s", policyWords(chat.Policy))
	if use := chat.Usage; use != nil {
		line(true, "Tokens: %d in all; the last request used %d of the model's %d", use.Total.Total, use.Last.Total, use.ContextWindow)
	}
	line(true, "Running a turn: %t", chat.Busy)
	line(chat.Queued > 0, "Messages that wait: %d", chat.Queued)
	line(true, "Thread: %s", cmp.Or(chat.ThreadID, "none yet"))
	line(true, "Source: %s", cmp.Or(chat.SourceThreadID, "none"))
	line(chat.LeftOut > 0, "Messages of the source that were left out: %d", chat.LeftOut)
	line(chat.Behind > 0, "Newer turns of the source, which the model does not see: %d", chat.Behind)
	line(true, "Folder: %s", chat.Cwd)
	return strings.Join(lines, "\n"), err
}

func policyWords(policy api.Policy) string {
	words := fmt.Sprintf("sandbox %s, approvals %s", cmp.Or(policy.Sandbox, "as configured"), cmp.Or(policy.Approval, "as configured"))
	if policy.Limited {
		words += "; no wider than the source ran, until `/codex permissions default`"
	}
	return words
}

func (s *Service) fastCommand(ctx context.Context, chat store.Chat, args string) (string, error) {
	switch {
	case (args == "" || args == "status") && chat.Route.Remote():
		return "`fast` is as Codex on the node is configured.", nil
	case args == "" || args == "status":
		return "`fast` is " + map[bool]string{true: "on", false: "off"}[chat.Fast] + ".", nil
	case args != "on" && args != "off":
		return "", usage("/codex fast [on|off|status]")
	}
	return "`fast` is " + args + " from the next turn on.", s.setOption(ctx, chat, func(d *store.Details) { d.Fast = args == "on" })
}

func (s *Service) permissionsCommand(ctx context.Context, chat store.Chat, args string) (string, error) {
	switch a := s.Homes.Current().ByName[chat.Agent]; {
	case args == "" || args == "status":
		return fmt.Sprintf("`permissions` is %s: %s.", map[bool]string{true: "yolo", false: "default"}[chat.FullAccess], policyWords(s.Driver.Describe(chat).Policy)), nil
	case args != "yolo" && args != "default":
		return "", usage("/codex permissions [yolo|default|status]")
	case args == "yolo" && (a == nil || a.Harness.Sandboxed):
		return "", api.ErrForbidden.Errorf("this agent is sandboxed, so its turns cannot have full access")
	}
	return "`permissions` is " + args + " from the next turn on.", s.setOption(ctx, chat, func(d *store.Details) {
		d.FullAccess, d.Lifted, d.Policy = args == "yolo", true, store.Policy{}
	})
}

func (s *Service) setOption(ctx context.Context, chat store.Chat, change func(*store.Details)) error {
	if chat.Route.Remote() {
		return api.ErrIneligible.Errorf("a node's Chat runs as that machine's Codex is configured; change config.toml there, or copy the thread here and continue the copy")
	}
	_, err := s.Store.Amend(ctx, chat.Key, change)
	return err
}

func (s *Service) stopCommand(ctx context.Context, key string) (string, error) {
	if stopped, err := s.Stop(ctx, key); !stopped {
		return "No turn is running.", err
	}
	return "Stopping the turn.", nil
}

func (s *Service) steerCommand(ctx context.Context, chat store.Chat, text string) (string, error) {
	switch {
	case text == "":
		return "", usage("/codex steer TEXT")
	case !s.Driver.Describe(chat).Busy:
		return "", api.ErrIneligible.Errorf("no turn is running, so there is nothing to steer; send it as a message")
	}
	_, err := s.send(ctx, chat.Key, api.Input{Text: text, IdempotencyKey: records.RandomID(), Steer: true})
	return "Stored for the running turn. The history shows whether it was delivered.", err
}

func (s *Service) closeCommand(ctx context.Context, key string) (string, error) {
	handoff, err := s.Close(ctx, key)
	if handoff.Command == "" {
		return "The Chat is closed.", err
	}
	return "The Chat is closed. Its thread is Codex's again: `" + handoff.Command + "`", err
}
