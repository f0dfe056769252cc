package rollout

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/internal/scratch"
)

const (
	maxUnpacked = 128 << 30
	maxWindow   = 32 << 20
)

// Text is all of one rollout file, as long as it was when it was opened.
type Text struct {
	*io.SectionReader
	io.Closer
	Info fs.FileInfo // of the stored file, which may be compressed
	// CutShort means that only the start of a compressed file could be unpacked.
	CutShort bool
}

// OpenText opens a rollout of any size, for reads that end with ctx. It unpacks
// a compressed one into a temporary file, and does not check whose thread it is.
func OpenText(ctx context.Context, file File) (*Text, error) {
	stored, err := inHome(ctx, file, maxDuration, func(_ context.Context, h home, name string) (*snapshot, error) {
		name, located, err := h.locate(name)
		if err != nil {
			return nil, err
		}
		s := &snapshot{ctx: ctx, compressed: strings.HasSuffix(name, compressedSuffix)}
		if s.file, err = h.root.OpenFile(name, openFlags, 0); err != nil {
			return nil, withoutPath(err)
		}
		if s.info, err = s.stat(located); err != nil {
			s.file.Close()
			return nil, err
		}
		return s, nil
	})
	if err != nil {
		return nil, err
	}
	text := &Text{SectionReader: io.NewSectionReader(stored, 0, stored.info.Size()), Closer: stored.file, Info: stored.info}
	if !stored.compressed {
		return text, nil
	}
	defer text.Close()
	return text.unpack(ctx)
}

func (t *Text) unpack(ctx context.Context) (_ *Text, err error) {
	decoder, err := zstd.NewReader(t.SectionReader, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	room, err := scratch.New()
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() {
		if err != nil {
			room.Close()
		}
	}()
	for block := make([]byte, maxRead); room.Size() <= maxUnpacked; {
		n, errRead := decoder.Read(block)
		if _, err := room.Write(block[:n]); err != nil {
			return nil, withoutPath(err)
		}
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		if errRead != nil {
			return &Text{SectionReader: room.Section(), Closer: room, Info: t.Info, CutShort: errRead != io.EOF}, nil
		}
	}
	return nil, fmt.Errorf("%w: it unpacks to over %d GiB", ErrUnreadable, maxUnpacked>>30)
}
