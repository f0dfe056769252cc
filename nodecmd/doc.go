// Package nodecmd is the language between a Gateway and a paired node: the
// commands, the policy on which of them may run, and their parameters and
// replies, checked and bounded on the way out and on the way in.
//
// The codex.* commands are OpenClaw's, in its wire shapes. The codexsup.*
// commands are offered beside them, and an OpenClaw Gateway leaves them out of
// a pairing. The package does no I/O and knows nothing of a Supervisor.
package nodecmd
