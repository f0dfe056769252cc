package appserver

import "errors"

// Outcome is what is known about a write.
type Outcome int

// The four outcomes.
const (
	Accepted  Outcome = iota // Codex did it
	Refused                  // Codex answered with an error
	NotSent                  // Codex never saw it, so it is safe to repeat
	Uncertain                // Codex may have done it: never repeat it
)

func (o Outcome) String() string {
	return [...]string{"accepted", "refused", "not sent", "uncertain"}[o]
}

// Fence says whether a write may still begin. It runs under the connection's
// write lock before every attempt, so it must not call the connection. Its
// error comes back wrapped, with the outcome NotSent. A nil Fence allows all.
type Fence func() error

// OutcomeOf returns the outcome of the call that returned err. An error from
// [Dial] or [Client.Acquire] is NotSent, and one from elsewhere is Uncertain.
func OutcomeOf(err error) Outcome {
	if err == nil {
		return Accepted
	}
	if failed, ok := errors.AsType[*outcomeError](err); ok {
		return failed.outcome
	}
	if _, ok := errors.AsType[*RPCError](err); ok {
		return Refused
	}
	return Uncertain
}

type outcomeError struct {
	error
	outcome Outcome
}

func (e *outcomeError) Unwrap() error { return e.error }

func notSent(err error) error { return &outcomeError{err, NotSent} }
