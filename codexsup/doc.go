// Package codexsup supervises OpenAI Codex threads, here and on paired machines:
// it tells which wait for a person, searches and reads them, carries one on in a
// Chat, and moves, mends and archives them.
//
// [Open] with zero [Options] uses the user's own Codex and Codex home:
//
//	sup, err := codexsup.Open(ctx, codexsup.Options{})
//	defer sup.Close()
//	chat, err := sup.Continue(ctx, codexsup.Ref{ThreadID: id})
//	turn, err := sup.Send(ctx, chat.Key, codexsup.Input{Text: "carry on"})
//	result, err := turn.Wait(ctx)
//
// # Where to look
//
//   - What waits, works or has ended: [Supervisor.Status] and [Supervisor.WatchStatus].
//     [TurnOf] leads from an item to its [Turn], which can be answered.
//   - What was said, and what it cost: [Supervisor.Search] and [Supervisor.Usage].
//   - Threads: [Supervisor.List], [All], [Supervisor.Watch], [Supervisor.Transcript],
//     [Supervisor.Follow] and [Supervisor.Archive]. A [Ref] names one.
//   - Chats: [Supervisor.Continue] or [Supervisor.NewChat] makes one, and its Key
//     names it for [Supervisor.Send], [Supervisor.History] and the rest.
//   - Turns: a [Turn] streams each [Event]. A [Request] for approval is declined
//     unless [Input.Interactive] or [Harness.OnRequest] is set.
//   - Moving and mending: [Supervisor.Export], [Supervisor.Import], [Supervisor.Copy]
//     and [Supervisor.Rescue].
//   - Tools, instructions and policy: an agent's [Harness], in [Options].
//   - A running Gateway, which alone reaches the nodes: package gateway's client
//     is a [Service] too.
//
// Most types and constants here are aliases. Their fields and values are
// documented in package [github.com/codexsup/go-sdk/codexsup/api], under the same names.
//
// Every refusal is an [*Error] with a stable [Code]. The program that calls
// Open is the owner; it serves others through [Supervisor.As].
//
// This package performs effects and holds text. What may happen to a thread
// is decided in package model.
package codexsup
