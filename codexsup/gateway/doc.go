// Package gateway serves a Supervisor to other programs, and pairs with nodes.
//
// It speaks OpenClaw's protocol over WebSocket, and the same methods as plain
// JSON-RPC 2.0 over HTTP. [Dial] is its client.
//
// A Gateway decides who a caller is and which nodes are paired. What a caller
// may do to a thread or a Chat is for the Supervisor alone to say, so every
// such call goes through a view that is bound to the caller.
package gateway
