//go:build unix

package rollout

import (
	"os"

	"golang.org/x/sys/unix"
)

// A FIFO swapped in for the file must not block the open.
const openFlags = os.O_RDONLY | unix.O_NONBLOCK

func hasOtherLinks(file *os.File) (bool, error) {
	var stat unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &stat)
	return stat.Nlink > 1, err
}
