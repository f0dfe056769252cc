package rollout

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
)

const (
	maxAttempts = 3
	sealSize    = 512
)

// errTouched is a new modification time at the same size. A rewrite looks like
// that, but so does an append that has only begun, so the read starts over.
var errTouched = errors.New("touched")

// snapshot is a rollout as it was when it was opened.
type snapshot struct {
	ctx        context.Context
	file       *os.File
	info       fs.FileInfo
	compressed bool
}

// read calls use, perhaps more than once, and returns what it found in a
// snapshot that proved stable.
func read[T any](ctx context.Context, h home, name string, use func(*lines) (T, error)) (none T, _ error) {
	for range maxAttempts {
		var found T
		err := h.readOnce(ctx, name, func(s *snapshot) error {
			text, err := s.text()
			if err == nil {
				found, err = use(newLines(text))
			}
			return err
		})
		if err == nil {
			return found, nil
		}
		if !errors.Is(err, errTouched) {
			return none, err
		}
	}
	return none, ErrChanged
}

func (h home) readOnce(ctx context.Context, name string, use func(*snapshot) error) error {
	name, located, err := h.locate(name)
	if err != nil {
		return err
	}
	file, err := h.root.OpenFile(name, openFlags, 0)
	if err != nil {
		return withoutPath(err)
	}
	defer file.Close()
	s := &snapshot{ctx: ctx, file: file, compressed: strings.HasSuffix(name, compressedSuffix)}
	if s.info, err = s.stat(located); err != nil {
		return err
	}
	seal, err := s.seal()
	if err != nil {
		return err
	}
	errUse := use(s)
	// A change explains whatever else went wrong, so it is reported first.
	_, located, err = h.locate(name)
	if err != nil || !h.root.stillInPlace() {
		return ErrReplaced
	}
	if err := s.verify(located, seal); err != nil {
		return err
	}
	return errUse
}

// stat checks that the open file is the located one, and has no other name.
func (s *snapshot) stat(located fs.FileInfo) (fs.FileInfo, error) {
	info, err := s.file.Stat()
	if err != nil {
		return nil, withoutPath(err)
	}
	if !os.SameFile(info, located) {
		return nil, ErrReplaced
	}
	linked, err := hasOtherLinks(s.file)
	if err != nil {
		return nil, withoutPath(err)
	}
	if linked {
		return nil, ErrHardLink
	}
	return info, nil
}

// seal returns the snapshot's last bytes, which an append leaves alone and a
// truncation followed by growth does not.
func (s *snapshot) seal() ([]byte, error) {
	tail := make([]byte, min(s.info.Size(), sealSize))
	_, err := s.ReadAt(tail, s.info.Size()-int64(len(tail)))
	return tail, err
}

func (s *snapshot) verify(located fs.FileInfo, seal []byte) error {
	now, err := s.stat(located)
	if err != nil {
		return err
	}
	tail, err := s.seal()
	switch {
	case err != nil:
		return err
	case !bytes.Equal(tail, seal), s.compressed && now.Size() != s.info.Size():
		return ErrChanged
	case now.Size() == s.info.Size() && !now.ModTime().Equal(s.info.ModTime()):
		return errTouched
	}
	return nil
}

// ReadAt reads stored bytes that lie within the snapshot.
func (s *snapshot) ReadAt(p []byte, offset int64) (int, error) {
	for done := 0; done < len(p); {
		if err := context.Cause(s.ctx); err != nil {
			return done, err
		}
		n, err := s.file.ReadAt(p[done:min(done+maxRead, len(p))], offset+int64(done))
		done += n
		if errors.Is(err, io.EOF) {
			return done, ErrChanged
		}
		if err != nil {
			return done, withoutPath(err)
		}
	}
	return len(p), nil
}

// text returns the snapshot's lines, unpacked if need be.
func (s *snapshot) text() (*io.SectionReader, error) {
	if s.compressed {
		return s.expand()
	}
	return io.NewSectionReader(s, 0, s.info.Size()), nil
}
