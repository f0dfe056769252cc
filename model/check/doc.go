// Package check explores the machine of package model inside a small abstract
// world: one store, two host processes, their App Servers, other Codex clients
// and a paired node.
//
// [Search] visits every interleaving of a few operations under a budget of
// faults. [Replay] runs a transcript, which is also the form of a
// counterexample. The invariants judge what the world saw happen, never what
// the machine believes, and no protocol decision is made here.
package check
