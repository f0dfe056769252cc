//go:build !linux

package holder

import "io/fs"

// newTable knows nothing, since only Linux lists its locks.
func newTable() table { return func(fs.FileInfo) State { return State{} } }
