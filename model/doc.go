// Package model is the supervision protocol as a pure state machine.
//
// [Begin] turns a [Request] into an [Op] and its first [Effect]. A driver
// performs that effect and hands the [Result] to [Op.Step], which gives the
// next one, until [Done]. The Supervisor drives the machine against Codex
// and a store; package check drives the same code through every interleaving,
// outcome and crash of a small system.
//
// Op, Effect and Result are exported for those two alone, and may change in any
// version. A host needs only the records, such as [Chat], [State] and [Delivery].
//
// Every write to Codex is decided here. The package must not touch I/O, a clock,
// goroutines or randomness, and it never sees the text of a message.
package model
