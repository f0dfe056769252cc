package catalog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// NameFile gets a line for each rename, which moves none of a row's times.
const NameFile = "session_index.jsonl"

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
	l.offset += eachRename(io.NewSectionReader(file, l.offset, now.Size()-l.offset), func(id, _ string) { n.name(id, File{}) })
}

// Titles gives the title of each thread that was ever named in the home in dir.
func Titles(dir string) (map[string]string, error) {
	titles := map[string]string{}
	file, err := os.Open(filepath.Join(dir, NameFile))
	if errors.Is(err, fs.ErrNotExist) {
		return titles, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	eachRename(file, func(id, name string) { titles[id] = Title(appserver.Thread{Name: name}) })
	return titles, nil
}

// eachRename returns how many bytes of whole lines it has read.
func eachRename(log io.Reader, visit func(id, name string)) (size int64) {
	for lines := bufio.NewReaderSize(log, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		var id, name string
		s := jsonx.Scan(bytes.TrimPrefix(line, []byte("\ufeff")))
		for member := range s.Members() {
			switch string(member) {
			case "id":
				id = s.Text()
			case "thread_name":
				name = s.Text()
			}
		}
		if s.Err() == nil && len(id) == idLength {
			visit(id, name)
		}
		if err != nil {
			return size // A line without its end may still be being written.
		}
		size += int64(len(line))
	}
}
