package node

import (
	"cmp"
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() { handleStream(nodecmd.Follow, (*node).follow) }

func (n *node) follow(ctx context.Context, p nodecmd.FollowParams, s stream[nodecmd.None, codexsup.Event]) (nodecmd.None, error) {
	ref, err := n.listed(ctx, p.ThreadID)
	if err != nil {
		return nodecmd.None{}, err
	}
	err = pushEvents(n.parts.Browser.FollowSince(ctx, ref, p.SinceTurn), s.push)
	return nodecmd.None{}, cmp.Or(err, ctx.Err())
}

// pushEvents passes events on, each cut to fit a frame, up to the first error.
func pushEvents(events iter.Seq2[codexsup.Event, error], push func(codexsup.Event) error) error {
	for event, err := range relay.Fit(events) {
		if err == nil {
			err = push(event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
