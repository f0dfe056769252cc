//go:build unix

package config

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops an edit under sudo from locking a user out of their file.
func keepOwner(file *os.File, like fs.FileInfo) error {
	stat := like.Sys().(*syscall.Stat_t)
	err := file.Chown(int(stat.Uid), int(stat.Gid))
	if int(stat.Uid) == os.Geteuid() {
		return nil // The file is ours, though its group may not be.
	}
	return err
}
