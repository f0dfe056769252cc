// Package threadfile turns a thread's rollouts into one file that can travel,
// and such a file, or a damaged rollout, into one that Codex can fork by path.
// It never writes in a Codex home, and holds in memory only a few records, and
// a few words for each turn.
//
// An export is JSON Lines in zstd frames: a header with the format's version,
// the thread's conversation as Codex recorded it, and a trailer with the
// thread's [Facts] and the number of records. Whoever wrote it is not trusted,
// so the same records are picked out of it again when it is read.
package threadfile
