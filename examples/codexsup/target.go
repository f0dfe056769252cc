package main

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

// oneTarget is the arguments of a command on one conversation, which a person
// may name by its Chat or by its thread.
type oneTarget struct {
	Target string `arg:"" help:"A Chat's key or a thread's id, whole or as the tables show it."`
	Place  place  `embed:""`
}

// conversation is what a [oneTarget] names.
type conversation struct {
	// Ref is the thread that was named, perhaps by its short id. For a Chat it
	// is the Chat's own thread, or its source until it has one, or has no id.
	Ref codexsup.Ref
	// Chat is the Chat that was named, or whose own thread was. It is nil for
	// any other thread, a Chat's source included.
	Chat *codexsup.Chat
	// Branch is the newest Chat that carries on from the named thread, or nil.
	Branch *codexsup.Chat
}

var (
	// likeThread matches a thread's id, whole or short.
	likeThread = regexp.MustCompile(`(?i)^[0-9a-f]{8}((-[0-9a-f]{4}){3}-[0-9a-f]{12})?$`)

	errBlankTarget = usage("the id is blank; `codexsup sessions` shows the threads, and `codexsup chats` the Chats")
)

// either is for a command that serves Chats and threads, each in its own way.
func (t *oneTarget) either(ctx context.Context, a *app, scope codexsup.Scope) (codexsup.Service, conversation, error) {
	if strings.TrimSpace(t.Target) == "" {
		return nil, conversation{}, errBlankTarget
	}
	service, err := t.Place.connect(ctx, a, scope)
	if err != nil {
		return nil, conversation{}, err
	}
	found, err := t.Place.find(ctx, service, t.Target)
	return service, found, err
}

// thread is for a command that only a thread makes sense for.
func (t *oneTarget) thread(ctx context.Context, a *app, scope codexsup.Scope) (codexsup.Service, codexsup.Ref, error) {
	service, found, err := t.either(ctx, a, scope)
	if err == nil && found.Ref.ThreadID == "" {
		err = codexsup.ErrNotFound.Errorf("Chat %s has no thread until its first turn; send one with `%s`", shortKey(found.Chat.Key), a.next("chat", shortKey(found.Chat.Key)))
	}
	return service, found.Ref, err
}

// find leaves a word that names no Chat to be taken for a thread, and refused as one.
func (p *place) find(ctx context.Context, service codexsup.Service, given string) (conversation, error) {
	given = strings.TrimSpace(given)
	found := conversation{Ref: p.ref(given)}
	chats, err := service.Chats(ctx)
	if err != nil {
		return found, err
	}
	chat, err := namedChat(given, chats)
	if err == nil {
		found.Chat = chat
		found.Ref = codexsup.Ref{HostID: chat.HostID, Agent: chat.Agent, ThreadID: cmp.Or(chat.ThreadID, chat.SourceThreadID)}
		return found, nil
	}
	if !errors.Is(err, codexsup.ErrNotFound) || strings.HasPrefix(given, "agent:") {
		return found, err
	}
	found.Chat, found.Branch = chatsOfThread(found.Ref, chats)
	if found.Chat != nil {
		found.Ref.HostID, found.Ref.Agent = found.Chat.HostID, found.Chat.Agent
	}
	return found, nil
}

// chatsOfThread finds the Chat that runs on a thread, and the newest that carries on from it.
func chatsOfThread(ref codexsup.Ref, chats []codexsup.Chat) (own, branch *codexsup.Chat) {
	id := strings.ToLower(ref.ThreadID)
	is := func(thread string) bool { return thread != "" && (id == thread || id == codexsup.ShortID(thread)) }
	for i, chat := range chats {
		switch {
		case ref.HostID != "" && ref.HostID != chat.HostID, ref.Agent != "" && ref.Agent != chat.Agent:
		case is(chat.ThreadID):
			own = &chats[i]
		case is(chat.SourceThreadID) && chat.ParentKey == "" && (branch == nil || chat.CreatedAt > branch.CreatedAt):
			branch = &chats[i]
		}
	}
	return own, branch
}
