//go:build !linux

package openclawtest

import (
	"errors"
	"os/exec"
)

func runInNamespace(*exec.Cmd) error { return errors.ErrUnsupported }

func raiseLoopback() error { return errors.ErrUnsupported }
