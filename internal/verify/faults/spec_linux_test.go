package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/anishathalye/porcupine"
)

// This is the sequential specification of one source thread and its Chat. It is
// written from the user's side and shares nothing with package model.

type call struct {
	Verb, Source string
	// Key is a Send's idempotency key, and also its text.
	Key string
}

type answer struct {
	// Code is "" for success.
	Code string
	// Seen is the keys that the model saw in the thread, when a turn completed.
	Seen string
}

type source struct {
	archived bool
	// chat is "", "pending" or "ready".
	chat string
	// thread is the keys that the Chat's thread holds, each followed by a space.
	thread string
}

// open says that the call may or may not have taken effect.
func (a answer) open() bool {
	return a.Code == "uncertain" || a.Code == "unavailable"
}

// busy says that another caller had the Chat, or another host its thread.
func (a answer) busy() bool { return a.Code == "chat_busy" || a.Code == "held_elsewhere" }

func only(possible bool, next source) []any {
	if possible {
		return []any{next}
	}
	return nil
}

func stepSource(state, input, output any) []any {
	s, c, a := state.(source), input.(call), output.(answer)
	next, code := s.apply(c)
	switch {
	case a.Code == "cut short":
		return only(code == "", next)
	case a.open() && c.Verb == "send" && code == "":
		// The binding is committed before the message leaves.
		return []any{s, source{s.archived, "ready", s.thread}, next}
	case a.open():
		return []any{s, next}
	case a.busy():
		return only(c.Verb == "send" || c.Verb == "abandon", s)
	case c.Verb == "send" && a.Code == "":
		// A repeated key gets the answer of its one turn.
		return only(code == "" && strings.HasPrefix(next.thread, a.Seen) && strings.HasSuffix(a.Seen, c.Key+" "), next)
	}
	return only(a.Code == code, next)
}

func (s source) apply(c call) (next source, code string) {
	switch {
	case c.Verb == "continue" && s.chat != "":
	case c.Verb == "continue" && s.archived:
		code = "ineligible"
	case c.Verb == "continue":
		s.chat = "pending"
	case c.Verb == "archive" && s.chat == "pending":
		code = "branch_pending"
	case c.Verb == "archive" && s.archived:
		code = "not_found"
	case c.Verb == "archive":
		s.archived = true
	case s.chat == "":
		code = "not_found"
	case c.Verb == "abandon" && s.chat == "ready":
		code = "chat_locked"
	case c.Verb == "abandon":
		s.chat = ""
	case !slices.Contains(strings.Fields(s.thread), c.Key):
		s.chat, s.thread = "ready", s.thread+c.Key+" "
	}
	return s, code
}

var specification = (&porcupine.NondeterministicModel{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		bySource := map[string][]porcupine.Operation{}
		for _, op := range history {
			id := op.Input.(call).Source
			bySource[id] = append(bySource[id], op)
		}
		return slices.Collect(maps.Values(bySource))
	},
	Init:              func() []any { return []any{source{}} },
	Step:              stepSource,
	Equal:             func(a, b any) bool { return a == b },
	DescribeOperation: func(input, output any) string { return fmt.Sprintf("%v → %v", input, output) },
}).ToModel()
