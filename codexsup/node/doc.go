// Package node offers this machine's Codex threads to a Gateway, codexsup's or
// OpenClaw's.
//
// [Run] keeps a device key, asks to be paired, reconnects, and serves the
// commands of package nodecmd from a Supervisor. It offers the user's own Codex
// home over stdio and nothing else, and runs turns only if its operator allows
// that. No reply holds a preview, a rollout's path or the Codex home.
package node
