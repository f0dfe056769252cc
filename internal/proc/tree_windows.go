package proc

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object, which the child's own children join by themselves.
type tree struct {
	leader *os.Process
	job    windows.Handle
	err    error // why the child is in no job
}

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

func (t *tree) adopt(leader *os.Process) {
	t.leader = leader
	if t.job, t.err = windows.CreateJobObject(nil, nil); t.err != nil {
		return
	}
	if err := leader.WithHandle(func(handle uintptr) {
		t.err = windows.AssignProcessToJobObject(t.job, windows.Handle(handle))
	}); err != nil {
		t.err = err
	}
}

func (t *tree) tether(time.Duration) error {
	if t.err != nil {
		return fmt.Errorf("cannot watch process %d: %w", t.leader.Pid, t.err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return err
}

func (t *tree) kill() {
	_ = windows.TerminateJobObject(t.job, 1)
	_ = t.leader.Kill() // it may be in no job
}

func (t *tree) release() { _ = windows.CloseHandle(t.job) }
