package chats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// listedInChat is how many threads a command shows.
const listedInChat = 20

func (s *Service) statusCommand(record store.Chat) string {
	chat := s.Driver.Describe(record)
	return fmt.Sprintf("- State: %s\n- Model lock: %t\n- Running a turn: %t\n- Thread: %s\n- Source: %s\n- Folder: %s",
		chat.State, chat.Locked, chat.Busy, cmp.Or(chat.ThreadID, "none yet"), cmp.Or(chat.SourceThreadID, "none"), chat.Cwd)
}

// readHome leases the passive connection of a Chat's own home.
func (s *Service) readHome(ctx context.Context, chat store.Chat) (*appserver.Lease, error) {
	switch {
	case chat.Route.Remote():
		return nil, explain.Refusal(model.OnNode, chat.Key)
	case chat.Locked && s.Homes.Current().Supervision == api.Off:
		return nil, explain.Refusal(model.SwitchedOff, chat.Key)
	}
	h, err := s.Homes.Current().Home(chat.Route)
	if err != nil {
		return nil, err
	}
	return h.Read(ctx)
}

func (s *Service) modelCommand(ctx context.Context, chat store.Chat, name string) (string, error) {
	switch {
	case name != "" && !chat.Locked && len(strings.Fields(name)) > 1:
		return "", usage("/codex model NAME")
	case name != "":
		_, err := s.Patch(ctx, chat.Key, api.ChatPatch{Model: &name})
		return "The model is now " + name + ".", err
	case chat.Model != "":
		return "The model is " + chat.Model + ".", nil
	case chat.Route.Remote():
		return "Codex on the node chooses the model.", nil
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

func (s *Service) toggleCommand(ctx context.Context, chat store.Chat, c command, on, off string, setting func(*store.Details) *bool) (string, error) {
	switch a := s.Homes.Current().ByName[chat.Agent]; {
	case c.args == "" || c.args == "status":
		if *setting(&chat.Details) {
			return fmt.Sprintf("`%s` is %s.", c.name, on), nil
		}
		return fmt.Sprintf("`%s` is %s.", c.name, off), nil
	case c.args != on && c.args != off:
		return "", usage(fmt.Sprintf("/codex %s [%s|%s|status]", c.name, on, off))
	case chat.Route.Remote():
		return "", explain.Refusal(model.OnNode, chat.Key)
	case c.args == "yolo" && (a == nil || a.Harness.Sandboxed):
		return "", api.ErrForbidden.Errorf("this agent is sandboxed, so its turns cannot have full access")
	}
	err := s.Store.Amend(ctx, chat.Key, func(d *store.Details) { *setting(d) = c.args == on })
	return fmt.Sprintf("`%s` is %s from the next turn on.", c.name, c.args), err
}

func (s *Service) controlCommand(ctx context.Context, chat store.Chat, c command) (string, error) {
	turn := s.Turns.FindRunning(chat.Key, "")
	switch {
	case c.name == "steer" && c.args == "":
		return "", usage("/codex steer TEXT")
	case turn == nil && s.Driver.Describe(chat).Busy:
		return "", errElsewhere()
	case turn == nil && c.name == "stop":
		return "No turn is running.", nil
	case turn == nil:
		return "", api.ErrIneligible.Errorf("no turn is running, so there is nothing to steer; send it as a message")
	case c.name == "stop":
		return "Stopping the turn.", turn.Interrupt()
	}
	o, err := s.Driver.OnChat(ctx, api.ScopeAdmin, model.Send, chat.Key)
	if err != nil {
		return "", err
	}
	if err := turn.Steer(o.Revoked, c.args); err != nil {
		return "", explain.Write(err, chat.Thread)
	}
	return "Added to the running turn.", nil
}

func (s *Service) threadsCommand(ctx context.Context, chat store.Chat, filter string) (string, error) {
	lease, err := s.readHome(ctx, chat)
	if err != nil {
		return "", err
	}
	defer lease.Release()
	page, err := lease.ListThreads(ctx, appserver.ListParams{Limit: homes.NativePage, StateDBOnly: true})
	if err != nil {
		return "", explain.Native(err, "")
	}
	var sessions []api.Session
	for _, thread := range page.Threads {
		if strings.Contains(textx.Fold(thread.Name), textx.Fold(filter)) {
			sessions = append(sessions, api.Session{ThreadID: thread.ID, Name: thread.Name})
		}
	}
	return threadList(sessions), nil
}

func (s *Service) sessionsCommand(ctx context.Context, chat store.Chat, args string) (string, error) {
	name, filter := takeFlag(strings.Fields(args), "--host")
	if name == "" {
		return "", usage("/codex sessions --host NODE [FILTER]")
	}
	if _, err := s.Targets.OpenCatalog(chat.Agent); err != nil {
		return "", err
	}
	node, err := s.Nodes.Live(s.Nodes.ID(name), nodecmd.ThreadsList)
	if err != nil {
		return "", err
	}
	host := s.Nodes.List(ctx, chat.Agent, node, api.Query{Search: strings.Join(filter, " "), Limit: listedInChat})
	return threadList(host.Sessions), host.Err()
}

func threadList(sessions []api.Session) string {
	if len(sessions) == 0 {
		return "No threads were found."
	}
	var lines []string
	for _, session := range sessions[:min(len(sessions), listedInChat)] {
		title := strings.Join(strings.Fields(cmp.Or(session.Name, "(untitled)")), " ")
		lines = append(lines, fmt.Sprintf("- `%s` %.200s", session.ThreadID, title))
	}
	return strings.Join(lines, "\n")
}

func (s *Service) bindCommand(ctx context.Context, chat store.Chat, c command) (string, error) {
	node, words := takeFlag(strings.Fields(c.args), "--host")
	here, words := takeFlag(words, "--bind")
	switch {
	case chat.Locked, c.name == "bind" && c.args == "":
		// The lock answers first, whatever is wrong with the arguments.
		return "The next message starts a new thread.", s.edit(ctx, model.Rebind, chat.Key)
	case len(words) != 1, node != "" && here != "here":
		return "", usage("/codex resume THREAD [--host NODE --bind here]")
	case node != "":
		node = api.NodeHostPrefix + s.Nodes.ID(node)
	}
	bound, err := s.Driver.Bind(ctx, chat.Key, api.Ref{HostID: node, ThreadID: words[0]})
	return "This Chat now runs on thread `" + bound.ThreadID + "`.", err
}

func takeFlag(words []string, flag string) (value string, rest []string) {
	i := slices.Index(words, flag)
	if i < 0 || i+1 == len(words) {
		return "", words
	}
	return words[i+1], slices.Concat(words[:i], words[i+2:])
}
