package main

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

// generatedName matches the last part of a key that nobody chose.
var generatedName = regexp.MustCompile(`^([0-9a-f]{64}|[a-z2-7]{16})$`)

// longKey matches the key of a Chat that was continued from a thread, within a message.
var longKey = regexp.MustCompile(`\bagent:[\w.:-]+:[0-9a-f]{64}\b`)

const (
	shortKeyLength = 8
	leastPrefix    = 4
)

func chatName(key string) string { return key[strings.LastIndexByte(key, ':')+1:] }

// shortKey is the form of a key that tables show.
func shortKey(key string) string {
	name := chatName(key)
	if generatedName.MatchString(name) {
		return name[:shortKeyLength]
	}
	return name
}

// oneChat is the argument of a command on one Chat.
type oneChat struct {
	Chat string `arg:"" help:"A Chat's key or its thread's id, whole or as the tables show it."`
	Last bool   `help:"Take the Chat that was used last, in place of naming one."`
}

// connect returns the service and the Chat's whole key.
func (c oneChat) connect(ctx context.Context, a *app, scope codexsup.Scope) (codexsup.Service, string, error) {
	service, err := a.connect(ctx, scope)
	if err != nil {
		return nil, "", err
	}
	a.subjectChat, err = c.key(ctx, a, service)
	return service, a.subjectChat, err
}

func (c oneChat) key(ctx context.Context, a *app, service codexsup.Service) (string, error) {
	if c.Chat == unnamed {
		none := codexsup.ErrNotFound.Errorf("there are no Chats yet; make one with `%s`", a.next("continue"))
		picked, err := a.choose(ctx, c.Last, none, func(search string) ([]choice, error) { return a.recent(ctx, service, nil, search, c.Last) })
		if err != nil {
			return "", err
		}
		return picked.key, nil
	}
	given := strings.TrimSpace(c.Chat)
	if strings.HasPrefix(given, "agent:") && len(chatName(given)) == 64 {
		return given, nil
	}
	chats, err := service.Chats(ctx)
	if err != nil {
		return "", err
	}
	return expandKey(given, chats)
}

// expandKey finds the Chat that was named, or else the named thread's.
func expandKey(given string, chats []codexsup.Chat) (string, error) {
	chat, err := namedChat(given, chats)
	if errors.Is(err, codexsup.ErrNotFound) {
		if err := oneKindOfChat(given, chats); err != nil {
			return "", err
		}
		chat = cmp.Or(chatsOfThread(codexsup.Ref{ThreadID: given}, chats))
	}
	if chat == nil {
		return "", err
	}
	return chat.Key, nil
}

// oneKindOfChat refuses a thread that was continued in several ways. A guess
// could send a message to the thread itself that was meant for a copy.
func oneKindOfChat(thread string, chats []codexsup.Chat) error {
	var names []string
	kinds := map[string]bool{}
	for _, chat := range chats {
		if isThread(thread, chat.SourceThreadID) && chat.ParentKey == "" {
			names, kinds[chatKind(chat)] = append(names, shortKey(chat.Key)+" ("+chatKind(chat)+")"), true
		}
	}
	if len(kinds) > 1 {
		return usage("thread %s has several Chats; name one: %s", thread, strings.Join(names, ", "))
	}
	return nil
}

// namedChat takes a prefix only of a generated name. With chosen names,
// `delete plan` could otherwise remove "plan-b".
func namedChat(given string, chats []codexsup.Chat) (*codexsup.Chat, error) {
	var named, begun []*codexsup.Chat
	for i, chat := range chats {
		name := chatName(chat.Key)
		switch start := strings.TrimPrefix(given, strings.TrimSuffix(chat.Key, name)); {
		case chat.Key == given:
			return &chats[i], nil
		case name == given:
			named = append(named, &chats[i])
		case generatedName.MatchString(name) && len(start) >= leastPrefix && strings.HasPrefix(name, start):
			begun = append(begun, &chats[i])
		}
	}
	if named == nil {
		named = begun
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return nil, usage("%q could mean %s or %s; give the whole key", given, named[0].Key, named[1].Key)
	case likeThread.MatchString(given):
		return nil, codexsup.ErrNotFound.Errorf("there is no Chat %s; `codexsup chats` lists them, and `codexsup continue %[1]s` makes one if that is a thread", given)
	}
	return nil, codexsup.ErrNotFound.Errorf("there is no Chat %.200q; `codexsup chats` lists them", given)
}
