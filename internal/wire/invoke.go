package wire

import (
	"cmp"
	"errors"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// What passes between a Gateway and a node. Each is named for its frame below.
const (
	EventInvokeRequest    = "node.invoke.request"
	EventInvokeCancel     = "node.invoke.cancel"
	EventInvokeInput      = "node.invoke.input"
	EventNodePairResolved = "node.pair.resolved"
	MethodInvokeResult    = "node.invoke.result"
	MethodInvokeProgress  = "node.invoke.progress"
	MethodNodeEvent       = "node.event"
)

// InvokeRequest asks a node to run a command.
type InvokeRequest struct {
	ID      string `json:"id"`
	NodeID  string `json:"nodeId"`
	Command string `json:"command"`
	// ParamsJSON is JSON inside a string, and empty when there are no params.
	ParamsJSON     string `json:"paramsJSON,omitzero"`
	TimeoutMs      int64  `json:"timeoutMs,omitzero"`
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
}

// InvokeResult ends a command.
type InvokeResult struct {
	ID     string `json:"id"`
	NodeID string `json:"nodeId"`
	OK     bool   `json:"ok"`
	// PayloadJSON is the reply, as JSON inside a string.
	PayloadJSON string       `json:"payloadJSON,omitzero"`
	Error       *InvokeError `json:"error,omitzero"`
}

// Outcome is an [InvokeResult] as a Gateway has read it.
type Outcome struct {
	ID, NodeID string
	OK         bool
	// Reply came inside a string or as it is, and is not checked.
	Reply jsonx.Raw
	Error InvokeError
}

// ReadOutcome copies the reply only once, since it is nearly all that a node sends.
func ReadOutcome(params jsonx.Raw) (o Outcome, err error) {
	var quoted []byte
	s := jsonx.Scan(params)
	for name := range s.Members() {
		switch string(name) {
		case "id":
			o.ID = s.Text()
		case "nodeId":
			o.NodeID = s.Text()
		case "ok":
			o.OK = s.Bool()
		case "payloadJSON":
			if quoted != nil {
				return o, errors.New("payloadJSON is given twice") // each costs the room of all that follows
			}
			quoted = s.Embedded()
		case "payload":
			o.Reply = s.Raw()
		case "error":
			err = jsonx.Unmarshal(s.Raw(), &o.Error)
		}
	}
	if len(quoted) > 0 {
		o.Reply = quoted
	}
	return o, cmp.Or(s.Err(), err)
}

// InvokeError is why a command failed.
type InvokeError struct {
	Code    string `json:"code,omitzero"`
	Message string `json:"message,omitzero"`
}

// InvokeCancel asks a node to stop a command.
type InvokeCancel struct {
	InvokeID string `json:"invokeId"`
	NodeID   string `json:"nodeId"`
}

// InvokeProgress is part of a running command's output.
type InvokeProgress struct {
	InvokeID string `json:"invokeId"`
	NodeID   string `json:"nodeId"`
	// Seq counts from 0.
	Seq   int    `json:"seq"`
	Chunk string `json:"chunk"`
}

// InvokeInput is a value for a running command.
type InvokeInput struct {
	ID     string `json:"id"`
	NodeID string `json:"nodeId"`
	// Seq counts from 0.
	Seq         int    `json:"seq"`
	PayloadJSON string `json:"payloadJSON"`
}

// PairResolved says how a pairing request ended. It names a device or a node.
type PairResolved struct {
	RequestID string `json:"requestId"`
	DeviceID  string `json:"deviceId,omitzero"`
	NodeID    string `json:"nodeId,omitzero"`
	// Decision is "approved" or "rejected".
	Decision string `json:"decision"`
	Time     int64  `json:"ts"`
}
