package threadfile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/scratch"
	"github.com/codexsup/go-sdk/rollout"
)

// maxWindow admits a file that was packed again by hand.
const maxWindow = 8 << 20

var zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}

// Open reads and checks an exported thread, which it keeps in a temporary file.
// It also takes one that was unpacked by hand.
func Open(ctx context.Context, file io.Reader) (_ *Thread, err error) {
	room, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			room.Close()
		}
	}()
	if err := unpack(ctx, room, file); err != nil {
		return nil, err
	}
	t := &Thread{Closer: room}
	t.walk = func(ctx context.Context, visit visitor) (notes, error) {
		return t.walkExport(ctx, room.Section(), visit)
	}
	return t, t.survey(ctx)
}

// meter counts what is read, and tells the reader's own failure from bad data.
type meter struct {
	from io.Reader
	read int64
	err  error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	if m.read += int64(n); m.read > MaxSize {
		err = fmt.Errorf("%w: the limit is %d GiB", ErrTooLarge, MaxSize>>30)
	}
	if err != io.EOF {
		m.err = err
	}
	return n, err
}

func unpack(ctx context.Context, room *scratch.File, file io.Reader) error {
	in := &meter{from: file}
	text := bufio.NewReaderSize(in, blockSize)
	if magic, _ := text.Peek(len(zstdMagic)); bytes.Equal(magic, zstdMagic) {
		decoder, err := zstd.NewReader(text, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return err
		}
		defer decoder.Close()
		text = bufio.NewReaderSize(decoder, blockSize)
	}
	opening, err := text.Peek(512)
	if len(opening) == 0 && err != nil && err != io.EOF {
		return cmp.Or(in.err, ErrDamaged)
	}
	if err := cmp.Or(in.err, checkHeader(opening)); err != nil {
		return err
	}
	for block := make([]byte, blockSize); ; {
		n, errRead := text.Read(block)
		if _, err := room.Write(block[:n]); err != nil {
			return err
		}
		switch {
		case room.Size() > MaxSize:
			return fmt.Errorf("%w: the limit is %d GiB", ErrTooLarge, MaxSize>>30)
		case room.Size() > 2*frameSize+maxRatio*in.read:
			return fmt.Errorf("%w: it unpacks to over %d times its size, which no export does", ErrTooLarge, maxRatio)
		case errRead == io.EOF:
			return in.err
		case errRead != nil || ctx.Err() != nil:
			return cmp.Or(context.Cause(ctx), in.err, ErrDamaged)
		}
	}
}

func checkHeader(opening []byte) error {
	r := rollout.NewRecords(io.NewSectionReader(bytes.NewReader(opening), 0, int64(len(opening))), 0)
	var h header
	switch {
	case !r.Next() || r.Record().Kind != kindHeader || jsonx.Unmarshal(r.Record().Payload, &h) != nil || h.Version < 1:
		return ErrNotExport
	case h.Version > formatVersion:
		return fmt.Errorf("%w (%d, where this program reads %d)", ErrVersion, h.Version, formatVersion)
	}
	return nil
}

// walkExport mends nothing: a file can be exported again.
func (t *Thread) walkExport(ctx context.Context, text *io.SectionReader, visit visitor) (told notes, _ error) {
	r := rollout.NewRecords(text, 0)
	var foreign int
	for count := 0; r.Next(); count++ {
		record := r.Record()
		if !record.Whole || record.Glued || record.Mended {
			return told, fmt.Errorf("%w at line %d", ErrDamaged, record.Line)
		}
		switch role := roleOf(record); {
		case ctx.Err() != nil:
			return told, context.Cause(ctx)
		case record.Kind == kindTrailer:
			told.lostSome("unknown_record", foreign, "record is", "records are", "no part of a conversation that this version knows, and left out")
			return told, t.readTrailer(r, count)
		case role == forModel || role == forView && record.Event != eventRollback:
			if err := visit(r, role); err != nil {
				return told, err
			}
		case count > 0:
			foreign++
		}
	}
	return told, cmp.Or(r.Err(), ErrDamaged)
}

func (t *Thread) readTrailer(r *rollout.Records, count int) error {
	var end trailer
	if record := r.Record(); record.End-record.Start > maxTrailer || jsonx.Unmarshal(record.Payload, &end) != nil || end.Records != count || r.Next() {
		return errors.Join(ErrDamaged, r.Err())
	}
	t.Facts = end.Facts
	t.tidy()
	return r.Err()
}

// maxTrailer is the longest line that is never abridged.
const maxTrailer = 1 << 20
