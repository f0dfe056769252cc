package wire

import "github.com/codexsup/go-sdk/internal/jsonx"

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

// MaxChunk is OpenClaw's bound on a progress chunk or an input, in bytes.
const MaxChunk = 16 << 10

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
	Payload
	Error *InvokeError `json:"error,omitzero"`
}

// Payload is a node's JSON, which comes inside a string or as it is.
type Payload struct {
	PayloadJSON string    `json:"payloadJSON,omitzero"`
	Plain       jsonx.Raw `json:"payload,omitzero"`
}

// JSON returns the value, unchecked.
func (p Payload) JSON() jsonx.Raw {
	if p.PayloadJSON != "" {
		return jsonx.Raw(p.PayloadJSON)
	}
	return p.Plain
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
