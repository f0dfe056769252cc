// Package expect has the checks that the project's tests share. Each ends its
// test at once if it does not hold.
package expect

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// OK expects no error.
func OK(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Must is OK for a call with a result: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		OK(tb, err)
		return value
	}
}

// ErrOf drops a call's result: Refused(t, ErrOf(f()), want).
func ErrOf[T any](_ T, err error) error { return err }

// Refused expects an error with the code of want, and returns it.
func Refused(tb testing.TB, err error, want *codexsup.Error) codexsup.Error {
	tb.Helper()
	if !errors.Is(err, want) {
		tb.Fatalf("got %v, want %s", err, want.Code)
	}
	return *codexsup.AsError(err)
}

// Same expects two values to be deeply equal.
func Same[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Fatalf("%s is %+v, want %+v", what, got, want)
	}
}

// Contains expects text to have each of the parts.
func Contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

// Eventually waits, for as long as a loaded machine could need, until done.
func Eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	pause := 2 * time.Millisecond
	for deadline := time.Now().Add(5 * time.Minute); !done(); pause = min(pause+pause/4, time.Second) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}
