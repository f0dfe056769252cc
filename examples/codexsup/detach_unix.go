//go:build unix

package main

import "syscall"

// apart starts a process that its parent's terminal cannot end.
var apart = &syscall.SysProcAttr{Setsid: true}
