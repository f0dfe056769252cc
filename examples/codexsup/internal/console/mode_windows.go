package console

import (
	"os"

	"golang.org/x/sys/windows"
)

func understandsEscapes(file *os.File) bool {
	handle := windows.Handle(file.Fd())
	var mode uint32
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

// keyByKey has the console pass on each key without showing it. Ctrl-C stays a signal.
func keyByKey(file *os.File) (restore func(), err error) {
	handle := windows.Handle(file.Fd())
	var before uint32
	if err := windows.GetConsoleMode(handle, &before); err != nil {
		return nil, err
	}
	mode := before&^(windows.ENABLE_LINE_INPUT|windows.ENABLE_ECHO_INPUT) | windows.ENABLE_VIRTUAL_TERMINAL_INPUT
	return func() { _ = windows.SetConsoleMode(handle, before) }, windows.SetConsoleMode(handle, mode)
}
