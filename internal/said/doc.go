// Package said takes from a rollout what its transcript shows, and the tokens
// that Codex reported, without asking Codex. A [Reading] can stop at the end of
// a file, be stored, and go on when the file has grown.
//
// The model's own items are left out, since they repeat the messages and add
// Codex's hidden context. So are reasoning and tool output.
package said
