package holder

import (
	"fmt"
	"os"
	"syscall"
	"testing"
)

func TestALockIsFoundWhenTheDeviceNumbersDisagree(t *testing.T) {
	file, err := os.Stat(take(t, t.TempDir(), "thread.lock").Path())
	if err != nil {
		t.Fatal(err)
	}
	listed := func(format string, pid int) []lock {
		return parseLocks(fmt.Sprintf(format, pid, file.Sys().(*syscall.Stat_t).Ino))
	}
	const otherDevice = "1: FLOCK  ADVISORY  WRITE %d fff:ff:%d 0 EOF\n"
	if got := find(listed(otherDevice, os.Getpid()), true, file); got.PID != os.Getpid() {
		t.Errorf("a holder that has the file open gives %+v", got)
	}
	if got := find(listed(otherDevice, os.Getppid()), true, file); got.Known {
		t.Errorf("one that may have another file of that inode gives %+v", got)
	}
	for _, line := range []string{"1: -> FLOCK  ADVISORY  WRITE %d fff:ff:%d 0 EOF\n", "1: FLOCK  ADVISORY  READ %d fff:ff:%d 0 EOF\n", "1: POSIX  ADVISORY  WRITE %d fff:ff:%d 0 EOF\n"} {
		if got := find(listed(line, os.Getpid()), true, file); got != free {
			t.Errorf("%q gives %+v", line, got)
		}
	}
	if got := find(nil, false, file); got.Known {
		t.Errorf("a container's partial list gives %+v", got)
	}
}
