// Package explain puts the model's reasons, and the failures of Codex and of
// the store, into errors that any caller may read.
package explain
