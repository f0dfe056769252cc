package main

import (
	"errors"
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

func parseError(err error) error {
	help := "codexsup"
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context.Selected() != nil {
		help += " " + parse.Context.Selected().Path()
	}
	return usage("%s; see `%s --help`", strings.TrimSuffix(err.Error(), "?"), help)
}
