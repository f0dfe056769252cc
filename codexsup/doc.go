// Package codexsup supervises OpenAI Codex threads: it lists them, reads them,
// branches one into a Chat without touching it, continues one on a paired
// node, and archives behind gates.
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
//   - Threads: [Supervisor.List], [All], [Supervisor.Watch], [Supervisor.Transcript],
//     [Supervisor.Follow] and [Supervisor.Archive]. A [Ref] names one.
//   - Chats: [Supervisor.Continue] or [Supervisor.NewChat] makes one, and its Key
//     names it for [Supervisor.Send], [Supervisor.History] and the rest.
//   - Turns: a [Turn] streams each [Event]. A [Request] for approval is declined
//     unless [Input.Interactive] or [Harness.OnRequest] is set.
//   - Tools, instructions and policy: an agent's [Harness], in [Options].
//   - Another machine's Supervisor: package gateway's client is a [Service] too.
//
// Every refusal is an [*Error] with a stable [Code]. The program that calls
// Open is the owner; it serves others through [Supervisor.As].
//
// This package performs effects and holds text. What may happen to a thread
// is decided in package model.
package codexsup
