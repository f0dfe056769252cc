package rollout

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
)

// span is the place of one line, without its newline.
type span struct{ start, end int64 }

func (s span) size() int64 { return s.end - s.start }

// lines finds lines in either direction, holding one read and one record at most.
type lines struct {
	text     *io.SectionReader
	window   []byte
	windowAt int64
	record   []byte
}

func newLines(text *io.SectionReader) *lines {
	return &lines{text: text, window: make([]byte, 0, min(text.Size(), maxRead))}
}

func (l *lines) holds(offset int64) bool {
	return l.windowAt <= offset && offset < l.windowAt+int64(len(l.window))
}

func (l *lines) load(start, end int64) error {
	l.window, l.windowAt = l.window[:end-start], start
	_, err := l.text.ReadAt(l.window, start)
	return err
}

// from returns the line that starts there. It looks no further than limit, so
// a longer line comes back cut short.
func (l *lines) from(start, limit int64) (span, error) {
	limit = min(limit, l.text.Size())
	for at := start; at < limit; at = l.windowAt + int64(len(l.window)) {
		if !l.holds(at) {
			if err := l.load(at, min(at+maxRead, limit)); err != nil {
				return span{}, err
			}
		}
		if i := bytes.IndexByte(l.window[at-l.windowAt:], '\n'); i >= 0 {
			return span{start, at + int64(i)}, nil
		}
	}
	return span{start, limit}, nil
}

// cost is what a line takes from a scan's budget. Images and long outputs take
// nothing, since one turn may hold any number. The time limit bounds those.
func (s span) cost() int64 {
	if s.size() > maxRead || s.size() == 0 {
		return 0
	}
	return s.size() + 1
}

// backward yields the lines between two places, last first, and charges each to a
// budget. The line that overdraws it comes with [ErrScanBudget]. An error ends them.
func (l *lines) backward(floor, end int64, budget *int64) iter.Seq2[span, error] {
	return func(yield func(span, error) bool) {
		for end > floor {
			line, err := l.upTo(end)
			if *budget -= line.cost(); err == nil && *budget < 0 {
				err = ErrScanBudget
			}
			if !yield(line, err) || err != nil {
				return
			}
			end = line.start - 1
		}
	}
}

// recent yields the lines after a file's head, last first, as far as the scan budget allows.
func (l *lines) recent(threadID string) iter.Seq2[span, error] {
	return func(yield func(span, error) bool) {
		_, headEnd, err := l.head(threadID)
		if err != nil {
			yield(span{}, err)
			return
		}
		for line, err := range l.backward(headEnd, l.text.Size(), new(int64(maxScan))) {
			if errors.Is(err, ErrScanBudget) || !yield(line, err) {
				return
			}
		}
	}
}

// upTo returns the line that ends there.
func (l *lines) upTo(end int64) (span, error) {
	for at := end; at > 0; at = l.windowAt {
		if !l.holds(at - 1) {
			if err := l.load(max(at-maxRead, 0), at); err != nil {
				return span{}, err
			}
		}
		if i := lastNewline(l.window[:at-l.windowAt]); i >= 0 {
			return span{l.windowAt + int64(i) + 1, end}, nil
		}
	}
	return span{0, end}, nil
}

// lastNewline searches by blocks, since only the forward search is vectorized.
func lastNewline(data []byte) int {
	const block = 256
	for end := len(data); end > 0; end -= block {
		start := max(end-block, 0)
		last := -1
		for next := bytes.IndexByte(data[start:end], '\n'); next >= 0; next = bytes.IndexByte(data[start:end], '\n') {
			last = start + next
			start = last + 1
		}
		if last >= 0 {
			return last
		}
	}
	return -1
}

// bytes returns at most a record's worth of text, valid until the next call.
func (l *lines) bytes(s span) ([]byte, error) {
	if s.size() == 0 {
		return nil, nil
	}
	if l.holds(s.start) && l.holds(s.end-1) {
		return l.window[s.start-l.windowAt : s.end-l.windowAt], nil
	}
	l.record = slices.Grow(l.record[:0], int(s.size()))[:s.size()]
	_, err := l.text.ReadAt(l.record, s.start)
	return l.record, err
}
