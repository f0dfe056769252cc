package gateway

import (
	"sync"

	"github.com/codexsup/go-sdk/codexsup"
)

// maxStreams is how many streams one token has. One more closes the one that
// was polled longest ago.
const maxStreams = 1024

type streamTable struct {
	mu   sync.Mutex
	open map[string]map[string]*stream // by token, then by id
}

func (t *streamTable) add(s *stream) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[string]map[string]*stream{}
	}
	if t.open[s.token] == nil {
		t.open[s.token] = map[string]*stream{}
	}
	own := t.open[s.token]
	if len(own) >= maxStreams {
		var oldest *stream
		for _, other := range own {
			if oldest == nil || other.lastPolled().Before(oldest.lastPolled()) {
				oldest = other
			}
		}
		oldest.close()
		delete(own, oldest.id)
	}
	own[s.id] = s
}

func (t *streamTable) remove(s *stream) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if delete(t.open[s.token], s.id); len(t.open[s.token]) == 0 {
		delete(t.open, s.token)
	}
}

func (t *streamTable) find(token *credential, id string) (*stream, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.open[token.hash][id]; s != nil && s.life.Err() == nil {
		return s, nil
	}
	return nil, errNoStream()
}

func errNoStream() error {
	return codexsup.ErrNotFound.Errorf("the stream is closed, or was not polled for too long; open another")
}
