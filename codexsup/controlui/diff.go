package controlui

import (
	"cmp"
	"html/template"
	"path"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// changedFile is one file's part of a diff.
type changedFile struct {
	// Path is empty for a diff that could not be split, which is shown as it is.
	Path string
	// Fate is "new", "deleted", "moved from …" or empty.
	Fate           string
	Added, Removed int
	Hunks          []hunk
	Open           bool
	// Omitted counts the lines that there was no room for.
	Omitted int
}

type hunk struct{ Lines []diffLine }

type diffLine struct {
	// Mark is "+", "-" or " ". A removed line has its old Number.
	Mark   string
	Number int32
	Code   template.HTML
}

// filesOf splits a unified diff, and keeps up to room bytes of its lines.
// Paths inside cwd are given from there.
func filesOf(text, cwd string, room int, open bool) []changedFile {
	parsed, err := diff.ParseMultiFileDiff([]byte(text))
	if err != nil || len(parsed) == 0 {
		parsed = []*diff.FileDiff{{Hunks: []*diff.Hunk{{Body: []byte(text)}}}}
	}
	var colours highlighter
	var files []changedFile
	places := map[string]int{}
	for _, file := range parsed {
		// A turn's patches may touch one file several times.
		named := namedFile(file, cwd)
		if _, known := places[named.Path]; !known {
			places[named.Path], files = len(files), append(files, named)
		}
		f := &files[places[named.Path]]
		f.Fate, f.Open = cmp.Or(named.Fate, f.Fate), open
		language := strings.TrimPrefix(cmp.Or(path.Ext(f.Path), folder(f.Path)), ".")
		for _, h := range file.Hunks {
			shown, old, now := hunk{}, h.OrigStartLine, h.NewStartLine
			for text := range strings.Lines(string(h.Body)) {
				line := diffLine{Mark: " ", Number: now}
				switch text[0] {
				case '+':
					line.Mark, f.Added, now = "+", f.Added+1, now+1
				case '-':
					line.Mark, line.Number, f.Removed, old = "-", old, f.Removed+1, old+1
				default:
					old, now = old+1, now+1
				}
				if room -= len(text); room < 0 {
					f.Omitted++
					continue
				}
				line.Code = colours.code(language, strings.TrimSuffix(strings.TrimPrefix(text, line.Mark), "\n"))
				shown.Lines = append(shown.Lines, line)
			}
			if len(shown.Lines) > 0 {
				f.Hunks = append(f.Hunks, shown)
			}
		}
	}
	return files
}

func namedFile(file *diff.FileDiff, cwd string) changedFile {
	const nothing = "/dev/null"
	from, to := file.OrigName, file.NewName
	switch {
	case from == nothing:
		return changedFile{Path: within(cwd, to), Fate: "new"}
	case to == nothing:
		return changedFile{Path: within(cwd, from), Fate: "deleted"}
	case from != to:
		return changedFile{Path: within(cwd, to), Fate: "moved from " + within(cwd, from)}
	}
	return changedFile{Path: within(cwd, to)}
}

// within gives a path from dir if it lies below it. Both may be another system's.
func within(dir, path string) string {
	if rest, below := strings.CutPrefix(path, dir); below && dir != "" && len(rest) > 1 && (rest[0] == '/' || rest[0] == '\\') {
		return rest[1:]
	}
	return path
}
