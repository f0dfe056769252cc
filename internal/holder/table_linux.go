package holder

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// firstNamespace is the fixed name of the pid namespace that sees every process.
const firstNamespace = "pid:[4026531836]"

// lock is an exclusive flock in /proc/locks.
type lock struct {
	pid           int
	device, inode uint64
}

// newTable reads /proc/locks once, and only if a lock file turns up.
func newTable() table {
	read := sync.OnceValues(func() (locks []lock, whole bool) {
		text, err := os.ReadFile("/proc/locks")
		namespace, _ := os.Readlink("/proc/self/ns/pid")
		// Inside a container the list leaves out the locks of processes outside it.
		return parseLocks(string(text)), err == nil && namespace == firstNamespace
	})
	return func(file fs.FileInfo) State {
		locks, whole := read()
		return find(locks, whole, file)
	}
}

func parseLocks(text string) (locks []lock) {
	for line := range strings.Lines(text) {
		// One that waits for a lock has "->" before its kind.
		_, rest, isFlock := strings.Cut(line, ": FLOCK ")
		if !isFlock {
			continue
		}
		var l lock
		var major, minor uint32
		if _, err := fmt.Sscanf(rest, " ADVISORY WRITE %d %x:%x:%d", &l.pid, &major, &minor, &l.inode); err == nil {
			l.device = unix.Mkdev(major, minor)
			locks = append(locks, l)
		}
	}
	return locks
}

func find(locks []lock, whole bool, file fs.FileInfo) State {
	stat := file.Sys().(*syscall.Stat_t)
	for _, l := range locks {
		if l.inode != stat.Ino {
			continue
		}
		// On btrfs and overlayfs, stat gives another device than the list does.
		if l.device == uint64(stat.Dev) || hasOpen(l.pid, file) { //nolint:unconvert // Dev is narrower on MIPS
			name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", l.pid))
			return State{Known: true, Held: true, PID: max(l.pid, 0), Program: strings.TrimSpace(string(name))}
		}
		whole = false
	}
	return State{Known: whole}
}

func hasOpen(pid int, file fs.FileInfo) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	return slices.ContainsFunc(descriptors, func(path string) bool {
		open, err := os.Stat(path)
		return err == nil && os.SameFile(open, file)
	})
}
