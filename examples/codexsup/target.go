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
	Last   bool   `help:"Take the Chat or thread that was used last, in place of naming one."`
	Place  place  `embed:""`
	// runningOnly keeps the picker to the turns that are under way.
	runningOnly bool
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
	if t.Target == unnamed {
		picked, err := t.pick(ctx, a, service)
		if err != nil {
			return nil, conversation{}, err
		}
		t.Target, t.Place.Host = cmp.Or(picked.key, picked.ref.ThreadID), picked.ref.HostID
	}
	found, err := t.Place.find(ctx, service, t.Target)
	if a.subject = found.Ref; found.Chat != nil {
		a.subjectChat = found.Chat.Key
	}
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
	if err != nil && !likeThread.MatchString(given) { // OpenClaw's Gateway has threads and lists no Chats
		return found, err
	}
	chat, err := namedChat(given, chats)
	if err == nil {
		return conversation{Ref: threadOf(*chat), Chat: chat}, nil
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

func threadOf(chat codexsup.Chat) codexsup.Ref {
	return codexsup.Ref{HostID: chat.HostID, Agent: chat.Agent, ThreadID: cmp.Or(chat.ThreadID, chat.SourceThreadID)}
}

// holds reports whether a Chat is at the place, as far as that was given.
func (p *place) holds(chat codexsup.Chat) bool {
	return (p.Host == "" || p.Host == chat.HostID) && (p.Agent == "" || p.Agent == chat.Agent)
}

// isThread reports whether what a person gave is that thread's id, whole or short.
func isThread(given, thread string) bool {
	return thread != "" && (strings.EqualFold(given, thread) || strings.EqualFold(given, codexsup.ShortID(thread)))
}

// chatsOfThread finds the Chat that runs on a thread, and the newest that carries on from it.
func chatsOfThread(ref codexsup.Ref, chats []codexsup.Chat) (own, branch *codexsup.Chat) {
	at := place{Host: ref.HostID, Agent: ref.Agent}
	for i, chat := range chats {
		switch {
		case !at.holds(chat):
		case isThread(ref.ThreadID, chat.ThreadID):
			own = &chats[i]
		case isThread(ref.ThreadID, chat.SourceThreadID) && chat.ParentKey == "" && (branch == nil || chat.CreatedAt > branch.CreatedAt):
			branch = &chats[i]
		}
	}
	return own, branch
}
