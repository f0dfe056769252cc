package threadfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/rollout"
)

const (
	formatVersion = 1
	kindHeader    = "codexsup_thread"
	kindTrailer   = "codexsup_end"

	// MaxSize bounds an export, packed and unpacked.
	MaxSize = 8 << 30
	// A file may unpack to maxRatio times what has been read of it, and two frames
	// more. Frames that pack better are padded, so every real export passes.
	maxRatio  = 128
	frameSize = 2 << 20
	blockSize = 64 << 10
)

// What is wrong with a thread or a file, for [errors.Is].
var (
	ErrNotExport      = errors.New("it is not an exported thread")
	ErrVersion        = errors.New("it was exported in a newer format")
	ErrDamaged        = errors.New("it is damaged or cut short")
	ErrTooLarge       = errors.New("it is too large")
	ErrMissingHistory = errors.New("a file that holds part of its history is gone or cut short")
	ErrEmpty          = errors.New("it holds no message")
)

type header struct {
	Version int `json:"version"`
}

type trailer struct {
	Records int `json:"records"` // all that come before it
	Facts
}

// Exported describes a file that was written.
type Exported struct {
	Facts
	Turns int
	Notes []Note
}

// Export writes a thread, with all that it inherits, as one file. Equal threads
// give equal files. If progress is set, it is told how much has been read.
func Export(ctx context.Context, w io.Writer, file rollout.File, name string, progress func(done, total int64)) (Exported, error) {
	lineage, err := rollout.OpenLineage(ctx, file)
	if err != nil {
		return Exported{}, err
	}
	defer lineage.Close()
	total := lineage.Size()
	if lineage.Broken {
		return Exported{}, ErrMissingHistory
	}
	if total > MaxSize-frameSize {
		return Exported{}, fmt.Errorf("%w: the limit is %d GiB", ErrTooLarge, MaxSize>>30)
	}
	undone, err := findRollbacks(ctx, lineage, false)
	if err != nil {
		return Exported{}, err
	}
	frames, err := newFrameWriter(w)
	if err != nil {
		return Exported{}, err
	}
	var pass reading
	if progress != nil {
		pass.progress = func(done int64) { progress(done, total) }
	}
	out := &recordWriter{Writer: bufio.NewWriterSize(frames, blockSize)}
	_ = out.write(nil, kindHeader, header{formatVersion})
	var spoken bool
	err = pass.walk(ctx, lineage, undone, func(r *rollout.Records, role role) error {
		spoken = spoken || speaks(r.Record(), role)
		if payload := carried(r.Record(), unchanged); payload != nil {
			return out.copy(r, payload)
		}
		return nil
	})
	if err != nil {
		return Exported{}, err
	}
	if !spoken {
		return Exported{}, ErrEmpty
	}
	facts := pass.settle(ctx, file)
	facts.Name = name
	facts.tidy()
	_ = out.write(nil, kindTrailer, trailer{out.count, facts})
	if err := out.Flush(); err != nil {
		return Exported{}, err
	}
	return Exported{facts, pass.turns.count, pass.all()}, frames.flush()
}

// speaks reports whether a record makes a thread worth having.
func speaks(record *rollout.Record, role role) bool {
	return role == forModel || record.Event == eventPrompt || record.Event == eventItem
}

// settle returns the facts of a finished pass, and notes the settings that stay behind.
func (p *reading) settle(ctx context.Context, file rollout.File) Facts {
	if p.tools {
		p.lost("tools", "the tools that another program gave this thread do not come along")
	}
	if p.goal {
		p.lost("goal", "the thread has had a goal, which does not come along")
	}
	p.facts.ThreadID = file.ThreadID
	// A revert keeps the model of the turns that it drops, which the pass never read.
	if latest, err := rollout.Observe(ctx, file); err == nil {
		p.facts.Model, p.facts.Provider = latest.Model, latest.Provider
	}
	return p.facts
}

// frameWriter packs each frameSize bytes by themselves.
type frameWriter struct {
	to           io.Writer
	encoder      *zstd.Encoder
	text, packed []byte
}

func newFrameWriter(to io.Writer) (*frameWriter, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(frameSize))
	return &frameWriter{to: to, encoder: encoder, text: make([]byte, 0, frameSize)}, err
}

func (f *frameWriter) Write(p []byte) (int, error) {
	for done := 0; done < len(p); {
		n := min(len(p)-done, frameSize-len(f.text))
		if f.text, done = append(f.text, p[done:done+n]...), done+n; len(f.text) == frameSize {
			if err := f.flush(); err != nil {
				return done, err
			}
		}
	}
	return len(p), nil
}

func (f *frameWriter) flush() (err error) {
	f.packed = f.encoder.EncodeAll(f.text, f.packed[:0])
	if lacking := frameSize/maxRatio - len(f.packed); lacking > 0 && len(f.text) == frameSize {
		padding := zstd.Header{Skippable: true, SkippableSize: uint32(lacking)}
		if f.packed, err = padding.AppendTo(f.packed); err != nil {
			return err
		}
		f.packed = append(f.packed, make([]byte, lacking)...)
	}
	f.text = f.text[:0]
	_, err = f.to.Write(f.packed)
	return err
}
