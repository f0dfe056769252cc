// Codexsup lists, reads, continues and archives Codex threads, and serves them
// to other machines and programs. docs/cli.md is its manual.
//
// It uses the SDK as any host would: each command is written against
// [codexsup.Service], and holds no gate of its own.
package main
