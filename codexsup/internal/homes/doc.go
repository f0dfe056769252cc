// Package homes owns the settings in force, the Codex homes that they name,
// and the connections to those. It never writes to Codex or into a user's home.
//
// A Chat names its home by an id that the store ties to Codex's own mark in
// that folder. So the id follows a home that is moved, and does not pass to
// another home at the same path, here or on another machine.
package homes
