package holder

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// readings is how often the list is read before a lock counts as absent. The
// kernel gives it a page at a time, so one that moves up between two pages,
// as any other lock is dropped, is passed over.
const readings = 3

// newTable reads /proc/locks only if a lock file turns up, and again only if
// that file's lock does not.
func newTable() table {
	var locks []lock
	whole, taken := true, 0
	return func(file fs.FileInfo) State {
		for {
			state := find(locks, whole, file)
			if state.Held || taken == readings {
				return state
			}
			text, err := readLocks()
			namespace, _ := os.Readlink("/proc/self/ns/pid")
			// Inside a container the list leaves out the locks of processes outside it.
			whole = whole && err == nil && namespace == firstNamespace
			locks, taken = append(locks, parseLocks(text)...), taken+1
		}
	}
}

// readLocks asks for whole pages, which os.ReadFile would not.
func readLocks() (string, error) {
	file, err := os.Open("/proc/locks")
	if err != nil {
		return "", err
	}
	defer file.Close()
	text := bytes.NewBuffer(make([]byte, 0, 2*os.Getpagesize()))
	_, err = text.ReadFrom(file)
	return text.String(), err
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
