package nodecmd

import (
	"context"
	"iter"
	"strconv"
	"sync"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	// window is how many chunks one side may send that the other has not read.
	window = 128
	// MaxPacket holds a chunk however it is escaped.
	MaxPacket = 6*MaxChunk + 2
)

// Pipe is one side of a [Stream]. A reader that is slow holds up its writer,
// and nothing else on the connection.
//
// It speaks in packets, each a JSON value: a string is a chunk of lines, a
// number says how many more chunks were read, and null ends the lines.
type Pipe struct {
	send     func(context.Context, jsonx.Raw) error
	unread   chan string
	inFlight chan struct{}
	ended    chan struct{}
	end      func()
	writing  sync.Mutex
}

// NewPipe returns a Pipe whose packets leave through send.
func NewPipe(send func(context.Context, jsonx.Raw) error) *Pipe {
	p := &Pipe{send: send, unread: make(chan string, window), inFlight: make(chan struct{}, window), ended: make(chan struct{})}
	p.end = sync.OnceFunc(func() { close(p.ended) })
	return p
}

// Receive takes the other side's next packet, and never blocks.
func (p *Pipe) Receive(packet string) error {
	if packet == "null" {
		p.end()
		return nil
	}
	if read, err := strconv.Atoi(packet); err == nil {
		for range min(read, len(p.inFlight)) {
			<-p.inFlight
		}
		return nil
	}
	var chunk string
	if len(packet) > MaxPacket || jsonx.Unmarshal([]byte(packet), &chunk) != nil {
		return invalid("a packet cannot be read")
	}
	select {
	case p.unread <- chunk:
		return nil
	default:
		return invalid("packets come faster than they were asked for")
	}
}

// Hangup says that no more packets will be received.
func (p *Pipe) Hangup() { p.end() }

// CloseWrite tells the other side that nothing more will be written.
func (p *Pipe) CloseWrite(ctx context.Context) error { return p.send(ctx, jsonx.Raw("null")) }

// Write sends one value, of at most [MaxReply], and waits while the other side
// is far behind. It is safe for concurrent use.
func Write[T any](ctx context.Context, p *Pipe, value T) error {
	line, err := Encode(value)
	if err != nil {
		return err
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	for chunk := range Chunks(append(line, '\n')) {
		select {
		case p.inFlight <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := p.send(ctx, jsonx.AppendText(nil, chunk)); err != nil {
			return err
		}
	}
	return nil
}

// Read gives the other side's values until it ends them. Range over it once.
func Read[T any](ctx context.Context, p *Pipe) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var lines Lines
		more := true
		take := func(line []byte) error {
			value, err := Decode[T](line)
			if err == nil && more {
				more = yield(value, nil)
			}
			return err
		}
		for read := 1; more; read++ {
			chunk, ok, err := p.next(ctx)
			if ok {
				err = lines.Add(chunk, take)
			}
			if err != nil && more {
				yield(*new(T), err)
			}
			if err != nil || !ok {
				return
			}
			if read%(window/4) == 0 {
				_ = p.send(ctx, jsonx.Raw(strconv.Itoa(window/4))) // a side that has left needs no room
			}
		}
	}
}

func (p *Pipe) next(ctx context.Context) (chunk string, ok bool, err error) {
	select {
	case chunk = <-p.unread:
		return chunk, true, nil
	case <-ctx.Done():
		return "", false, ctx.Err()
	case <-p.ended:
	}
	if len(p.unread) == 0 {
		return "", false, nil
	}
	return <-p.unread, true, nil
}
