// Package wire is OpenClaw's Gateway protocol, version 4: its frames, its
// handshake, device identity and one client connection.
//
// The Gateway, its operator client and the node all speak through it. It knows
// no method's meaning, and grants nothing.
package wire
