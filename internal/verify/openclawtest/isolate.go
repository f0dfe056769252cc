package openclawtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
)

// isolatedVariable marks the run inside the namespace.
const isolatedVariable = "CODEXSUP_TEST_ISOLATED"

// Isolate runs this program again, from its start, in a network namespace that
// has only loopback, and exits as that run does. It returns nil in that run.
// Whatever needs the network must come before it.
func Isolate() error {
	if os.Getenv(isolatedVariable) != "" {
		return raiseLoopback()
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := runInNamespace(cmd); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return fmt.Errorf("cannot make a network namespace for OpenClaw (%w); run on Linux, as root or with user namespaces allowed", err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}

func requireIsolation() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		return errors.New("OpenClaw could reach beyond loopback; call openclawtest.Isolate first")
	}
	return nil
}
