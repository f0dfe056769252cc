// Package target checks a Ref and makes it whole: its agent, its host and
// all of its thread's id. It is the gate before every use of the catalog.
package target
