// Package homes owns the settings in force, the Codex homes that they name,
// and the connections to those. It never writes to Codex.
package homes
