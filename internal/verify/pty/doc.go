// Package pty runs a program in a pseudo-terminal, for tests on Linux.
package pty
