package life

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// hostGrace is how long a host's function gets to return once its context has ended.
const hostGrace = time.Second

// CallHost runs a function of the host's [Harness]. One Chat's trouble stays its
// own: a panic becomes an error, and a function that ignores ctx is left behind.
func CallHost[T any](ctx context.Context, c *Life, call func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	returned := make(chan outcome, 1)
	go func() {
		var out outcome
		defer func() {
			if cause := recover(); cause != nil {
				c.Log.Error("a function of the harness panicked", "panic", cause, "stack", string(debug.Stack()))
				out.err = api.ErrUnavailable.Errorf("the host's code failed; its log says why").Because(fmt.Errorf("panic: %v", cause))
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
		c.Log.Warn("a function of the harness ignores the end of its context, and was left running")
		var none T
		return none, api.AsError(ctx.Err())
	}
}
