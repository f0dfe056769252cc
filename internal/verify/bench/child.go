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
	// log has its standard error, which is shown only after a failure.
	log *os.File
}

func startChild(cmd *exec.Cmd, logDir string) (*child, error) {
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c := &child{cmd: cmd, output: bufio.NewReader(output)}
	if c.log, err = os.CreateTemp(logDir, "log"); err != nil {
		return nil, err
	}
	cmd.Stderr = c.log
	if c.Child, err = proc.Start(cmd); err != nil {
		return nil, errors.Join(err, c.log.Close())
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
	defer c.log.Close()
	err := c.Wait()
	if err != nil {
		const shown = 64 << 10
		logged, _ := os.ReadFile(c.log.Name())
		err = fmt.Errorf("%s: %w; its log ends:\n%s", c.cmd.Path, err, logged[max(0, len(logged)-shown):])
	}
	return err
}
