package codexsup

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"
)

// hostGrace is how long a host's function gets to return once its context has ended.
const hostGrace = time.Second

// callHost runs a function of the host's [Harness]. One Chat's trouble stays its
// own: a panic becomes an error, and a function that ignores ctx is left behind.
func callHost[T any](ctx context.Context, c *core, call func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	returned := make(chan outcome, 1)
	go func() {
		var out outcome
		defer func() {
			if cause := recover(); cause != nil {
				c.opts.Logger.Error("a function of the harness panicked", "panic", cause, "stack", string(debug.Stack()))
				out.err = ErrUnavailable.Errorf("the host's code failed; its log says why").because(fmt.Errorf("panic: %v", cause))
			}
			returned <- out
		}()
		out.value, out.err = call()
	}()
	select {
	case out := <-returned:
		return out.value, out.err
	case <-ctx.Done():
	}
	select {
	case out := <-returned:
		return out.value, out.err
	case <-time.After(hostGrace):
		c.opts.Logger.Warn("a function of the harness ignores the end of its context, and was left running")
		var none T
		return none, AsError(ctx.Err())
	}
}
