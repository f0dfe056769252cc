package wire

import (
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/coder/websocket"
)

var errHungUp = errors.New("it hung up")

func lost(cause error) error {
	return fmt.Errorf("the connection to the Gateway was lost: %w", plain(cause))
}

// plain drops the steps that the libraries name on the way to a socket's failure.
func plain(err error) error {
	if closed, ok := errors.AsType[websocket.CloseError](err); ok && closed.Reason != "" {
		return fmt.Errorf("%w, saying %q", errHungUp, closed.Reason)
	}
	socket, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), websocket.CloseStatus(err) >= 0,
		socket != nil && (socket.Op == "read" || socket.Op == "write") && !socket.Timeout():
		return errHungUp
	case socket != nil:
		return socket
	}
	return err
}
