package appserver

import (
	"errors"
	"strings"
)

// Failures of the connection, for [errors.Is].
var (
	ErrNotInstalled       = errors.New("cannot find Codex")
	ErrUnsupportedVersion = errors.New("unsupported Codex version")
	ErrTooLarge           = errors.New("a message from Codex is too large")
	ErrClosed             = errors.New("the connection to Codex is closed")
	ErrUnresponsive       = errors.New("the App Server has stopped answering")
	ErrBacklog            = errors.New("too many unread events")
	ErrSettled            = errors.New("the request is already answered")
)

// Refusals by Codex. An [RPCError] matches them with [errors.Is].
var (
	ErrOverloaded      = errors.New("the App Server is overloaded")
	ErrNoThread        = errors.New("no such thread")
	ErrNotLoaded       = errors.New("the thread is not loaded on this App Server")
	ErrArchived        = errors.New("the thread is archived")
	ErrHeld            = errors.New("another process holds the thread")
	ErrNotMaterialized = errors.New("the thread has no history yet")
	ErrNoTurn          = errors.New("no such turn")
	ErrNoActiveTurn    = errors.New("the turn is not running")
	ErrInvalidCursor   = errors.New("invalid cursor")
	ErrInvalidID       = errors.New("invalid thread id")
	ErrInputTooLong    = errors.New("the input is too long")
	ErrUnknownMethod   = errors.New("unknown method")
)

const (
	codeOverloaded    = -32001
	codeUnknownMethod = -32601
)

// refusals tells causes apart by text, since Codex gives nearly all of them one code.
var refusals = []struct {
	text  string
	cause error
}{
	{"invalid cursor", ErrInvalidCursor},
	{"invalid thread id", ErrInvalidID},
	{"invalid session id", ErrInvalidID},
	{"thread not loaded", ErrNoThread},
	{"rollout found for thread id", ErrNoThread},
	{"missing source rollout", ErrNoThread},
	{"`: file does not exist", ErrNoThread},
	{"thread not found", ErrNotLoaded},
	{"is archived", ErrArchived},
	{"already has an active writer", ErrHeld},
	{"is not materialized yet", ErrNotMaterialized},
	{"turn not found", ErrNoTurn},
	{"was not found in the source thread", ErrNoTurn},
	{"no active turn", ErrNoActiveTurn},
	{"expected active turn id", ErrNoActiveTurn},
	{"exceeds the maximum length", ErrInputTooLong},
	{"expected one of `initialize`", ErrUnknownMethod},
}

// RPCError is a refusal in Codex's own words, which may hold local paths.
type RPCError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *RPCError) Error() string { return e.Message }

// Is reports whether target is the cause of this refusal.
func (e *RPCError) Is(target error) bool {
	switch e.Code {
	case codeOverloaded:
		return target == ErrOverloaded
	case codeUnknownMethod:
		return target == ErrUnknownMethod
	}
	for _, refusal := range refusals {
		if strings.Contains(e.Message, refusal.text) {
			return target == refusal.cause
		}
	}
	return false
}
