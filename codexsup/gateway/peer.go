package gateway

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/internal/wire"
)

const (
	// maxUnsent is how far a peer may fall behind, in bytes, before it is cut.
	maxUnsent = 50 << 20
	// frameCost is charged on top of a frame's bytes, so small ones count too.
	frameCost = 256
	// writeBuffer lets a usual page leave in one write.
	writeBuffer = 32 << 10
)

var errPeerGone = errors.New("the connection has ended")

// peer is one accepted socket. Its frames leave in the order in which they
// were given, and nobody but the peer's own callers ever waits for it.
type peer struct {
	socket *websocket.Conn
	timing *timing
	life   context.Context
	cut    context.CancelFunc
	// tasks are the goroutines that finish waits for.
	tasks sync.WaitGroup

	mu      sync.Mutex
	outbox  [][]byte
	unsent  int
	writing bool
}

// hijacker keeps the connection under a WebSocket, because the WebSocket
// cannot be cut while it waits for a peer to acknowledge a close.
type hijacker struct {
	http.ResponseWriter
	conn net.Conn
}

func (h *hijacker) Hijack() (conn net.Conn, buffers *bufio.ReadWriter, err error) {
	h.conn, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	if err == nil {
		buffers.Writer = bufio.NewWriterSize(h.conn, writeBuffer)
	}
	return h.conn, buffers, err
}

// accept returns nil if it has refused the request.
func (g *Gateway) accept(w http.ResponseWriter, r *http.Request) *peer {
	h := &hijacker{ResponseWriter: w}
	// Guard has checked the origin.
	socket, err := websocket.Accept(h, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil
	}
	p := &peer{socket: socket, timing: &g.timing}
	p.life, p.cut = context.WithCancel(g.life)
	p.tasks.Add(1)
	context.AfterFunc(p.life, func() {
		defer p.tasks.Done()
		h.conn.Close()
		_ = socket.CloseNow()
	})
	return p
}

func (p *peer) finish() {
	p.mu.Lock()
	p.cut()
	p.mu.Unlock()
	p.tasks.Wait()
}

// serve hands over each request until the connection ends, and says why it did.
// It pings the peer every tick, and tells silent, if set, of a late pong and of its coming.
func (p *peer) serve(every time.Duration, silent func(bool), request func(wire.Frame)) error {
	defer p.cut()
	p.tasks.Go(func() { p.keepAlive(every, silent) })
	for p.life.Err() == nil {
		f, err := wire.Read(context.Background(), p.socket)
		if err != nil {
			return err
		}
		if f.Type == wire.TypeRequest {
			request(f)
		}
	}
	return errPeerGone
}

type tick struct {
	Time int64 `json:"ts"`
}

// keepAlive shows the peer that the Gateway lives, and cuts it if it does not.
func (p *peer) keepAlive(every time.Duration, silent func(bool)) {
	defer p.cut()
	ticks := time.NewTicker(every)
	defer ticks.Stop()
	for {
		select {
		case now := <-ticks.C:
			if p.postEvent(wire.EventTick, tick{now.UnixMilli()}) != nil || p.ping(silent) != nil {
				return
			}
		case <-p.life.Done():
			return
		}
	}
}

func (p *peer) ping(silent func(bool)) error {
	ctx, cancel := context.WithTimeout(p.life, p.timing.pong)
	defer cancel()
	if silent == nil {
		return p.socket.Ping(ctx)
	}
	told := make(chan struct{})
	late := time.AfterFunc(p.timing.silence, func() {
		silent(true)
		close(told)
	})
	err := p.socket.Ping(ctx)
	if !late.Stop() {
		<-told
		if err == nil {
			silent(false)
		}
	}
	return err
}

// post queues a frame and never blocks. After an error it has not been sent.
func (p *peer) post(frame []byte) error {
	first, err := p.enqueue(frame)
	if first {
		go p.flush()
	}
	return err
}

// send is post for the peer's own callers, who save a goroutine by writing.
func (p *peer) send(frame []byte) error {
	first, err := p.enqueue(frame)
	if first {
		p.flush()
	}
	return err
}

func (p *peer) postEvent(name string, payload any) error {
	frame, err := wire.Event(name, payload)
	if err != nil {
		return err
	}
	return p.post(frame)
}

func (p *peer) sendEvent(name string, payload any) error {
	frame, err := wire.Event(name, payload)
	if err != nil {
		return err
	}
	return p.send(frame)
}

// reply answers a request. If it cannot, the connection has ended.
func (p *peer) reply(id string, result any, refusal *wire.Error) {
	var frame []byte
	if refusal == nil {
		var err error
		if frame, err = wire.Reply(id, result); err != nil {
			refusal = failure(errReply(err))
		} else if len(frame) > wire.MaxHandshakeFrame && !p.hasRoom(len(frame)) {
			refusal = retryable("too many large replies wait to be read on this connection; try again")
		}
	}
	if refusal != nil {
		frame, _ = wire.Refusal(id, refusal) // it holds only short strings
	}
	_ = p.send(frame)
}

// hasRoom leaves a margin for the small frames that must not be lost.
func (p *peer) hasRoom(size int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unsent+size < maxUnsent-maxUnsent/8
}

// enqueue reports whether the caller is the one who must flush.
func (p *peer) enqueue(frame []byte) (first bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unsent += len(frame) + frameCost; p.unsent > maxUnsent {
		p.cut()
	}
	if p.life.Err() != nil {
		return false, errPeerGone
	}
	p.outbox = append(p.outbox, frame)
	if first = !p.writing; first {
		p.writing = true
		p.tasks.Add(1)
	}
	return first, nil
}

func (p *peer) flush() {
	defer p.tasks.Done()
	stalled := time.AfterFunc(p.timing.write, p.cut)
	defer stalled.Stop()
	for frame := p.next(nil); frame != nil; frame = p.next(frame) {
		stalled.Reset(p.timing.write)
		if p.socket.Write(context.Background(), websocket.MessageText, frame) != nil {
			p.cut()
		}
	}
}

// next takes the frame after the one that was written, or nil to stop flushing.
func (p *peer) next(written []byte) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if written != nil {
		p.unsent -= len(written) + frameCost
	}
	if len(p.outbox) == 0 || p.life.Err() != nil {
		p.outbox, p.writing = nil, false
		return nil
	}
	frame := p.outbox[0]
	p.outbox[0], p.outbox = nil, p.outbox[1:]
	return frame
}
