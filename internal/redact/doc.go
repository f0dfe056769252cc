// Package redact takes secrets, rollout paths and Codex homes out of what a
// model or a remote caller is about to read. It knows secrets by their form or
// by the name that they go under, so it cannot promise to find them all.
package redact
