// Package appserver is a client for the Codex App Server, over stdio, a Unix
// socket or a WebSocket.
//
// [Dial] opens one connection. A [Client] keeps one open and replaces it after
// a crash. Every write reports an [Outcome], so a caller knows whether it may
// be repeated. The package never starts or claims Codex's daemon, downloads
// nothing, and sends no reply that its caller did not ask for.
package appserver
