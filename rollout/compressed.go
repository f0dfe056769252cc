package rollout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

// expand unpacks the whole snapshot, since zstd cannot be read backward.
func (s *snapshot) expand() (*io.SectionReader, error) {
	if s.info.Size() > maxCompressed {
		return nil, ErrCompressedSize
	}
	packed := make([]byte, s.info.Size())
	if _, err := s.ReadAt(packed, 0); err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderMaxMemory(maxExpanded), zstd.WithDecoderMaxWindow(maxExpanded))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	text, err := decoder.DecodeAll(packed, nil)
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), errors.Is(err, zstd.ErrWindowSizeExceeded), len(text) > maxExpanded:
		return nil, ErrExpandedSize
	case err != nil:
		return nil, fmt.Errorf("%w: it cannot be unpacked: %w", ErrMalformed, err)
	}
	return io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text))), context.Cause(s.ctx)
}
