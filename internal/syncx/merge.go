package syncx

import (
	"context"
	"iter"
	"sync"
)

// Source gives values to emit, which waits for the reader, until it returns.
type Source[T any] func(ctx context.Context, emit func(T)) error

// Merge runs the sources side by side and gives their values as they come. The
// first error ends the sequence. It returns only once every source has.
func Merge[T any](ctx context.Context, sources []Source[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		values, ends, left := make(chan T), make(chan error, len(sources)), make(chan struct{})
		defer close(left)
		for _, source := range sources {
			running.Go(func() {
				ends <- source(ctx, func(value T) {
					select {
					case values <- value:
					case <-left:
					}
				})
			})
		}
		for open := len(sources); open > 0; {
			select {
			case value := <-values:
				if !yield(value, nil) {
					return
				}
			case err := <-ends:
				if open--; err != nil {
					var none T
					yield(none, err)
					return
				}
			}
		}
	}
}
