// Package daemon reads from the shared App Server in which Codex's terminal
// runs its threads, wherever that already listens.
//
// It only looks: it never starts the daemon, loads a thread, answers a request
// or keeps a thread from being unloaded.
package daemon
