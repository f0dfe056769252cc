package fleet

import (
	"context"
	"errors"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/nodecmd"
)

var errReaderLeft = errors.New("the reader has left")

// Follow gives the events of a thread on one of our own nodes, from sinceTurn
// or else from its newest turn. Once it has begun, it outlasts a lost link.
func (s *Nodes) Follow(ctx context.Context, nodeID, thread, sinceTurn string) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		var seen relay.Seen
		_, err := s.Live(nodeID, nodecmd.Follow.Name)
		for params := (nodecmd.FollowParams{ThreadID: thread, SinceTurn: sinceTurn}); err == nil; seen.Restart() {
			_, err = Stream(ctx, s, nodeID, nodecmd.Follow, params, nil, func(event api.Event) error {
				if event, fresh := seen.Fresh(event); fresh && !yield(event, nil) {
					return errReaderLeft
				}
				params.SinceTurn = seen.Turn()
				return nil
			})
			if !Lost(err) {
				break
			}
			err = s.AwaitReturn(ctx, nodeID, nodecmd.Follow.Name)
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, errReaderLeft) {
			yield(api.Event{}, err)
		}
	}
}
