// Package transfer exports, imports, copies and rescues threads, here and on
// nodes. Package threadfile does the file work, and the driver has Codex make
// each new thread. Nothing here changes a source.
package transfer
