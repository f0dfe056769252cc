//go:build unix

package index

import (
	"io/fs"
	"syscall"
)

func inodeOf(info fs.FileInfo) int64 { return int64(info.Sys().(*syscall.Stat_t).Ino) }
