package node

import (
	"context"
	"slices"
	"sync"
)

// keptEnded is how many ended turns stay in memory. The thread has the others.
const keptEnded = 16

type turnName struct{ thread, key string }

// ownedTurns is a node's turns, oldest first.
type ownedTurns struct {
	mu   sync.Mutex
	all  []*owned
	work sync.WaitGroup
}

// find returns the turn of that name. If there is none and fresh is set, that
// is added, unless ctx has ended: a Gateway cancels a start before it asks what
// became of it, so an answer of "absent" stays true.
func (o *ownedTurns) find(ctx context.Context, name turnName, fresh *owned) *owned {
	o.mu.Lock()
	defer o.mu.Unlock()
	if i := slices.IndexFunc(o.all, func(t *owned) bool { return t.name == name }); i >= 0 {
		return o.all[i]
	}
	if fresh == nil || ctx.Err() != nil {
		return nil
	}
	excess := len(o.all) - keptEnded
	o.all = append(slices.DeleteFunc(o.all, func(t *owned) bool {
		drop := excess > 0 && t.over()
		if drop {
			excess--
		}
		return drop
	}), fresh)
	return fresh
}

func (o *ownedTurns) forget(t *owned) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.all = slices.DeleteFunc(o.all, func(other *owned) bool { return other == t })
}

// stopAll ends the turns that no Gateway can come back to.
func (o *ownedTurns) stopAll() {
	o.mu.Lock()
	for _, t := range o.all {
		t.stop()
	}
	o.mu.Unlock()
	o.work.Wait()
}
