// Package scratch gives room on disk for data that is too large for memory.
package scratch

import (
	"io"
	"os"
)

// File is a private temporary file. Where the system allows it the file has no
// name, so that not even a crash leaves it behind.
type File struct {
	file  *os.File
	named bool
	size  int64
}

// New makes an empty file in the system's temporary folder.
func New() (*File, error) {
	file, err := os.CreateTemp("", "codexsup-*")
	if err != nil {
		return nil, err
	}
	return &File{file: file, named: os.Remove(file.Name()) != nil}, nil
}

// Write appends to the file.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	f.size += int64(n)
	return n, err
}

// Size is how much has been written.
func (f *File) Size() int64 { return f.size }

// Section reads what has been written so far.
func (f *File) Section() *io.SectionReader { return io.NewSectionReader(f.file, 0, f.size) }

// Close removes the file.
func (f *File) Close() error {
	err := f.file.Close()
	if f.named {
		return os.Remove(f.file.Name())
	}
	return err
}
