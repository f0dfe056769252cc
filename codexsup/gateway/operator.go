package gateway

import (
	"context"
	"sync"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/wire"
)

// A connection's unanswered requests may hold maxPending bytes, and each
// counts as at least minRequestCost: 512 small ones, or five of the largest.
const (
	maxPending     = 128 << 20
	minRequestCost = 256 << 10
)

// operator is an operator's connection.
type operator struct {
	*peer
	session
	ownClient bool

	pendingMu sync.Mutex
	pending   map[string]context.CancelFunc
	load      int
}

func (o *operator) pairs() bool { return o.sup.Caller().Can(codexsup.ScopePairing) }

func (o *operator) waits() bool {
	o.pendingMu.Lock()
	defer o.pendingMu.Unlock()
	return len(o.pending) > 0
}

func (s *server) serveOperator(p *peer, token *credential, caller codexsup.Caller, remoteIP string, ownClient bool, hello []byte) {
	if caller.Authority != nil {
		defer context.AfterFunc(caller.Authority, p.cut)()
	}
	o := &operator{peer: p, session: session{server: s, token: token, from: remoteIP, sup: s.owner.As(caller), socket: p}, ownClient: ownClient, pending: map[string]context.CancelFunc{}}
	if s.listens(o) {
		defer s.attend()()
	}
	s.mu.Lock()
	s.operators[o] = struct{}{}
	first, _ := p.enqueue(hello)
	s.mu.Unlock()
	if first {
		p.flush()
	}
	err := p.serve(s.timing.tick, nil, o.hear)
	s.opts.Logger.Debug("an operator left", "cause", err)
	s.mu.Lock()
	delete(s.operators, o)
	s.mu.Unlock()
}

// hear starts one request, and does not wait for it.
func (o *operator) hear(f wire.Frame) {
	if f.Name == wire.MethodCancel {
		result, refusal := hear(f, o.cancel)
		o.reply(f.ID, result, refusal)
		return
	}
	ctx, done, refusal := o.begin(f.ID, f.Body)
	if refusal != nil {
		o.reply(f.ID, nil, refusal)
		return
	}
	o.tasks.Go(func() {
		c := &call{session: &o.session}
		result, refusal := c.dispatch(ctx, f.Name, f.Body)
		done()
		o.reply(f.ID, result, refusal)
		c.replied()
	})
}

func (o *operator) begin(id string, params jsonx.Raw) (ctx context.Context, done func(), refusal *wire.Error) {
	cost := max(len(params), minRequestCost)
	o.pendingMu.Lock()
	defer o.pendingMu.Unlock()
	switch {
	case o.pending[id] != nil:
		return nil, nil, failure(codexsup.ErrInvalidArgument.Errorf("a request with this id has not been answered yet"))
	case o.load+cost > maxPending:
		return nil, nil, retryable("too many requests wait on this connection; try again when some are answered")
	}
	ctx, cancel := context.WithCancel(o.life)
	o.pending[id], o.load = cancel, o.load+cost
	return ctx, func() {
		cancel()
		o.pendingMu.Lock()
		defer o.pendingMu.Unlock()
		delete(o.pending, id)
		o.load -= cost
	}, nil
}

func (o *operator) cancel(request *wire.Cancel) bool {
	o.pendingMu.Lock()
	defer o.pendingMu.Unlock()
	cancel := o.pending[request.ID]
	if cancel != nil {
		cancel()
	}
	return cancel != nil
}

// announce gives an event to the operators who may have it. It needs g.mu.
func (g *Gateway) announce(event string, payload any, entitled func(*operator) bool) {
	frame := sync.OnceValues(func() ([]byte, error) { return wire.Event(event, payload) })
	for o := range g.operators {
		if !entitled(o) {
			continue
		}
		if frame, err := frame(); err == nil {
			_ = o.post(frame) // one who has fallen behind is cut
		}
	}
}
