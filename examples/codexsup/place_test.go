package main

import (
	"context"
	"iter"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

type listedHosts struct {
	codexsup.Service
	hosts []codexsup.Host
}

func (l listedHosts) List(context.Context, codexsup.Query) iter.Seq2[codexsup.Host, error] {
	return func(yield func(codexsup.Host, error) bool) {
		for _, host := range l.hosts {
			if !yield(host, nil) {
				return
			}
		}
	}
}

func TestANameThatTwoHostsShareIsRefused(t *testing.T) {
	service := listedHosts{hosts: []codexsup.Host{{HostID: "node:a", Label: "box"}, {HostID: "node:b", Label: "lab"}, {HostID: "node:c", Label: "Box"}}}
	expect.Same(t, "the host", expect.Must((&place{Host: "lab"}).findHost(t.Context(), service, true))(t), "node:b")
	_, err := (&place{Host: "box"}).findHost(t.Context(), service, true)
	expect.Contains(t, expect.Refused(t, err, codexsup.ErrInvalidArgument).Message, "node:a or node:c")
}
