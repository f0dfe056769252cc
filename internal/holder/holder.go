// Package holder tells which process has a thread's writer lock.
package holder

// State is what a thread's writer lock shows.
type State struct {
	// Known is false where the lock cannot be seen.
	Known, Held bool
	// PID is 0 if the holder cannot be named.
	PID     int
	Program string
}

// Of looks at one thread of the Codex home in dir, which is "" for a home on
// another machine.
func Of(dir, thread string) State { return State{} }
