// Package turns owns the turns that run in this process: their events, and
// the requests that wait for an answer.
package turns
