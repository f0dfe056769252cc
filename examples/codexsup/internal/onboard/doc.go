// Package onboard is the guided first run: find Codex, check it live, then
// switch supervision on in the configuration file.
//
// It only reads from Codex, and never undoes a choice that the file records.
package onboard
