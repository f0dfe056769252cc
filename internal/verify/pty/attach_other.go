//go:build !linux

package pty

import (
	"errors"
	"os"
	"os/exec"
)

// Attach fails, since only Linux's way to open a terminal is known here.
func Attach(*exec.Cmd, int) (screen, line *os.File, err error) {
	return nil, nil, errors.New("a test with a terminal runs on Linux only")
}
