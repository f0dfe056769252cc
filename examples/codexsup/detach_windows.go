package main

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// apart starts a process that its parent's terminal cannot end.
var apart = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
