package proc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// MayHaveOpen is false only if it is known that no process of the tree has a
// file open whose base name matches the pattern.
func (c *Child) MayHaveOpen(pattern string) bool {
	processes, err := os.ReadDir("/proc")
	if err != nil {
		return true
	}
	for _, process := range processes {
		pid, err := strconv.Atoi(process.Name())
		if err != nil {
			continue
		}
		if group, err := syscall.Getpgid(pid); err == nil && group == c.PID() && mayHaveOpen(process.Name(), pattern) {
			return true
		}
	}
	return false
}

func mayHaveOpen(pid, pattern string) bool {
	dir := filepath.Join("/proc", pid, "fd")
	descriptors, err := os.ReadDir(dir)
	for _, descriptor := range descriptors {
		path, err := os.Readlink(filepath.Join(dir, descriptor.Name()))
		if match, _ := filepath.Match(pattern, filepath.Base(path)); match || errors.Is(err, fs.ErrPermission) {
			return true
		}
	}
	return errors.Is(err, fs.ErrPermission)
}
