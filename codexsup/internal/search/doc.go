// Package search finds what was said on every host, and counts the tokens used.
//
// It owns an index for each local home, and asks each node for its own. It
// starts no Codex and writes to no Codex home, and no gate may rest on it.
package search
