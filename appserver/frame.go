package appserver

import (
	"bufio"
	"bytes"
	"io"
	"sync"
)

const chunkSize = 64 << 10

// chunks hold a long line until its length is known, so that it is allocated once.
var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// frame is one incoming line.
type frame struct {
	data     []byte
	borrowed bool // data is valid only until the next read
	abridged bool // the line was over the bound, and data is its outline
}

// keep returns a part of the frame in memory that no later read reuses.
func (f frame) keep(part []byte) []byte {
	if f.borrowed {
		return bytes.Clone(part)
	}
	return part
}

type frameReader struct {
	lines *bufio.Reader
	limit int
	// dropsPreview reports whether the line that starts so answers a call that wants no previews.
	dropsPreview func(start []byte) bool
}

func newFrameReader(r io.Reader, limit int, dropsPreview func([]byte) bool) *frameReader {
	return &frameReader{bufio.NewReaderSize(r, chunkSize), limit, dropsPreview}
}

func (r *frameReader) next() (frame, error) {
	part, err := r.lines.ReadSlice('\n')
	if err == nil && len(part)-1 <= r.limit {
		return frame{data: part, borrowed: true}, nil
	}
	var previews *previewFilter
	if r.dropsPreview(part) {
		previews = new(previewFilter)
	}
	var parts [][]byte
	defer func() {
		for _, part := range parts {
			chunks.Put((*[chunkSize]byte)(part[:chunkSize]))
		}
	}()
	for size := 0; err == nil || err == bufio.ErrBufferFull; part, err = r.lines.ReadSlice('\n') {
		if previews != nil {
			part = previews.filter(part)
		}
		if last := len(parts) - 1; last >= 0 && len(parts[last])+len(part) <= chunkSize {
			parts[last] = append(parts[last], part...)
		} else {
			parts = append(parts, append(chunks.Get().(*[chunkSize]byte)[:0], part...))
		}
		if size += len(part); size-1 > r.limit {
			return r.abridge(parts, err)
		}
		if err == nil {
			return frame{data: bytes.Join(parts, nil)}, nil
		}
	}
	return frame{}, err
}

// abridge reads on to the end of an oversized line, of which parts have
// arrived, the last of them with err.
func (r *frameReader) abridge(parts [][]byte, err error) (frame, error) {
	var o outline
	for _, part := range parts {
		o.add(part)
	}
	for err == bufio.ErrBufferFull {
		var part []byte
		part, err = r.lines.ReadSlice('\n')
		o.add(part)
	}
	return frame{data: o.data, abridged: true}, err
}
