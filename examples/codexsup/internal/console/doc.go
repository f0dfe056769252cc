// Package console is the command line's only way to standard output, standard
// error and the keyboard.
//
// Everything that it writes is made inert first, so no caller can pass a
// control sequence through by mistake. It never queries the terminal.
package console
