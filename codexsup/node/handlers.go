package node

import (
	"context"
	"iter"
	"sync"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// handlers serves each command of package nodecmd. A feature's file adds its
// own in init, with handle or handleStream.
var handlers = map[string]func(*connection, *call) (jsonx.Raw, error){}

// handle serves a method. Its error's code and Message go to the Gateway, where
// any but [codexsup.ErrUncertain] and [codexsup.ErrTurnFailed] promises that
// nothing was changed.
func handle[Params, Reply any](m nodecmd.Method[Params, Reply], run func(*node, context.Context, Params) (Reply, error)) {
	handleNamed(m.Name, run)
}

func handleNamed[Params, Reply any](command string, run func(*node, context.Context, Params) (Reply, error)) {
	handlers[command] = func(c *connection, call *call) (jsonx.Raw, error) {
		serve := func() (jsonx.Raw, error) {
			return answer(call, func(ctx context.Context, params Params) (Reply, error) { return run(c.node, ctx, params) })
		}
		if nodecmd.Dangerous(command) {
			return serve()
		}
		return c.read(call, serve)
	}
}

// stream is what a [nodecmd.Stream] has beside its parameters.
type stream[Input, Item any] struct {
	// input ends without an error only if the Gateway has sent all of it.
	input iter.Seq2[Input, error]
	// push waits while the Gateway's reader is far behind.
	push func(Item) error
}

// handleStream is handle for a stream. ctx ends when the Gateway's caller leaves.
func handleStream[Params, Input, Item, Reply any](m nodecmd.Stream[Params, Input, Item, Reply], run func(*node, context.Context, Params, stream[Input, Item]) (Reply, error)) {
	handlers[m.Name] = func(c *connection, call *call) (jsonx.Raw, error) {
		pipe := nodecmd.NewPipe(func(_ context.Context, packet jsonx.Raw) error { return call.progress(string(packet)) })
		ctx, cancel := context.WithCancel(call.ctx)
		var receiving sync.WaitGroup
		defer receiving.Wait()
		defer cancel()
		receiving.Go(func() {
			for ctx.Err() == nil {
				select {
				case packet := <-call.input:
					if pipe.Receive(packet) != nil {
						cancel()
					}
				case <-ctx.Done():
				}
			}
		})
		push := func(item Item) error {
			if err := c.offers(m.Name); err != nil {
				return err
			}
			return codecError("an item", nodecmd.Write(ctx, pipe, item))
		}
		return answer(call, func(_ context.Context, params Params) (Reply, error) {
			return run(c.node, ctx, params, stream[Input, Item]{nodecmd.Read[Input](ctx, pipe), push})
		})
	}
}
