package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Code is the stable name of a kind of failure.
type Code string

// Error is every refusal and failure. errors.Is matches it by Code, against
// the values below.
type Error struct {
	Code Code `json:"code"`
	// Message names the cause and the next step. It is fit for any caller: it
	// holds no App Server text, endpoint or path into a Codex home.
	Message string `json:"message"`
	// Retryable means that the same call may succeed later with nothing mended,
	// and that repeating it does no harm.
	Retryable bool `json:"retryable,omitzero"`
	// Next is the step that Message names, where a host can offer it.
	Next *Step `json:"next,omitzero"`
	// HeldBy is the other process, for [ErrHeldElsewhere], where it can be seen.
	HeldBy *Holder `json:"heldBy,omitzero"`
	// NextCursor leads past a turn that is [ErrTooLarge] for a transcript page.
	NextCursor string `json:"nextCursor,omitzero"`
	cause      error
}

// Error adds the underlying cause to Message, for the owner's logs and
// terminal. Send Code and Message, not this, to anyone else.
func (e *Error) Error() string {
	if e.cause == nil {
		return e.Message
	}
	return fmt.Sprintf("%s (%v)", e.Message, e.cause)
}

// Unwrap gives the underlying cause, if there is one.
func (e *Error) Unwrap() error { return e.cause }

// Is matches any *Error with the same Code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// Errorf returns an error with the code of e and a message of its own.
func (e *Error) Errorf(format string, args ...any) *Error {
	return &Error{Code: e.Code, Message: fmt.Sprintf(format, args...), Retryable: e.Retryable}
}

// Then names the next step of an error that [Error.Errorf] made.
func (e *Error) Then(action Action, target string) *Error {
	e.Next = &Step{Action: action, Target: target}
	return e
}

// Lasting marks an error that [Error.Errorf] made as one that stays until
// something is mended.
func (e *Error) Lasting() *Error {
	e.Retryable = false
	return e
}

// Because gives its underlying cause to an error that [Error.Errorf] made.
func (e *Error) Because(cause error) *Error {
	e.cause = cause
	return e
}

// Refused reports whether a gate, lock, switch or scope said no, as opposed to
// something having gone wrong. Nothing was changed. It is false for a code that
// this version does not know.
func (e *Error) Refused() bool {
	return slices.ContainsFunc(refusals, func(kind *Error) bool { return kind.Code == e.Code })
}

var refusals = []*Error{
	ErrIneligible, ErrConfirmationRequired, ErrThreadActive, ErrThreadError, ErrBranchPending, ErrDescendantActive, ErrHeldElsewhere,
	ErrRemoteArchive, ErrProviderChange, ErrChatLocked, ErrChatBusy, ErrSupervisionDisabled, ErrCatalogDisabled, ErrForbidden,
}

// The kinds of failure, for errors.Is.
var (
	ErrInvalidArgument = &Error{Code: "invalid_argument", Message: "an argument is not valid"}
	ErrNotFound        = &Error{Code: "not_found", Message: "no such thread, Chat, message or request"}

	ErrIneligible           = &Error{Code: "ineligible", Message: "the thread or message cannot be used this way"}
	ErrConfirmationRequired = &Error{Code: "confirmation_required", Message: "confirm that no other runner uses the thread"}
	ErrThreadActive         = &Error{Code: "thread_active", Message: "the thread is running or belongs to a Chat", Retryable: true}
	ErrThreadError          = &Error{Code: "thread_error", Message: "the thread is in an error state"}
	ErrBranchPending        = &Error{Code: "branch_pending", Message: "a branch of the thread has not run its first turn"}
	ErrDescendantActive     = &Error{Code: "descendant_active", Message: "a spawned descendant of the thread is in use", Retryable: true}
	ErrHeldElsewhere        = &Error{Code: "held_elsewhere", Message: "another process has the thread open", Retryable: true}
	ErrRemoteArchive        = &Error{Code: "remote_archive", Message: "a thread on a paired node cannot be archived from here"}
	ErrProviderChange       = &Error{Code: "provider_change", Message: "the messages would go to another model provider than their source's"}

	ErrChatLocked          = &Error{Code: "chat_locked", Message: "model selection is locked for this Chat"}
	ErrChatBusy            = &Error{Code: "chat_busy", Message: "the Chat is running a turn", Retryable: true}
	ErrSupervisionDisabled = &Error{Code: "supervision_disabled", Message: "supervision is switched off"}
	ErrCatalogDisabled     = &Error{Code: "catalog_disabled", Message: "the session catalog is switched off"}
	ErrForbidden           = &Error{Code: "forbidden", Message: "the caller may not do this"}

	ErrTooLarge           = &Error{Code: "too_large", Message: "the input or reply is past a limit"}
	ErrUnavailable        = &Error{Code: "unavailable", Message: "Codex, a node or the store cannot be used now", Retryable: true}
	ErrUnsupportedVersion = &Error{Code: "unsupported_version", Message: "Codex or the store has a version that is not supported"}
	// ErrUncertain means that a write may have been done. It was not repeated,
	// and repeating a Send under the same key is safe.
	ErrUncertain = &Error{Code: "uncertain", Message: "it is not known whether the write was done"}
	// ErrTurnFailed means that the message was delivered and its turn failed.
	ErrTurnFailed = &Error{Code: "turn_failed", Message: "the turn failed"}
)

// AsError returns the *Error in err. Any other error becomes [ErrUnavailable]
// with a Message that gives nothing away.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return ErrUnavailable.Errorf("the time ran out; try again, with a longer timeout if Codex is still indexing").Because(err)
	case errors.Is(err, context.Canceled):
		return ErrUnavailable.Errorf("the call was cancelled").Because(err)
	}
	return ErrUnavailable.Errorf("the call failed; a diagnosis may say why").Then(StepDiagnose, "").Because(err)
}

// While returns a copy whose message begins with what was being done.
func (e *Error) While(format string, args ...any) *Error {
	wider := *e
	wider.Message = fmt.Sprintf(format, args...) + ": " + e.Message
	return &wider
}
