// Package browse lists, watches, reads and follows threads. It only looks:
// it never loads a thread or subscribes to one.
package browse
