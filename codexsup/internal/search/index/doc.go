// Package index keeps what was said in one Codex home, and the tokens that it
// cost, in a SQLite file that any number of processes share.
//
// It reads rollouts and asks Codex nothing. Each call first takes in what was
// written since the last one, under a lock on the file. The file is a cache: one
// that is damaged, or of another format, is built anew.
//
// The unit of text is a passage: a message, a command, a changed path or a
// title. FTS5 maps each term to the keys of its passages, and the passages lie
// compressed in blocks. A passage belongs to a rollout, and only a search works
// out which thread shows it, so a fork, a revert or an archive moves no text.
package index
