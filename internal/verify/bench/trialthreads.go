package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

// newest counts back. Reads and Chats take the newest threads, and archives the oldest.
func (t *trial) newest(i int) codextest.Thread { return t.threads[len(t.threads)-1-i] }

// source is newest among the threads whose Chats need no consent to another provider.
func (t *trial) source(i int) (thread codextest.Thread) {
	for back := 0; i >= 0; back++ {
		if thread = t.newest(back); thread.Provider != codextest.OtherProvider {
			i--
		}
	}
	return thread
}

func (t *trial) timeTranscript(ctx context.Context) error {
	return t.upTo(2*t.repeat, func(i int) error {
		thread := t.newest(i)
		return t.inTurn(ctx, i, func(s *side) error {
			return t.time(ctx, s, transcript, func(ctx context.Context) error { return s.readLastPrompt(ctx, thread.ID, thread) })
		})
	})
}

// readLastPrompt reads the newest page of a thread, which must end as like does.
func (s *side) readLastPrompt(ctx context.Context, id string, like codextest.Thread) error {
	want := like.Turns[len(like.Turns)-1].User
	text, err := s.transcript(ctx, id, want)
	return expect(err, strings.Contains(text, want), "the page lacks %q", want)
}

// timeContinue makes one Chat more than is timed in turns, to warm up on.
func (t *trial) timeContinue(ctx context.Context) error {
	if t.ours().adopt == nil {
		return nil
	}
	for i := range t.repeat + 1 {
		err := t.inTurn(ctx, i, func(s *side) error {
			return t.time(ctx, s, continuing, func(ctx context.Context) error {
				key, err := s.adopt(ctx, t.source(i).ID)
				s.chats = append(s.chats, key)
				return expect(err, key != "", "there is no Chat")
			})
		})
		if err != nil {
			t.ours().chats = nil
			return err
		}
	}
	return nil
}

func (t *trial) timeArchive(ctx context.Context) error {
	left := t.threads
	return t.upTo(t.repeat, func(i int) error {
		return t.inTurn(ctx, i, func(s *side) error {
			id := left[0].ID
			left = left[1:]
			if err := t.time(ctx, s, archiving, func(ctx context.Context) error { return s.archive(ctx, id) }); err != nil {
				return err
			}
			moved, err := filepath.Glob(filepath.Join(t.home.Dir, "archived_sessions", "*"+id+"*"))
			return expect(err, len(moved) == 1, "thread %s was not archived", id)
		})
	})
}

func (t *trial) timeThreadFork(ctx context.Context) error {
	if t.ours().forkThread == nil {
		return nil
	}
	return t.upTo(t.repeat, func(i int) error {
		return t.inTurn(ctx, i, func(s *side) error {
			return t.time(ctx, s, threadFork, func(ctx context.Context) error {
				fork, err := s.forkThread(ctx, t.newest(i).ID)
				return expect(err, fork != "" && fork != t.newest(i).ID, "there is no new thread")
			})
		})
	})
}

func (t *trial) timeTurns(ctx context.Context) error {
	if len(t.ours().chats) == 0 {
		return nil
	}
	// The very first turn also starts a Codex, or loads code.
	if err := t.converse(ctx, 0, "warming up"); err != nil {
		return err
	}
	err := t.upTo(t.repeat, func(i int) error {
		if t.ours().fork == nil {
			return t.converse(ctx, i+1, firstTurn, laterTurn)
		}
		return t.converse(ctx, i+1, firstTurn, laterTurn, laterTurn, forking, sideQuestion)
	})
	return errors.Join(err, t.recordMemory(ctx, usedOwn, usedAll))
}

// converse does each of the features on one Chat of each side.
func (t *trial) converse(ctx context.Context, chat int, features ...feature) error {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	if err := t.ours().look(ctx, t.ours().chats[chat]); err != nil {
		return err
	}
	for i, f := range features {
		text := fmt.Sprintf("Say hello number %d.", i)
		err := t.inTurn(ctx, chat+i, func(s *side) error {
			switch key := s.chats[chat]; f {
			case forking:
				return t.timeFork(ctx, s, key)
			case sideQuestion:
				return t.timeTurn(ctx, s, f, s.ask, key, text)
			default:
				return t.timeTurn(ctx, s, f, s.send, key, text)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// say times one turn on our side alone.
func (t *trial) say(ctx context.Context, key, text string, f feature) error {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	s := t.ours()
	if err := s.look(ctx, key); err != nil {
		return err
	}
	sleep(ctx, rest)
	return t.timeTurn(ctx, s, f, s.send, key, text)
}

// look has the Chat open until ctx ends, in an interface that opens Chats.
func (s *side) look(ctx context.Context, key string) error {
	if s.visit == nil {
		return nil
	}
	return s.visit(ctx, key)
}

func (t *trial) timeTurn(ctx context.Context, s *side, f feature, say func(ctx context.Context, key, text string) (string, error), key, text string) error {
	frozen := func() time.Duration { return 0 }
	if s.stalls != nil {
		frozen = s.stalls(ctx)
	}
	took, err := timed(ctx, func(ctx context.Context) error {
		reply, err := say(ctx, key, text)
		// OpenClaw puts context of its own before the text, and that is what gets echoed.
		echoed := strings.Contains(reply, codextest.Echo(text)) || strings.Contains(reply, codextest.Echo("[OpenClaw"))
		return expect(err, echoed, "the reply is %.200q", reply)
	})
	// A stall that began after the turn's end is no part of it.
	took -= min(frozen(), took.Truncate(stallLength))
	if err != nil {
		return fmt.Errorf("%s: %w", f, err)
	}
	t.record(s, f, milliseconds(took))
	return nil
}

func (t *trial) timeFork(ctx context.Context, s *side, key string) error {
	before, err := s.lastMessage(ctx, key)
	if err != nil {
		return err
	}
	return t.time(ctx, s, forking, func(ctx context.Context) error {
		child, err := s.fork(ctx, key, before)
		return expect(err, child != "" && child != key, "there is no new Chat")
	})
}
