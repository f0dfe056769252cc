package main

import (
	"context"
	"iter"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// slowNode notes when the node answers, which is after this machine has.
type slowNode struct {
	codexsup.Service
	steps *[]string
}

func (s slowNode) List(context.Context, codexsup.Query) iter.Seq2[codexsup.Host, error] {
	return func(yield func(codexsup.Host, error) bool) {
		if yield(codexsup.Host{HostID: codexsup.LocalHost}, nil) {
			*s.steps = append(*s.steps, "the node answers")
			yield(codexsup.Host{HostID: "node:a"}, nil)
		}
	}
}

func TestAHostIsShownBeforeTheNextAnswers(t *testing.T) {
	var steps []string
	a := &app{deadline: newDeadline(func(error) {})}
	_, err := a.listEach(t.Context(), slowNode{steps: &steps}, codexsup.Query{}, false, func(host codexsup.Host) { steps = append(steps, host.HostID) })
	expect.OK(t, err)
	expect.Same(t, "the steps", steps, []string{codexsup.LocalHost, "the node answers", "node:a"})
}
