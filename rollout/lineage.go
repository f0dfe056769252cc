package rollout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// maxLineage bounds the files of one thread. Each fork and each revert adds one.
const maxLineage = 1024

// IDsInName returns the thread that a rollout belongs to, and the id by which
// other rollouts name this file as their base. Both are empty for another file.
func IDsInName(path string) (threadID, fileID string) {
	owner, revision := idsInName(path)
	return owner, cmp.Or(revision, owner)
}

// baseFile returns the rollout with that file id, which heir inherits from.
func baseFile(ctx context.Context, heir File, id string) (File, error) {
	return inHome(ctx, heir, maxInspection, func(ctx context.Context, h home, name string) (File, error) {
		name, owner, err := h.findBase(ctx, id, name)
		return File{Home: heir.Home, Path: filepath.Join(heir.Home, name), ThreadID: owner}, err
	})
}

// FindThread looks for a thread's rollout by file name, for when Codex cannot
// say where it is. Of the files of a reverted thread it picks the newest.
func FindThread(ctx context.Context, codexHome, threadID string) (File, error) {
	top := File{Home: codexHome, Path: codexHome, ThreadID: threadID}
	return inHome(ctx, top, maxInspection, func(ctx context.Context, h home, _ string) (File, error) {
		var name, newest string
		for _, dir := range []string{"sessions", "archived_sessions"} {
			err := fs.WalkDir(h.root.FS(), dir, func(path string, _ fs.DirEntry, _ error) error {
				// Revisions are UUIDs that sort by time.
				if owner, revision := idsInName(path); owner == threadID && (name == "" || revision > newest) {
					name, newest = path, revision
				}
				return context.Cause(ctx)
			})
			if err != nil {
				return File{}, err
			}
		}
		if name == "" || threadID == "" {
			return File{}, ErrNotFound
		}
		return File{Home: codexHome, Path: filepath.Join(codexHome, name), ThreadID: threadID}, nil
	})
}

// Lineage is the files that hold a thread's history. A paginated fork or revert
// copies nothing, and points into the file that it came from.
type Lineage struct {
	// Parts are oldest first, and the last is the thread's own file.
	Parts []Part
	// Broken means that inherited history is missing: a base is gone, or shorter than it should be.
	Broken bool
}

// Part is one file of a [Lineage].
type Part struct {
	File
	// History is the start of the file, as far as it belongs to the thread.
	History *io.SectionReader
	text    *Text
}

// OpenLineage opens a thread's files, as [OpenText] does. It takes what it can
// from damaged ones.
func OpenLineage(ctx context.Context, file File) (_ *Lineage, err error) {
	l := &Lineage{}
	defer func() {
		if slices.Reverse(l.Parts); err != nil {
			l.Close()
		}
	}()
	for inherited := (*historyBase)(nil); ; {
		text, err := OpenText(ctx, file)
		if err != nil {
			return nil, err
		}
		l.Parts = append(l.Parts, Part{File: file, History: text.SectionReader, text: text})
		l.Broken = l.Broken || text.CutShort && inherited == nil
		if inherited != nil {
			end, reached, err := inherited.in(text.SectionReader)
			if err != nil {
				return nil, err
			}
			l.Parts[len(l.Parts)-1].History, l.Broken = io.NewSectionReader(text, 0, end), l.Broken || !reached
		}
		if inherited, err = baseOf(text.SectionReader); inherited == nil {
			return l, err
		}
		file, err = baseFile(ctx, file, inherited.ID)
		circular := slices.ContainsFunc(l.Parts, func(p Part) bool { return p.Path == file.Path })
		if errors.Is(err, ErrNotFound) || circular || len(l.Parts) == maxLineage {
			l.Broken = true
			return l, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// Size is the length of the whole history, in bytes.
func (l *Lineage) Size() (size int64) {
	for _, part := range l.Parts {
		size += part.History.Size()
	}
	return size
}

// Close closes the files.
func (l *Lineage) Close() (err error) {
	for _, part := range l.Parts {
		err = errors.Join(err, part.text.Close())
	}
	return err
}

// baseOf finds a file's base, or nil. It searches the first line, as the header
// may be damaged elsewhere and then cannot be decoded.
func baseOf(text *io.SectionReader) (*historyBase, error) {
	l := newLines(text)
	line, err := l.from(0, maxRecord)
	if err != nil {
		return nil, err
	}
	head, err := l.bytes(line)
	if err != nil {
		return nil, err
	}
	if e, valid := parseEnvelope(head); valid && e.is(kindMeta) {
		var meta struct {
			Base *historyBase `json:"history_base"`
		}
		if e.decode(&meta) == nil {
			return meta.Base, nil
		}
	}
	var base historyBase
	_, rest, _ := bytes.Cut(head, []byte(`"history_base":`))
	if jsonx.Unmarshal(jsonx.Scan(rest).Raw(), &base) != nil || base.ID == "" {
		return nil, nil
	}
	return &base, nil
}

// in returns where the history ends in the base, and whether the base has all of it.
// If damage has moved the lines, the offset is not where it was meant to be, and ordinals decide.
func (b *historyBase) in(base *io.SectionReader) (end int64, reached bool, _ error) {
	var before [1]byte
	if _, err := base.ReadAt(before[:], b.End-1); err == nil && before[0] == '\n' {
		if next := NewRecords(base, b.End); !next.Next() || next.Record().Ordinal <= b.Ordinal {
			return b.End, true, next.Err()
		}
	}
	r := NewRecords(base, 0)
	for r.Next() {
		if record := r.Record(); record.Ordinal >= b.Ordinal {
			return record.Start, true, nil
		} else if record.Whole {
			reached = record.Ordinal == b.Ordinal-1
		}
	}
	return base.Size(), reached, r.Err()
}
