package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/json5"
)

// draft is one file's text while it is edited. Keys given to it start at the
// root of the whole configuration, wherever the file is included.
type draft struct {
	*json5.Document
	mount []string
	err   error
}

func (d *draft) local(keys []string) ([]string, bool) {
	if len(keys) < len(d.mount) || !slices.Equal(keys[:len(d.mount)], d.mount) {
		return nil, false
	}
	return keys[len(d.mount):], true
}

func (d *draft) at(keys ...string) *json5.Value {
	if keys, ok := d.local(keys); ok {
		return d.Root.At(keys...)
	}
	return nil
}

func (d *draft) set(keys []string, literal string) {
	if keys, ok := d.local(keys); ok {
		d.err = errors.Join(d.err, d.Set(keys, literal))
	}
}

func (d *draft) append(to *json5.Value, literal string) {
	if to != nil {
		d.err = errors.Join(d.err, d.Append(to, literal))
	}
}

func (d *draft) remove(from *json5.Value, match func(*json5.Value) bool) {
	if from != nil {
		d.err = errors.Join(d.err, d.Remove(from, match))
	}
}

var errScattered = errors.New("no single file holds all that must change")

// plan finds the one file in which change makes the whole configuration done.
// The innermost file is tried first, since that is where its author keeps these
// keys. One file can be replaced atomically, and several cannot.
func (f *files) plan(change func(*draft), done func(root *json5.Value) bool) (Edit, error) {
	mounts, uses := slices.Clone(f.mounts), map[string]int{}
	for _, m := range mounts {
		uses[m.file]++
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return len(b.keys) - len(a.keys) })
	for _, m := range mounts {
		if uses[m.file] > 1 {
			continue // The change would show under its other keys too.
		}
		doc, err := f.parse(m.file)
		if err != nil {
			return Edit{}, err
		}
		before := doc.String()
		d := &draft{Document: doc, mount: m.keys}
		if change(d); d.err != nil {
			return Edit{}, d.err
		}
		if d.String() == before {
			continue
		}
		trial := newFiles(f.main)
		maps.Copy(trial.content, f.content)
		trial.content[m.file] = d.String()
		if root, err := trial.tree(); err != nil || !done(root) {
			continue
		}
		mark, isUTF8 := strings.CutSuffix(f.content[m.file], before)
		if !isUTF8 {
			return Edit{}, fmt.Errorf("cannot edit %s, since it is UTF-16; save it as UTF-8 and run the command again", m.file)
		}
		edit := Edit{path: m.file, after: mark + d.String(), create: f.missing}
		if !f.missing {
			edit.seen = f.content
		}
		return edit, nil
	}
	return Edit{}, errScattered
}
