// Package life owns the lifetime of one Supervisor: the work that Close
// waits for, and the calls into the host's own code.
package life
