package wire

import (
	"bytes"
	"context"
	"sync"

	"github.com/coder/websocket"
)

// maxPooled keeps one large frame from pinning its buffer.
const maxPooled = 256 << 10

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Read returns a socket's next frame. Ending ctx closes the socket.
func Read(ctx context.Context, socket *websocket.Conn) (Frame, error) {
	_, message, err := socket.Reader(ctx)
	if err != nil {
		return Frame{}, err
	}
	buffer := buffers.Get().(*bytes.Buffer)
	if _, err := buffer.ReadFrom(message); err != nil {
		return Frame{}, err
	}
	data := buffer.Bytes()
	if buffer.Cap() <= maxPooled {
		data = bytes.Clone(data)
		buffer.Reset()
		buffers.Put(buffer)
	}
	return Parse(data)
}
