package chats

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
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
	resting := map[string]restingChat{}
	for changes.add(""); ; {
		replaced := s.Homes.Current().Replaced
		for _, key := range changes.take() {
			if s.onlyRead(ctx, key, resting) {
				continue
			}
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

// restingChat is a Chat that runs no turn, less the brief claim of whoever reads it.
type restingChat struct {
	record store.Chat
	newest []store.Message
}

// onlyRead reports whether a Chat is as it was when it was last told of. A read
// claims its Chat, so a watcher that reads at each change would never rest.
func (s *Service) onlyRead(ctx context.Context, key string, resting map[string]restingChat) bool {
	before, known := resting[key]
	delete(resting, key)
	var now restingChat
	err := s.Store.Read(ctx, func(r store.Reader) (err error) {
		if now.record, err = r.Chat(key); err == nil {
			now.newest, err = r.Page(key, store.Range{Newest: true, Limit: 1})
		}
		return err
	})
	if claim := now.record.Claim; err != nil || claim.Owner != "" && !claim.Brief {
		return false
	}
	now.record.Claim = model.Claim{}
	resting[key] = now
	return known && reflect.DeepEqual(before, now)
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
