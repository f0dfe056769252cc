package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

const (
	statusDone = iota
	statusFailed
	statusUsage
	statusRefused
)

// shown is a failure that the command's own output has told of.
type shown struct{ status int }

func (shown) Error() string { return "the command failed" }

type errorResult struct {
	Error *codexsup.Error `json:"error"`
}

// report tells of a command's failure, and returns the exit status.
func (a *app) report(err error) int {
	a.ClearStatus()
	if told, ok := errors.AsType[shown](err); ok {
		return told.status
	}
	if err == nil || errors.Is(err, console.ErrClosed) {
		return statusDone
	}
	failure := asError(err)
	// One line suits a reader of documents and a reader of events alike.
	if a.JSON && a.Out.JSONLine(errorResult{failure}) == nil && failure.Unwrap() == nil {
		return statusOf(failure)
	}
	a.showError(a.Err, failure)
	return statusOf(failure)
}

// asError keeps the words of any error, since the reader is the one who ran the command.
func asError(err error) *codexsup.Error {
	if known, ok := errors.AsType[*codexsup.Error](err); ok {
		return known
	}
	return codexsup.ErrUnavailable.Errorf("%v", err)
}

func statusOf(err *codexsup.Error) int {
	switch {
	case errors.Is(err, codexsup.ErrInvalidArgument):
		return statusUsage
	case err.Refused():
		return statusRefused
	}
	return statusFailed
}

func usage(format string, args ...any) error {
	return codexsup.ErrInvalidArgument.Errorf(format, args...)
}

// likelyMeant has the commands for words that Codex, Git or habit suggests.
var likelyMeant = map[string]string{
	"list": "sessions", "ls": "sessions", "threads": "sessions", "resume": "continue", "show": "transcript", "log": "history",
	"find": "search", "grep": "search", "send": "chat", "approve": "answer", "interrupt": "stop", "rm": "close",
}

// extraWordAdvice is for a command that was given a word too many.
var extraWordAdvice = map[string]string{
	"sessions": "to match titles, use --search TEXT",
	"chat":     "put the message in quotes", "ask": "put the question in quotes", "rename": "put the name in quotes",
}

func parseError(err error) error {
	var first, command string
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context.Selected() != nil {
		command = parse.Context.Selected().Path()
	} else if ok {
		first = parse.Context.Args[0]
	}
	text := strings.TrimSuffix(err.Error(), "?")
	switch extra := strings.HasPrefix(text, "unexpected argument"); {
	case extra && likelyMeant[first] != "":
		text = fmt.Sprintf("there is no command %s, did you mean %q", first, likelyMeant[first])
	case extra && extraWordAdvice[command] != "":
		text += "; " + extraWordAdvice[command]
	case command == "answer" && strings.HasPrefix(text, "expected"):
		text = "give the Chat or thread, the id that `codexsup requests` shows, and a decision; or let `codexsup attach` ask you"
	}
	return usage("%s; see `%s --help`", text, joinWords(" ", "codexsup", command))
}
