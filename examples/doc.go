// Package examples tests the example programs, and the README's, by building
// and running them as a user would.
package examples
