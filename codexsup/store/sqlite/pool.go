package sqlite

import (
	"context"
	"fmt"
	"time"
)

// spareLife is how long the connections that a busy moment opened are kept.
const spareLife = 5 * time.Second

// take returns the connection that was used last, so that a process which
// does one thing at a time pays for only one.
func (s *Store) take(ctx context.Context) (*conn, error) {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return nil, s.errClosed()
	}
	if last := len(s.idle) - 1; last >= 0 {
		c := s.idle[last]
		s.idle = s.idle[:last]
		s.mu.Unlock()
		return c, nil
	}
	s.mu.Unlock()

	// Connecting makes the log files, which must not appear beside another store.
	if err := s.stillThere(s.path, s.file); err != nil {
		return nil, err
	}
	c, err := connect(ctx, s.path)
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	if err := s.newTx(ctx, c).openFormat(); err != nil {
		_ = c.close(false)
		return nil, err
	}
	return c, nil
}

func (s *Store) errClosed() error { return fmt.Errorf("the store %s is closed", s.path) }

// put drops every idle connection along with one that failed. They may share
// its trouble, such as a log that was read-only when it was opened.
func (s *Store) put(c *conn, sound bool) {
	var drop []*conn
	s.mu.Lock()
	s.idle = append(s.idle, c)
	if !sound || s.closed {
		drop, s.idle = s.idle, nil
	} else if c.swollen {
		drop, s.idle = []*conn{c}, s.idle[:len(s.idle)-1]
	} else if len(s.idle) > 1 && s.trimming == nil {
		s.trimming = time.AfterFunc(spareLife, s.trim)
	}
	s.mu.Unlock()
	for _, c := range drop {
		_ = c.close(sound && !s.damaged.Load())
	}
}

// trim keeps the lock, so that Close returns only after it.
func (s *Store) trim() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trimming = nil
	for ; len(s.idle) > 1; s.idle = s.idle[1:] {
		_ = s.idle[0].close(false)
		s.idle[0] = nil
	}
}
