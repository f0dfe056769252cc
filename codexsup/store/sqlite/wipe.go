package sqlite

import (
	"encoding/binary"
	"net/url"
	"path/filepath"

	"github.com/ncruces/go-sqlite3/vfs"
)

// When SQLite moves rows between pages, it leaves copies in the unused middle
// of a page, where secure_delete never looks. So the file is written through a
// layer that blanks that part.
const wipingName = "codexsup-wiping"

func init() { vfs.Register(wipingName, wiping{vfs.Find("os").(vfs.VFSFilename)}) }

// wipingURI names the file at path, opened through that layer.
func wipingURI(path string) string {
	return (&url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "vfs=" + wipingName}).String()
}

// maxPages bounds the file at 128 GiB.
const maxPages = "33554431"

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
	// Other pages start with a page number, whose first byte is below 2 up to maxPages.
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	header := 0
	if len(page) == pageSize && offset > 0 {
		switch page[0] {
		case interiorIndex, interiorTable:
			header = 12
		case leafIndex, leafTable:
			header = 8
		}
	}
	if header > 0 {
		from, to := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
		if from < to && to <= pageSize {
			clear(page[from:to])
		}
	}
	return f.diskFile.WriteAt(page, offset)
}
