// Package proc runs a child process so that it and what it spawns can be ended
// together, also when this program is killed. It signals only processes that
// it started and has not yet reaped.
package proc
