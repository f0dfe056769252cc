// Package openclawtest runs the real OpenClaw, as a Gateway, a node or a command
// line, in a scratch folder and on loopback alone. It serves interoperability
// tests and side-by-side benchmarks, on Linux.
//
// A program calls [Isolate] first, which leaves it no network but loopback, and
// then [Install]. Nothing here downloads anything, or touches a person's own
// OpenClaw state.
package openclawtest
