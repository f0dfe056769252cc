// Package sqlite is the default store: one SQLite file that any number of
// processes on a machine may share, and one locked file for each live owner.
//
// The folder must be on a local disk, since both rest on file locks. A file
// that cannot be read is reported and never replaced.
package sqlite
