package gateway

import (
	"errors"
	"regexp"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/internal/wire"
)

var missingScope = regexp.MustCompile(`missing scope: (operator\.\w+)`)

// failure is all that a remote caller learns of an error: never its cause.
func failure(err error) *wire.Error {
	if ready, ok := errors.AsType[*wire.Error](err); ok {
		return ready
	}
	e := codexsup.AsError(err)
	refusal := &wire.Error{Code: wire.InvalidRequest, Message: e.Message}
	refusal.Details.Codexsup = &wire.Cause{Code: string(e.Code), HeldBy: (*wire.Holder)(e.HeldBy), NextCursor: e.NextCursor, Retryable: e.Retryable}
	if e.Next != nil {
		refusal.Details.Codexsup.Next = &wire.Step{Action: string(e.Next.Action), Target: e.Next.Target}
	}
	switch e.Code {
	case codexsup.ErrForbidden.Code:
		refusal.Code = wire.Forbidden
		if match := missingScope.FindStringSubmatch(e.Message); match != nil {
			refusal.Details.Code, refusal.Details.MissingScope, refusal.Details.RequiredScopes = wire.MissingScope, match[1], match[1:]
		}
	case codexsup.ErrUnavailable.Code, codexsup.ErrUnsupportedVersion.Code, codexsup.ErrUncertain.Code, codexsup.ErrTurnFailed.Code:
		refusal.Code = wire.Unavailable
	}
	return refusal
}

// retryable is a refusal that passes by itself.
func retryable(message string) *wire.Error {
	refusal := failure(codexsup.ErrUnavailable.Errorf("%s", message))
	refusal.Retryable = true
	return refusal
}

// errNoMethod and errRole have the exact words that OpenClaw's clients look for.
func errNoMethod(name string) *wire.Error {
	return failure(codexsup.ErrInvalidArgument.Errorf("unknown method: %.256s", name))
}

func errRole(role string) *wire.Error {
	refusal := failure(codexsup.ErrForbidden.Errorf("unauthorized role: %s", role))
	refusal.Code = wire.InvalidRequest
	return refusal
}

func errParams(cause error) error {
	return codexsup.ErrInvalidArgument.Errorf("the params are not valid: %s", textx.Clip(cause.Error(), 300, "…"))
}

func errReply(cause error) error {
	if errors.Is(cause, wire.ErrTooLarge) {
		return codexsup.ErrTooLarge.Errorf("the reply is over %d MiB; ask for less", wire.MaxFrame>>20)
	}
	return codexsup.ErrUnavailable.Errorf("the reply holds something that is not JSON")
}
