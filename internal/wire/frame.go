package wire

import (
	"errors"
	"fmt"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// The protocol's bounds on one frame, in bytes.
const (
	MaxHandshakeFrame = 64 << 10
	MaxFrame          = 25 << 20
)

// maxName bounds a frame's id, method and event, which replies and logs repeat.
const maxName = 256

// The values of [Frame.Type].
const (
	TypeRequest = "req"
	TypeReply   = "res"
	TypeEvent   = "event"
)

// Frame is one WebSocket message.
type Frame struct {
	Type string
	// ID pairs a reply with its request.
	ID string
	// Name is a request's method or an event's name.
	Name string
	// Body is a request's params, or the payload of a reply or an event.
	Body jsonx.Raw
	// Error is set on a reply that is not ok.
	Error *Error
}

// Parse reads a frame. Its Body shares the memory of data, and is checked only
// when it is decoded, so that a large one is read once.
func Parse(data []byte) (Frame, error) {
	var (
		f       Frame
		ok      bool
		failure jsonx.Raw
	)
	s := jsonx.Scan(data)
	for name := range s.Members() {
		switch string(name) {
		case "type":
			f.Type = s.TextLike(TypeRequest)
		case "id":
			f.ID = s.Text()
		case "method", "event":
			f.Name = s.Text()
		case "params", "payload":
			f.Body = s.Raw()
		case "ok":
			ok = s.Bool()
		case "error":
			failure = s.Raw()
		}
	}
	switch {
	case s.Err() != nil:
		return Frame{}, s.Err()
	case len(s.Rest()) > 0:
		return Frame{}, errors.New("text follows the frame")
	case len(f.ID) > maxName || len(f.Name) > maxName:
		return Frame{}, fmt.Errorf("the frame's id or name is over %d bytes", maxName)
	case f.Type == TypeRequest && f.ID != "" && f.Name != "", f.Type == TypeEvent && f.Name != "":
		return f, nil
	case f.Type != TypeReply || f.ID == "":
		return Frame{}, errors.New("the frame is no request, reply or event")
	}
	if !ok {
		f.Error = new(Error)
		// Details can be anything at OpenClaw's Gateway, and come last.
		if err := jsonx.Unmarshal(failure, f.Error); err != nil && f.Error.Code == "" {
			return Frame{}, fmt.Errorf("the reply's error cannot be read: %w", err)
		}
	}
	return f, nil
}

type outgoing struct {
	Type   string `json:"type"`
	ID     string `json:"id,omitzero"`
	Method string `json:"method,omitzero"`
	Event  string `json:"event,omitzero"`
	OK     *bool  `json:"ok,omitzero"`
	Error  *Error `json:"error,omitzero"`
}

// ErrTooLarge means that a frame would be over [MaxFrame]. Nothing was sent.
var ErrTooLarge = fmt.Errorf("the frame is over %d MiB", MaxFrame>>20)

func (o outgoing) encode(member string, body any) ([]byte, error) {
	data, err := jsonx.MarshalWith(&o, member, body)
	if len(data) > MaxFrame {
		return nil, ErrTooLarge
	}
	return data, err
}

// Request encodes a request.
func Request(id, method string, params any) ([]byte, error) {
	return outgoing{Type: TypeRequest, ID: id, Method: method}.encode("params", params)
}

// Reply encodes the answer to a request that succeeded.
func Reply(id string, payload any) ([]byte, error) {
	return outgoing{Type: TypeReply, ID: id, OK: new(true)}.encode("payload", payload)
}

// Refusal encodes the answer to a request that failed.
func Refusal(id string, failure *Error) ([]byte, error) {
	return outgoing{Type: TypeReply, ID: id, OK: new(false), Error: failure}.encode("", nil)
}

// Event encodes an event.
func Event(name string, payload any) ([]byte, error) {
	return outgoing{Type: TypeEvent, Event: name}.encode("payload", payload)
}
