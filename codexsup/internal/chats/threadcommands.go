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
	bound, err := s.Bind(ctx, chat.Key, api.Ref{HostID: node, ThreadID: words[0]})
	return "This Chat now runs on thread `" + bound.ThreadID + "`.", err
}

func takeFlag(words []string, flag string) (value string, rest []string) {
	i := slices.Index(words, flag)
	if i < 0 || i+1 == len(words) {
		return "", words
	}
	return words[i+1], slices.Concat(words[:i], words[i+2:])
}
