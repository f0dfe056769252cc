package catalog

import (
	"bufio"
	"io"
	"io/fs"
	"os"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// nameFile gets a line for each rename, which moves none of a row's times.
const nameFile = "session_index.jsonl"

// nameLog follows the end of the name file.
type nameLog struct {
	path   string
	file   fs.FileInfo
	offset int64
}

func (l *nameLog) start(path string) {
	l.path, l.offset = path, 0
	if l.file, _ = os.Stat(path); l.file != nil {
		l.offset = l.file.Size()
	}
}

// read names the threads that were renamed since the last read.
func (l *nameLog) read(n *news) {
	now, err := os.Stat(l.path)
	switch {
	case l.file == nil:
	case err != nil, !os.SameFile(l.file, now), now.Size() <= l.file.Size() && !now.ModTime().Equal(l.file.ModTime()):
		n.everything = true
		l.start(l.path)
		return
	}
	if l.file = now; now == nil || now.Size() == l.offset {
		return
	}
	file, err := os.Open(l.path)
	if err != nil {
		return
	}
	defer file.Close()
	for lines := bufio.NewReader(io.NewSectionReader(file, l.offset, now.Size()-l.offset)); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return // a line without its end is still being written
		}
		l.offset += int64(len(line))
		var rename struct {
			ID string `json:"id"`
		}
		if jsonx.Unmarshal(line, &rename) == nil && len(rename.ID) == idLength {
			n.name(rename.ID, File{})
		}
	}
}
