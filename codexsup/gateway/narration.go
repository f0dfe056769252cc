package gateway

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// capOwnClient marks a [Client], which reads turns as streams and has no use for chat events.
const capOwnClient = "codexsup-client"

// narration sees that OpenClaw's clients hear of each turn once, whether
// chat.send, another caller or Codex itself began it.
type narration struct {
	mu sync.Mutex
	// sending counts each Chat's calls of chat.send, which tell of their own turns.
	sending map[string]int
	running map[chatRun]bool
	// latest is the turn of each Chat that was last told of.
	latest map[string]string
	// audience counts the clients, and stop ends the watch that they share.
	audience int
	stop     context.CancelFunc
}

func newNarration() *narration {
	return &narration{sending: map[string]int{}, running: map[chatRun]bool{}, latest: map[string]string{}}
}

func (n *narration) reserve(key string) (release func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sending[key]++
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.sending[key]--; n.sending[key] == 0 {
			delete(n.sending, key)
		}
	}
}

// begin is false if the run is being told of already.
func (n *narration) begin(run chatRun) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	fresh := !n.running[run]
	n.running[run], n.latest[run.Key] = true, run.RunID
	return fresh
}

// discover is begin for a run that the watch came upon.
func (n *narration) discover(run chatRun) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sending[run.Key] > 0 || n.running[run] || n.latest[run.Key] == run.RunID {
		return false
	}
	n.running[run], n.latest[run.Key] = true, run.RunID
	return true
}

func (n *narration) end(run chatRun) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.running, run)
}

func (s *server) listens(o *operator) bool {
	return o.server == s && !o.ownClient && o.sup.Caller().Can(codexsup.ScopeRead)
}

// attend watches the Chats for as long as anyone listens.
func (s *server) attend() (leave func()) {
	n := s.narration
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.audience++; n.audience == 1 {
		ctx, stop := context.WithCancel(s.life)
		n.stop = stop
		since := time.Now().UnixMilli()
		s.spawn(func() { s.watchTurns(ctx, since) })
	}
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.audience--; n.audience == 0 {
			n.stop()
			clear(n.latest)
		}
	}
}

func (s *server) watchTurns(ctx context.Context, since int64) {
	parts := adapter.Of(s.owner)
	// A watch fails only with its store, and is tried again until that is back.
	for ; ctx.Err() == nil; _ = syncx.Sleep(ctx, s.timing.probe) {
		for change, err := range s.owner.WatchChats(ctx) {
			var chats []codexsup.Chat
			if err != nil {
				break
			} else if change.Key == "" {
				chats, _ = s.owner.Chats(ctx) // the next change looks again
			} else if record, err := parts.Store.Chat(ctx, change.Key); err == nil {
				// What has overtaken the record is the watch's next change.
				if chat := parts.Driver.Describe(record); !parts.Store.Overtaken(ctx, record, chat) {
					chats = append(chats, chat)
				}
			}
			for _, chat := range chats {
				s.noticeTurn(chat, since)
			}
		}
	}
}

// noticeTurn also takes a turn that was over before it was seen.
func (s *server) noticeTurn(chat codexsup.Chat, since int64) {
	run := chatRun{chatRef{chat.Key}, chat.TurnID}
	if chat.Last != nil && chat.Last.At >= since {
		run.RunID = cmp.Or(run.RunID, chat.Last.TurnID)
	}
	if run.RunID == "" || !s.narration.discover(run) {
		return
	}
	s.spawn(func() {
		turn, err := s.owner.Attach(s.life, run.Key, run.RunID)
		if err != nil {
			s.narration.end(run)
			return
		}
		s.narrate(run, turn, 0)
	})
}
