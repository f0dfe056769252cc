// Package codextest runs the real Codex offline, for tests, benchmarks and demos.
//
// A [Home] is a throwaway Codex home whose only model is a scripted loopback
// server, the [Model]. [Home.Add], [Home.Generate] and [Home.AddSamples] fill it
// with threads, and a [Proxy] injects faults between a client and Codex.
//
// Nothing here touches a person's own Codex home. The only use of the network
// is [Install], on a machine that has no Codex.
package codextest
