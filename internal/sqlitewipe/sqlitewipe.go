// Package sqlitewipe keeps removed text out of a SQLite file that has
// secure_delete on. When SQLite moves rows between pages, it leaves copies in
// the unused middle of a page, where secure_delete never looks. So the file is
// written through a layer that blanks that part.
//
// The file must not use auto_vacuum, whose own pages could pass for a b-tree's,
// and each connection must run [Pragma].
package sqlitewipe

import (
	"encoding/binary"
	"net/url"
	"path/filepath"

	"github.com/ncruces/go-sqlite3/vfs"
)

const wipingName = "codexsup-wiping"

func init() { vfs.Register(wipingName, wiping{vfs.Find("os").(vfs.VFSFilename)}) }

// URI names the file at path, to be opened through the layer with OPEN_URI.
func URI(path string) string {
	return (&url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "vfs=" + wipingName}).String()
}

// Pragma turns secure_delete on, and keeps every page number below 2<<24.
const Pragma = "PRAGMA secure_delete=ON; PRAGMA max_page_count=33554431"

type wiping struct{ vfs.VFSFilename }

// diskFile is what SQLite needs of a database file that has a log.
type diskFile interface {
	vfs.FileSharedMemory
	vfs.FilePersistWAL
	vfs.FileLockState
	vfs.FileHasMoved
	vfs.FileSizeHint
}

func (w wiping) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, granted, err := w.VFSFilename.OpenFilename(name, flags)
	if err == nil && flags&vfs.OPEN_MAIN_DB != 0 {
		file = wipedFile{file.(diskFile)}
	}
	return file, granted, err
}

type wipedFile struct{ diskFile }

// WriteAt blanks a b-tree page from the end of its list of cells to the first
// cell, as SQLite's file format lays it out.
func (f wipedFile) WriteAt(page []byte, offset int64) (int, error) {
	// Other pages start with a page number, whose first byte is below 2.
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	const smallestPage = 512
	header := 0
	if len(page) >= smallestPage && offset > 0 {
		switch page[0] {
		case interiorIndex, interiorTable:
			header = 12
		case leafIndex, leafTable:
			header = 8
		}
	}
	if header > 0 {
		from, to := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
		if from < to && to <= len(page) {
			clear(page[from:to])
		}
	}
	return f.diskFile.WriteAt(page, offset)
}
