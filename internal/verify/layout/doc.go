// Package layout holds the test of the rule that the linter cannot see: no
// package but the driver writes to Codex.
package layout
