package index

import (
	"encoding/binary"
	"strings"

	"github.com/ncruces/go-sqlite3/vfs"

	"github.com/codexsup/go-sdk/internal/sqlitewipe"
)

// The driver sums a page before package sqlitewipe blanks its unused part. The
// index wants both, so it is written through a layer that mends the sum afterwards.
const mendingName = "codexsup-index"

func init() {
	_, wipingName, _ := strings.Cut(sqlitewipe.URI(""), "vfs=")
	vfs.Register(mendingName, mending{vfs.Find(wipingName).(vfs.VFSFilename)})
}

// uriOf relies on SQLite taking the last of two layers that are named.
func uriOf(path string) string { return sqlitewipe.URI(path) + "&vfs=" + mendingName }

type mending struct{ vfs.VFSFilename }

func (m mending) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, granted, err := m.VFSFilename.OpenFilename(name, flags)
	if err == nil && flags&vfs.OPEN_MAIN_DB != 0 {
		file = mendedFile{file}
	}
	return file, granted, err
}

type mendedFile struct{ vfs.File }

// WriteAt ends each page with the sum that SQLite's checksum extension defines.
func (f mendedFile) WriteAt(page []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(page, offset)
	if err != nil || len(page) != pageSize || offset == 0 {
		return n, err
	}
	const end = pageSize - 8
	var low, high uint32
	for at := 0; at < end; at += 8 {
		low += binary.LittleEndian.Uint32(page[at:]) + high
		high += binary.LittleEndian.Uint32(page[at+4:]) + low
	}
	if sum := uint64(high)<<32 | uint64(low); sum != binary.LittleEndian.Uint64(page[end:]) {
		binary.LittleEndian.PutUint64(page[end:], sum)
		_, err = f.File.WriteAt(page[end:], offset+end)
	}
	return n, err
}
