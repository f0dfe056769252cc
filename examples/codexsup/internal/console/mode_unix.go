//go:build unix

package console

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

func understandsEscapes(*os.File) bool { return true }

// keyByKey has the terminal pass on each key without showing it. Unlike raw
// mode it keeps Ctrl-C and Ctrl-Z, and what a newline does to the output.
func keyByKey(file *os.File) (restore func(), err error) {
	fd := int(file.Fd())
	before, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return nil, err
	}
	mode := *before
	mode.Lflag &^= unix.ICANON | unix.ECHO
	mode.Iflag &^= unix.ICRNL
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	if err := unix.IoctlSetTermios(fd, setTermios, &mode); err != nil {
		return nil, err
	}
	// A shell puts its own mode in place while we are suspended.
	resumed, ended := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(resumed, unix.SIGCONT)
	go func() {
		defer close(ended)
		for range resumed {
			_ = unix.IoctlSetTermios(fd, setTermios, &mode) // these fail only if the terminal has gone
		}
		_ = unix.IoctlSetTermios(fd, setTermios, before)
	}()
	return func() {
		signal.Stop(resumed)
		close(resumed)
		<-ended
	}, nil
}
