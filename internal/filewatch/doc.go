// Package filewatch tells of changes to files and folders. A process has one
// system watcher however many watch, because Linux gives a user only 128.
package filewatch
