//go:build unix

package proc

import (
	"math"
	"sync"
	"syscall"
)

// FileLimit is how many files a child may have open. Go raises this program's
// soft limit to the hard one, but gives children the old one until the program
// sets a limit itself. So from the first call on, every child gets the high one.
var FileLimit = sync.OnceValue(func() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil || syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
})
