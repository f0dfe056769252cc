package rollout

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
)

// Fork is a legacy thread that Codex made from another rollout.
type Fork struct {
	File
	// Configured means that it records settings or a turn's context. Codex writes
	// a fork's settings last, so one whose origin had none is then whole.
	Configured bool
}

// ForksOf returns the unarchived threads that name origin as theirs, among those
// made since that time. It reads the files, since Codex's index has no origins.
func ForksOf(ctx context.Context, codexHome, origin string, since time.Time) ([]Fork, error) {
	top := File{Home: codexHome, Path: codexHome}
	files, err := inHome(ctx, top, maxInspection, func(ctx context.Context, h home, _ string) (files []File, err error) {
		// A folder is named for the local date, in whichever zone Codex ran.
		firstDay := since.UTC().AddDate(0, 0, -1).Format("sessions/2006/01/02")
		err = fs.WalkDir(h.root.FS(), "sessions", func(path string, entry fs.DirEntry, err error) error {
			switch owner, _ := idsInName(path); {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				return withoutPath(err)
			case entry.IsDir() && path < firstDay && !strings.HasPrefix(firstDay, path):
				return fs.SkipDir
			case owner != "":
				files = append(files, File{Home: codexHome, Path: filepath.Join(codexHome, path), ThreadID: owner})
			}
			return context.Cause(ctx)
		})
		return files, err
	})
	var forks []Fork
	for _, file := range files {
		// A file whose header cannot be read is no thread to Codex either.
		if meta, unread := ReadMeta(ctx, file); unread == nil && meta.ForkedFromID == origin && err == nil {
			fork := Fork{File: file}
			fork.Configured, err = configured(ctx, file)
			forks = append(forks, fork)
		}
	}
	return forks, errors.Join(err, context.Cause(ctx))
}

func configured(ctx context.Context, file File) (bool, error) {
	text, err := OpenText(ctx, file)
	if err != nil {
		return false, err
	}
	defer text.Close()
	r := NewRecords(text.SectionReader, 0)
	r.Want = func(opening []byte) bool {
		return bytes.Contains(opening, []byte(eventSettings)) || bytes.Contains(opening, []byte(kindTurn))
	}
	for r.Next() {
		if record := r.Record(); record.Kind == kindTurn || record.Kind == kindEvent && record.Event == eventSettings {
			return true, nil
		}
	}
	return false, r.Err()
}
