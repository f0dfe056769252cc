package index

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// notices says which folders have changed. The kernel queues a notice before
// the write returns, and the queue is read only when a call needs it. So no
// change is missed by a moment, as it could be behind fsnotify's goroutine, and
// an index that nobody asks costs nothing. A nil one watches nothing.
type notices struct {
	fd     int
	buffer []byte
}

func openNotices() *notices {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &notices{fd: fd, buffer: make([]byte, 16<<10)}
}

func (n *notices) close() {
	if n != nil {
		_ = unix.Close(n.fd)
	}
}

// watch returns 0 if the folder's changes will not be reported.
func (n *notices) watch(folder string) int {
	if n == nil || !onLocalDisk(folder) {
		return 0
	}
	watch, _ := unix.InotifyAddWatch(n.fd, folder, unix.IN_MODIFY|unix.IN_ATTRIB|unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE)
	return max(watch, 0)
}

// onLocalDisk is false where another machine could write unnoticed.
func onLocalDisk(folder string) bool {
	const zfs = 0x2FC12FC1
	var system unix.Statfs_t
	if unix.Statfs(folder, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

// take empties the queue, and returns the test for a watch that had nothing in it.
func (n *notices) take() (quiet func(watch int) bool) {
	heard, lost := map[int]bool{0: true}, false
	for n != nil {
		size, err := unix.Read(n.fd, n.buffer)
		if err != nil {
			lost = lost || err != unix.EAGAIN
			break
		}
		for events := n.buffer[:size]; len(events) >= unix.SizeofInotifyEvent; {
			var event unix.InotifyEvent
			_, _ = binary.Decode(events, binary.NativeEndian, &event)
			heard[int(event.Wd)], lost = true, lost || event.Mask&unix.IN_Q_OVERFLOW != 0
			events = events[unix.SizeofInotifyEvent+int(event.Len):]
		}
	}
	return func(watch int) bool { return !lost && !heard[watch] }
}
