// Package memstore is a store in memory, for simulation and tests.
//
// It is deterministic, and waits only on channels, so it works under
// testing/synctest when it is made inside the bubble. Several Supervisors may
// share one, as processes share a folder.
package memstore
