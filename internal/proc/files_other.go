//go:build !linux

package proc

// MayHaveOpen is false only if it is known that no process of the tree has a
// file open whose base name matches the pattern. Only Linux tells.
func (c *Child) MayHaveOpen(string) bool { return true }
