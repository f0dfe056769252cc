package openclawtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/codexsup/go-sdk/internal/proc"
)

const stopGrace = 10 * time.Second

// Process is a running OpenClaw.
type Process struct {
	*proc.Child
	cmd *exec.Cmd
	// tmp is its own, because it leaves hundreds of megabytes there.
	tmp string
}

func (o *OpenClaw) start(cmd *exec.Cmd) (*Process, error) {
	tmp, err := os.MkdirTemp(o.dir, "tmp")
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, tmp: tmp}
	output, err := os.Create(p.outputPath())
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Env, cmd.Stderr = append(cmd.Env, "TMPDIR="+tmp), output
	if cmd.Stdout == nil {
		cmd.Stdout = output
	}
	if p.Child, err = proc.Start(cmd); err != nil {
		return nil, err
	}
	if err := p.Tether(0); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

func (p *Process) outputPath() string { return filepath.Join(p.tmp, "output") }

// Output is the end of what the process has printed, until it is stopped.
func (p *Process) Output() string {
	data, _ := os.ReadFile(p.outputPath()) // it only explains another failure
	return string(data[max(0, len(data)-8<<10):])
}

// Stop ends the process and its children, and removes its temporary files.
func (p *Process) Stop() error {
	if p.cmd.Process.Signal(syscall.SIGTERM) != nil || !p.ExitsWithin(stopGrace) {
		p.Kill()
	}
	<-p.Done()
	return os.RemoveAll(p.tmp)
}

// finish runs a command to its end and returns its standard output.
func (o *OpenClaw) finish(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	p, err := o.start(cmd)
	if err != nil {
		return nil, err
	}
	select {
	case <-p.Done():
		err = p.Wait()
	case <-ctx.Done():
		err = ctx.Err()
	}
	said := p.Output()
	if stopErr := p.Stop(); err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.Bytes(), stopErr
	}
	return stdout.Bytes(), fmt.Errorf("openclaw %s %s: %w\n%s%s", cmd.Args[2], cmd.Args[3], err, &stdout, said)
}

// CLI runs one `openclaw GROUP COMMAND …` and returns its standard output.
func (o *OpenClaw) CLI(ctx context.Context, group, command string, args ...string) ([]byte, error) {
	return o.finish(ctx, o.command(filepath.Join(o.dir, "codex"), append([]string{group, command}, args...)...))
}
