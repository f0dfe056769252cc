// Package status tells what waits, works or has lately ended: the threads of
// each home and node, and the Chats. It only looks, and feeds no gate.
package status
