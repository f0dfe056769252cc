package appserver_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	patience  = 2 * time.Minute
	unknownID = "01900000-0000-7000-8000-000000000000"
)

// must unwraps a result whose failure leaves nothing to test.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func second[T any](_ T, err error) error { return err }

func wantError(t *testing.T, err, cause error, outcome appserver.Outcome) {
	t.Helper()
	if !errors.Is(err, cause) || appserver.OutcomeOf(err) != outcome {
		t.Errorf("got %.300v (%v), want %v (%v)", err, appserver.OutcomeOf(err), cause, outcome)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// session is a new read-only thread that asks before it does anything.
type session struct {
	t      *testing.T
	conn   *appserver.Conn
	id     string
	events *appserver.Subscription
}

func newSession(t *testing.T, conn *appserver.Conn, home *codextest.Home) *session {
	t.Helper()
	loaded, err := conn.StartThread(t.Context(), nil, appserver.StartParams{
		Overrides:    appserver.Overrides{Cwd: home.Work, Sandbox: appserver.SandboxReadOnly, Approval: jsonx.Raw(`"on-request"`)},
		DynamicTools: []appserver.ToolSpec{{Name: "echo", Description: "Repeats its input."}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return &session{t, conn, loaded.Thread.ID, conn.Subscribe(loaded.Thread.ID)}
}

func (s *session) send(text string) appserver.Turn {
	s.t.Helper()
	turn, err := s.conn.StartTurn(s.t.Context(), nil, appserver.TurnParams{ThreadID: s.id, Text: text, ClientID: "key-" + text})
	if err != nil {
		s.t.Fatal(err)
	}
	return turn
}

// until returns the first event that matches.
func (s *session) until(match func(appserver.Event) bool) appserver.Event {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	for {
		event, err := s.events.Next(ctx)
		if err != nil {
			s.t.Fatal(err)
		}
		if match(event) {
			return event
		}
	}
}

func (s *session) await(method string) appserver.Event {
	s.t.Helper()
	return s.until(func(e appserver.Event) bool { return e.Method == method && e.ThreadID == s.id })
}

// request returns the next request, which must come before the turn ends.
func (s *session) request() *appserver.Request {
	s.t.Helper()
	event := s.until(func(e appserver.Event) bool { return e.Request != nil || e.Method == appserver.EventTurnCompleted })
	if event.Request == nil {
		s.t.Fatalf("the turn ended without a request: %s", event.Params)
	}
	return event.Request
}

// finish returns the streamed text of a turn and its end.
func (s *session) finish() (text string, turn *appserver.Turn) {
	s.t.Helper()
	end := s.until(func(e appserver.Event) bool {
		if e.Method == appserver.EventDelta {
			text += e.Delta
		}
		return e.Method == appserver.EventTurnCompleted
	})
	return text, end.Turn
}
