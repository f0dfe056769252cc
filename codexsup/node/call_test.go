package node_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestAMethodThatWritesNeedsBothSidesAndAnApprovalOfItsOwn(t *testing.T) {
	p := newPair(t)
	nodes := adapter.Of(p.gateway.Sup).Nodes
	shout := func(ctx context.Context, text string) (node.Word, error) {
		return fleet.Call(ctx, nodes, p.nodeID, node.Shout, node.Word{Text: text})
	}
	p.gateway.SetNodePolicy(nodecmd.Policy{Allow: []string{node.Shout.Name}})
	expect.Refused(t, expect.ErrOf(shout(t.Context(), "hi")), codexsup.ErrIneligible)

	p.disconnect()
	p.node.RunNode(t, node.Options{URL: p.link.URL, Name: "box", Allow: []nodecmd.Access{node.Shout.Access}})
	expect.Eventually(t, "the node is back", func() bool { return p.gateway.Nodes()[0].Connected })
	expect.Refused(t, expect.ErrOf(shout(t.Context(), "hi")), codexsup.ErrIneligible)
	expect.Must(fleet.Stream(t.Context(), nodes, p.nodeID, node.Echo, node.Word{}, nil, nil))(t)

	p.gateway.Approve(t, "box")
	expect.Same(t, "the reply", expect.Must(shout(t.Context(), "hi"))(t).Text, "HI")
	_, err := shout(t.Context(), "")
	expect.Refused(t, err, codexsup.ErrNotFound)
	expect.Same(t, "the message", err.Error(), "the node says: nothing ␛[2Jto shout")
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	expect.Refused(t, expect.ErrOf(shout(brief, "hang")), codexsup.ErrUncertain)
}

func TestAStreamCarriesMoreThanItsWindowBothWays(t *testing.T) {
	p := newPair(t)
	nodes, filler := adapter.Of(p.gateway.Sup).Nodes, strings.Repeat("é\"", 20_000)
	const count = 100
	words := func(yield func(node.Word, error) bool) {
		for i := 0; i < count && yield(node.Word{Text: fmt.Sprint(i, filler)}, nil); i++ {
		}
	}
	got := 0
	reply, err := fleet.Stream(t.Context(), nodes, p.nodeID, node.Echo, node.Word{Text: "re "}, words, func(word node.Word) error {
		expect.Same(t, "whether the item is right", word.Text == fmt.Sprint("re ", got, filler), true)
		got++
		return nil
	})
	expect.OK(t, err)
	expect.Same(t, "the end", []any{got, reply.Text}, []any{count, "that was all"})

	enough := errors.New("enough")
	_, err = fleet.Stream(t.Context(), nodes, p.nodeID, node.Echo, node.Word{}, words, func(node.Word) error { return enough })
	expect.Same(t, "the reader's error", err, enough)
	_, err = fleet.Stream(t.Context(), nodes, p.nodeID, node.Echo, node.Word{}, func(yield func(node.Word, error) bool) { yield(node.Word{}, enough) }, nil)
	expect.Same(t, "the input's error", err, enough)
}
