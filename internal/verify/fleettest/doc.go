// Package fleettest starts this SDK's Gateway and node for tests, on loopback
// and on throwaway Codex homes. Each stops when its test ends.
package fleettest
