//go:build !linux

package main

import (
	"errors"
	"os"
	"os/exec"
)

func attachTerminal(*exec.Cmd, int) (screen, line *os.File, err error) {
	return nil, nil, errors.New("a script with a terminal must begin with `[!linux] skip`")
}
