package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/proc"
)

// child is a server that prints JSON lines, and that ends with this program.
type child struct {
	*proc.Child
	cmd    *exec.Cmd
	output *bufio.Reader
}

func startChild(cmd *exec.Cmd) (*child, error) {
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = os.Stderr
	c := &child{cmd: cmd, output: bufio.NewReader(output)}
	if c.Child, err = proc.Start(cmd); err != nil {
		return nil, err
	}
	if err := c.Tether(0); err != nil {
		return nil, errors.Join(err, c.stop())
	}
	return c, nil
}

func (c *child) process() process { return process(c.PID()) }

func (c *child) readLine(into any) error {
	stuck := time.AfterFunc(patience, c.Kill)
	defer stuck.Stop()
	line, err := c.output.ReadBytes('\n')
	if err != nil {
		return fmt.Errorf("%s printed no line: %w", c.cmd.Path, err)
	}
	return jsonx.Unmarshal(line, into)
}

func (c *child) stop() error {
	if c.cmd.Process.Signal(syscall.SIGTERM) != nil || !c.ExitsWithin(patience) {
		c.Kill()
	}
	return c.Wait()
}
