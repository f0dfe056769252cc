// Package differential holds a Chat to Codex itself.
//
// Over a matrix of homes, its tests run the same turns in a bare Codex and in a
// Chat, and compare all that the model is sent and what the sandbox allows. Each
// difference must be one that docs/differences.md lists, and each one listed
// must show.
//
// The homes need Linux, for its sandbox and for an /etc of their own.
package differential
