package catalog

import (
	"bytes"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
)

// The folders of a Codex home that hold rollouts.
const (
	Sessions = "sessions"
	Archive  = "archived_sessions"
)

const (
	// A rollout is named rollout-2026-05-24T15-26-40-<id>.jsonl, perhaps with more after the id.
	idOffset = len("rollout-2026-05-24T15-26-40-")
	idLength = 36
	// MaxDepth is how deep rollouts lie: in folders of year, month and day.
	MaxDepth = 3
)

// File is a rollout on disk. A thread can have several.
type File struct{ Folder, Name string }

// ID is the thread that the file's name gives.
func (f File) ID() string { return f.Name[idOffset : idOffset+idLength] }

// Path is where the file is.
func (f File) Path() string { return filepath.Join(f.Folder, f.Name) }

// Files gives the rollouts under root by their names alone, and passes over
// what it cannot read.
func Files(root string) iter.Seq[File] {
	return func(yield func(File) bool) { descend(root, MaxDepth, yield) }
}

func descend(folder string, depth int, yield func(File) bool) bool {
	rollouts, others := readFolder(folder)
	for _, name := range rollouts {
		if !yield(File{folder, name}) {
			return false
		}
	}
	for _, name := range others {
		if depth > 0 && !descend(filepath.Join(folder, name), depth-1, yield) {
			return false
		}
	}
	return true
}

// readFolder returns the names of a folder's rollouts and of its folders.
func readFolder(path string) (rollouts, folders []string) {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir():
			folders = append(folders, name)
		case IsRollout(entry):
			rollouts = append(rollouts, name)
		}
	}
	return rollouts, folders
}

// IsRollout reports whether the entry is a file with a rollout's name.
func IsRollout(entry fs.DirEntry) bool {
	name := entry.Name()
	return entry.Type().IsRegular() && len(name) > idOffset+idLength && strings.HasPrefix(name, "rollout-") &&
		strings.HasSuffix(strings.TrimSuffix(name, ".zst"), ".jsonl")
}

// Programmatic reports whether the file's first bytes show that no person
// began the thread. That spares Codex a read of each of the tens of thousands
// of rollouts that `codex exec` can leave. When in doubt it is false.
func (f File) Programmatic() bool {
	file, err := os.Open(f.Path())
	if err != nil {
		return false
	}
	defer file.Close()
	var head [2048]byte
	n, _ := io.ReadFull(file, head[:])
	line, _, _ := bytes.Cut(head[:n], []byte("\n"))
	_, source, _ := bytes.Cut(line, []byte(`"source":`))
	source = bytes.TrimLeft(source, " {")
	for _, kind := range []appserver.Source{appserver.SourceExec, "mcp", "subagent"} {
		if bytes.HasPrefix(source, []byte(`"`+kind+`"`)) {
			return true
		}
	}
	return false
}
