package main

import (
	"context"
	"regexp"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

// generatedName matches the last part of a key that nobody chose.
var generatedName = regexp.MustCompile(`^([0-9a-f]{64}|[a-z2-7]{16})$`)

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
	Chat string `arg:"" help:"A session key, or the short form that the table shows."`
}

// connect returns the service and the Chat's whole key.
func (c oneChat) connect(ctx context.Context, a *app, scope codexsup.Scope) (codexsup.Service, string, error) {
	service, err := a.connect(ctx, scope)
	if err != nil {
		return nil, "", err
	}
	given := strings.TrimSpace(c.Chat)
	if strings.HasPrefix(given, "agent:") && len(chatName(given)) == 64 {
		return service, given, nil
	}
	chats, err := service.Chats(ctx)
	if err != nil {
		return nil, "", err
	}
	key, err := expandKey(given, chats)
	return service, key, err
}

// expandKey takes a prefix only of a generated name. With chosen names,
// `delete plan` could otherwise remove "plan-b".
func expandKey(given string, chats []codexsup.Chat) (string, error) {
	var named, begun []string
	for _, chat := range chats {
		name := chatName(chat.Key)
		switch start := strings.TrimPrefix(given, strings.TrimSuffix(chat.Key, name)); {
		case chat.Key == given:
			return given, nil
		case name == given:
			named = append(named, chat.Key)
		case generatedName.MatchString(name) && len(start) >= leastPrefix && strings.HasPrefix(name, start):
			begun = append(begun, chat.Key)
		}
	}
	if named == nil {
		named = begun
	}
	switch len(named) {
	case 0:
		return "", noChat(given, chats)
	case 1:
		return named[0], nil
	}
	return "", usage("%q could mean %s or %s; give the whole key", given, named[0], named[1])
}

// likeThread matches a thread's id, whole or short.
var likeThread = regexp.MustCompile(`^[0-9a-f]{8}((-[0-9a-f]{4}){3}-[0-9a-f]{12})?$`)

// noChat leads on from a thread's id, which is easily given in place of its Chat's key.
func noChat(given string, chats []codexsup.Chat) error {
	id := strings.ToLower(given)
	for _, chat := range chats {
		for _, thread := range []string{chat.SourceThreadID, chat.ThreadID} {
			if thread != "" && chat.ParentKey == "" && (id == thread || id == codexsup.ShortID(thread)) {
				return codexsup.ErrNotFound.Errorf("%s is a thread, and its Chat is %s", given, shortKey(chat.Key))
			}
		}
	}
	if likeThread.MatchString(id) {
		return codexsup.ErrNotFound.Errorf("there is no Chat %s; `codexsup chats` lists them, and `codexsup continue %[1]s` makes one if that is a thread", given)
	}
	return codexsup.ErrNotFound.Errorf("there is no Chat %.200q; `codexsup chats` lists them", given)
}
