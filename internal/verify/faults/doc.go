// Package faults holds the tests that put whole processes under stress:
// linearizability of concurrent clients, kill -9 at every step, and a store
// that fills up or breaks. They run on Linux, against the real Codex.
//
// CODEXSUP_TEST_LONG=1 selects the long runs of docs/verification.md.
package faults
