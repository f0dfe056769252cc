package status

import (
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// nodeRetry is the pause after a connected node has failed to tell its status.
const nodeRetry = 15 * time.Second

// followNode has a node push its status, and asks again whenever the node comes back.
func followNode(ctx context.Context, nodes *fleet.Nodes, id string, publish func(report)) {
	changed, notices := make(chan struct{}, 1), nodes.Link.Notices(ctx)
	go func() {
		for notice := range notices {
			if notice == id {
				syncx.Wake(changed)
			}
		}
	}()
	for ctx.Err() == nil {
		began := time.Now()
		_, err := fleet.Stream(ctx, nodes, id, nodecmd.Status, nodecmd.None{}, nil, func(told nodecmd.StatusReport) error {
			r := report{items: told.Items, steps: told.Changed}
			if told.Error != nil {
				r.err = fleet.Quote(told.Error.Code, told.Error.Message)
			}
			publish(r)
			return nil
		})
		_, unfit := nodes.Live(id, nodecmd.Status.Name)
		// A stream is cut off after a day, which says nothing about the node.
		if unfit == nil && time.Since(began) > fleet.StreamTimeout/2 {
			continue
		}
		publish(report{err: api.AsError(errors.Join(unfit, err))})
		var retry time.Time
		if unfit == nil {
			retry = time.Now().Add(nodeRetry)
		}
		select {
		case <-changed:
		case <-alarm(retry):
		case <-ctx.Done():
		}
	}
}
