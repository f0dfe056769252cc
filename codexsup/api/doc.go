// Package api holds the values that the Supervisor takes and gives. Package
// codexsup has each under the same name, so a host need not import this one.
//
// It does no I/O, and imports nothing of package codexsup.
package api
