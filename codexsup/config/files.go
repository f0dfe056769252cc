package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/codexsup/go-sdk/internal/json5"
)

const maxFileSize = 2 << 20

// files reads the files of one configuration, each of them once.
type files struct {
	main string
	// content holds the bytes of each file that was read.
	content map[string]string
	// wanted holds every path that was asked for, found or not.
	wanted map[string]bool
	// missing is whether there is no main file.
	missing bool
	// mounts and size describe the latest tree.
	mounts []mount
	size   int
	// replaced has, for a value of that tree, the earlier ones under the same key.
	replaced map[*json5.Value][]*json5.Value
}

func newFiles(path string) *files {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return &files{main: path, content: map[string]string{}, wanted: map[string]bool{}}
}

// text returns a file's text, without its byte order mark.
func (f *files) text(path string) (string, error) {
	f.wanted[path] = true
	raw, ok := f.content[path]
	if !ok {
		var err error
		if raw, err = readFile(path); err != nil {
			return "", err
		}
		f.content[path] = raw
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}

func (f *files) parse(path string) (*json5.Document, error) {
	text, err := f.text(path)
	if err != nil {
		return nil, err
	}
	// An editor that is saving leaves the file empty for a moment, and the
	// defaults must not stand in for what it will hold.
	if strings.TrimSpace(text) == "" {
		return nil, &Error{File: path, Line: 1, Problem: "the file is empty; write {} in it for the defaults"}
	}
	f.size += len(text)
	doc, err := json5.Parse(path, text)
	if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
		return nil, &Error{File: path, Line: syntax.Line, Problem: fmt.Sprintf("%s (column %d)", syntax.Problem, syntax.Column)}
	}
	return doc, err
}

// tree returns the main file's value, with its includes in place.
func (f *files) tree() (*json5.Value, error) {
	f.mounts, f.size, f.replaced = nil, 0, map[*json5.Value][]*json5.Value{}
	if _, err := f.text(f.main); err != nil {
		// A link to a missing file is a mistake, not the absence of a file.
		if _, linkErr := os.Readlink(f.main); !errors.Is(err, fs.ErrNotExist) || linkErr == nil {
			return nil, fmt.Errorf("cannot read the configuration: %w", err)
		}
		f.missing, f.content[f.main] = true, "{}\n"
	}
	return f.mount(f.main, nil, nil)
}

func readFile(path string) (string, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	return string(data), err
}

// absolute expands a leading ~, and takes a relative path from dir.
func absolute(path, dir string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Abs(path)
}
