// Package rollout reads the few facts that Codex keeps only in a thread's
// rollout file. It never writes in a Codex home, takes no lock and caches nothing.
//
// Each answer comes from one verified snapshot of a file within the Codex home.
// Whatever cannot be verified within the bounds fails closed with one of this
// package's errors, none of which names a path. Codex may append meanwhile: a
// half-written last line is ignored, and so is whatever follows the snapshot.
//
// The bounds are 64 KiB a read, 1 MiB a record, 256 bytes a name, 8 MiB of
// backward scan and five seconds. A compressed file may hold 8 MiB and expand
// to 32 MiB.
//
// Real threads hold tool output and images far over the record bound. Such a
// record is stepped over, unparsed and never whole in memory, if its opening
// names a kind that carries no settings and no settings record starts inside it.
// No record over 64 KiB counts towards the 8 MiB.
//
// [OpenText], [OpenLineage] and [Records] are the exception: they read all of a
// thread, however large or damaged, in bounded memory and with no time limit.
//
// The folders sessions and archived_sessions may be links. Nothing in them may.
package rollout
