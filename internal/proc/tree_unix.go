//go:build unix

package proc

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// watchScript waits for its input to close, as the kernel does when we die,
// and kills its own process group. Linux's parent-death signal would not do:
// it reaches no grandchild, follows a thread and cannot be armed later.
const watchScript = `trap '' HUP INT TERM; read -r _; sleep "$1"; kill -s KILL 0`

// tree is a process group. Its watcher is a member, so the group's id cannot
// pass to a stranger before the watcher is reaped.
type tree struct {
	leader  *os.Process
	watcher *exec.Cmd
}

func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func (t *tree) adopt(leader *os.Process) { t.leader = leader }

func (t *tree) tether(grace time.Duration) error {
	watcher := exec.Command("/bin/sh", "-c", watchScript, "tether", fmt.Sprint(math.Ceil(grace.Seconds())))
	watcher.Dir = "/"
	watcher.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: t.leader.Pid}
	// The Cmd keeps the pipe open until it is waited for.
	if _, err := watcher.StdinPipe(); err != nil {
		return err
	}
	if err := watcher.Start(); err != nil {
		return fmt.Errorf("cannot watch process %d: %w", t.leader.Pid, err)
	}
	t.watcher = watcher
	return nil
}

func (t *tree) kill() {
	if t.watcher != nil || t.leader.Signal(syscall.Signal(0)) == nil {
		_ = syscall.Kill(-t.leader.Pid, syscall.SIGKILL)
	}
	_ = t.leader.Kill() // it may have left its group
}

func (t *tree) release() {
	if t.watcher != nil {
		t.kill()
		_ = t.watcher.Wait()
	}
}
