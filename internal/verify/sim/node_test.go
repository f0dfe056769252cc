package sim

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

const nodeThread = "01900000-0000-7000-8000-0000000000aa"

// node is a fleet of one paired node with one thread.
type node struct {
	mu      sync.Mutex
	waiting []*nodeTurn
	// ran counts the turns for each prompt.
	ran map[string]int
}

type nodeTurn struct {
	prompt string
	ended  chan error
}

func (*node) Nodes() []codexsup.Node {
	return []codexsup.Node{{ID: "n", Connected: true, Commands: nodecmd.ToContinue()}}
}

func (*node) Notices(context.Context) iter.Seq[string] {
	return func(func(string) bool) {}
}

func (n *node) Invoke(ctx context.Context, call codexsup.Invocation) (jsonx.Raw, error) {
	switch call.Command {
	case nodecmd.ThreadsList:
		return fmt.Appendf(nil, `{"sessions":[{"threadId":%q,"status":"notLoaded","archived":false,"source":"cli"}]}`, nodeThread), nil
	case nodecmd.TurnsList:
		return jsonx.Raw(`{"data":[]}`), nil
	}
	params, err := nodecmd.Decode[nodecmd.ResumeParams](call.Params)
	must(err)
	if ctx.Err() != nil {
		return nil, codexsup.ErrNotInvoked
	}
	turn := &nodeTurn{params.Prompt, make(chan error, 1)}
	n.mu.Lock()
	n.waiting = append(n.waiting, turn)
	n.mu.Unlock()
	select {
	case err = <-turn.ended:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return nodecmd.Encode(nodecmd.Resumed{OK: true, SessionID: nodeThread, Text: Reply(params.Prompt)})
}

// serve settles the oldest turn. It runs while every other goroutine is blocked.
func (n *node) serve(fate Fate) {
	turn := n.waiting[0]
	n.waiting = n.waiting[1:]
	if fate == Served || fate == ReplyLost {
		n.ran[turn.prompt]++
	}
	switch fate {
	case Served:
		turn.ended <- nil
	case Refused, Overloaded:
		turn.ended <- codexsup.ErrNotInvoked
	default:
		turn.ended <- errors.New("the node dropped")
	}
}
