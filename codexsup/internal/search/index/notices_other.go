//go:build !linux

package index

// notices reports nothing here. On macOS a watch costs a descriptor for each
// file, and Windows tells late of writes to a file that is kept open.
type notices struct{}

func openNotices() *notices { return nil }

func (*notices) close() {}

func (*notices) watch(string) int { return 0 }

func (*notices) take() (quiet func(watch int) bool) { return func(int) bool { return false } }
