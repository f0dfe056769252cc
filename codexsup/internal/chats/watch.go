package chats

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// deathPoll paces the look for a runner that has died, which wakes nobody.
const deathPoll = 500 * time.Millisecond

// changeSet gathers the keys that a watcher has yet to hear of.
type changeSet struct {
	mu   sync.Mutex
	keys map[string]bool
	wake chan struct{}
}

func (c *changeSet) add(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keys[key] = true
	syncx.Wake(c.wake)
}

func (c *changeSet) take() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer clear(c.keys)
	if c.keys[""] {
		return []string{""}
	}
	return slices.Sorted(maps.Keys(c.keys))
}

// WatchChats names each Chat that changes. It polls only while a turn runs in
// another process.
func (s *Service) WatchChats(ctx context.Context) iter.Seq2[api.ChatChange, error] {
	return func(yield func(api.ChatChange, error) bool) {
		watching, stop := syncx.Until(ctx, s.Life.Open)
		defer stop()
		err := s.watchChats(watching, func(key string) bool { return yield(api.ChatChange{Key: key}, nil) })
		if err != nil && ctx.Err() == nil {
			yield(api.ChatChange{}, err)
		}
	}
}

func (s *Service) watchChats(ctx context.Context, tell func(key string) bool) error {
	changes := &changeSet{keys: map[string]bool{}, wake: make(chan struct{}, 1)}
	if err := cmp.Or(s.Caller.Require(api.ScopeRead), s.Store.Listen(ctx, changes.add)); err != nil {
		return err
	}
	if s.Nodes.Link != nil {
		notices := s.Nodes.Link.Notices(ctx)
		s.Life.Spawn(func() {
			for range notices {
				changes.add("")
			}
		})
	}
	// runners has the owner of each Chat whose turn runs elsewhere.
	runners := map[string]string{}
	for changes.add(""); ; {
		replaced := s.Homes.Current().Replaced
		for _, key := range changes.take() {
			if err := cmp.Or(s.Caller.Require(api.ScopeRead), s.noteRunners(ctx, key, runners)); err != nil || !tell(key) {
				return err
			}
		}
		var poll <-chan time.Time
		if len(runners) > 0 {
			poll = time.After(deathPoll)
		}
		select {
		case <-ctx.Done():
			return life.Closed()
		case <-replaced:
			changes.add("")
		case <-changes.wake:
		case <-poll:
		}
		for key, owner := range runners {
			if !s.Store.Alive(owner) {
				changes.add(key)
			}
		}
	}
}

func (s *Service) noteRunners(ctx context.Context, key string, runners map[string]string) error {
	return s.Store.Read(ctx, func(r store.Reader) (err error) {
		chats := make([]store.Chat, 1)
		if delete(runners, key); key == "" {
			clear(runners)
			chats, err = r.Chats()
		} else if chats[0], err = r.Chat(key); errors.Is(err, store.ErrNotFound) {
			return nil
		}
		for _, chat := range chats {
			if s.Driver.Describe(chat).Busy && s.Turns.FindRunning(chat.Key, "") == nil {
				runners[chat.Key] = chat.Claim.Owner
			}
		}
		return err
	})
}
