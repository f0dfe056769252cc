// Package doctor finds what is wrong with an installation or a thread, and
// changes no thread.
package doctor
