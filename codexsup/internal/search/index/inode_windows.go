package index

import (
	"io/fs"
	"syscall"
)

// inodeOf gives the file's creation time, which a folder's listing has and its id is not.
func inodeOf(info fs.FileInfo) int64 {
	return info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()
}
