package records

import (
	"context"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// feed reads the store's changes once for all listeners, while there are any.
type feed struct {
	mu        sync.Mutex
	listeners map[*func(key string)]bool
	stop      context.CancelFunc
}

// Listen calls changed with the key of each Chat that any process changes from
// now on, until ctx ends. The key is empty where any may have. Changed must not block.
func (c *Store) Listen(ctx context.Context, changed func(key string)) error {
	f := &c.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.listeners) == 0 {
		if err := c.startFeed(); err != nil {
			return explain.Store(err)
		}
	}
	f.listeners[&changed] = true
	context.AfterFunc(ctx, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if delete(f.listeners, &changed); len(f.listeners) == 0 {
			f.stop()
		}
	})
	return nil
}

func (c *Store) startFeed() error {
	ctx, stop := context.WithCancel(c.life.Open)
	var position int64
	woken, err := c.Watch(ctx)
	if err == nil {
		err = c.Read(ctx, func(r store.Reader) (err error) {
			position, err = r.Position()
			return err
		})
	}
	if err != nil {
		stop()
		return err
	}
	c.feed.listeners, c.feed.stop = map[*func(string)]bool{}, stop
	c.life.Spawn(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-woken:
				position = c.tellChanges(ctx, position)
			}
		}
	})
	return nil
}

func (c *Store) tellChanges(ctx context.Context, after int64) (now int64) {
	var keys []string
	err := c.View(ctx, func(r store.Reader) (err error) {
		if now, err = r.Position(); err == nil && now != after {
			keys, err = r.Changes(after)
		}
		return err
	})
	c.feed.mu.Lock()
	defer c.feed.mu.Unlock()
	for changed := range c.feed.listeners {
		for _, key := range keys {
			if key != "" {
				(*changed)(key)
			}
		}
		if err != nil {
			(*changed)("") // each listener then meets the error itself
		}
	}
	if err != nil {
		return after
	}
	return now
}

// WatchChat returns a channel that gets a value soon after the Chat has changed.
func (c *Store) WatchChat(ctx context.Context, key string) (<-chan struct{}, error) {
	woken := make(chan struct{}, 1)
	return woken, c.Listen(ctx, func(changed string) {
		if changed == key || changed == "" {
			syncx.Wake(woken)
		}
	})
}
