package index

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/semaphore"

	"github.com/codexsup/go-sdk/internal/said"
	"github.com/codexsup/go-sdk/rollout"
)

// tailSize is how many bytes show that a file has only grown.
const tailSize = 256

var errRewritten = errors.New("the rollout was rewritten")

// job is the reading of one rollout, from where its ledger ends.
type job struct {
	// file is a copy, which takes the place of the table's once all is stored.
	file   *file
	ledger *ledger
	// blocks is closed when the rest is final.
	blocks  chan *block
	encoded []byte
	err     error
}

// reader turns rollouts into blocks, one rollout at a time.
type reader struct {
	home string
	// done counts the stored bytes that all readers have passed.
	done *atomic.Int64
	// room bounds the bytes of the blocks that wait for the writer.
	room     *semaphore.Weighted
	records  *rollout.Records
	passages []byte
	// draft keeps its memory from block to block.
	draft block
}

func (r *reader) do(ctx context.Context, j *job) {
	defer close(j.blocks)
	path := filepath.Join(r.home, j.file.name)
	if j.file.packed() {
		text, err := rollout.OpenText(ctx, rollout.File{Home: r.home, Path: path, ThreadID: j.file.thread})
		if j.err = err; err == nil {
			defer text.Close()
			j.err = r.read(ctx, j, text.SectionReader)
		}
		return
	}
	plain, err := os.Open(path)
	if j.err = err; err == nil {
		defer plain.Close()
		// What comes after the size that was seen is left for the next update.
		j.err = r.read(ctx, j, io.NewSectionReader(plain, 0, j.file.size))
	}
}

func (r *reader) read(ctx context.Context, j *job, text *io.SectionReader) (err error) {
	l := j.ledger
	if tailOf(text, l.Offset) != l.Tail {
		return errRewritten
	}
	if r.records == nil {
		r.records = rollout.NewRecords(text, l.Offset)
	}
	r.passages = r.passages[:0]
	first, counted := l.Passages, l.Offset
	flush := func() {
		r.send(ctx, j, first)
		r.passages, first = r.passages[:0], l.Passages
	}
	reading := said.Reading{Thread: j.file.thread, Facts: &j.file.Facts, Ledger: &l.Ledger, Emit: func(p said.Passage) {
		if len(p.Text) > 0 && l.Passages < maxPassages {
			r.passages = appendPassage(r.passages, p)
			l.Passages++
		}
		if len(r.passages) >= blockSize {
			flush()
		}
		if passed := min(p.Offset, j.file.size); passed-counted > 1<<20 {
			r.done.Add(passed - counted)
			counted = passed
		}
	}}
	if err := reading.Read(ctx, r.records, text); err != nil {
		return err
	}
	r.done.Add(j.file.size - counted)
	if len(r.passages) > 0 {
		flush()
	}
	l.Tail = tailOf(text, l.Offset)
	j.encoded, err = l.encode()
	return errors.Join(err, ctx.Err())
}

// send hands the passages to the writer as a block. Without room it waits
// until that block is stored, and not for room, which later jobs may hold.
func (r *reader) send(ctx context.Context, j *job, first int) {
	r.draft.fill(j.file.id, first, r.passages)
	b := r.draft.clone()
	size, stored := int64(len(b.compressed)+len(b.terms)), make(chan struct{})
	fits := r.room.TryAcquire(size)
	b.stored = func() {
		if fits {
			r.room.Release(size)
		}
		close(stored)
	}
	select {
	case j.blocks <- b:
	case <-ctx.Done():
	}
	if !fits {
		select {
		case <-stored:
		case <-ctx.Done():
		}
	}
}

func tailOf(text io.ReaderAt, end int64) uint64 {
	if end == 0 {
		return 0
	}
	var tail [tailSize]byte
	n, _ := text.ReadAt(tail[:min(end, tailSize)], max(0, end-tailSize))
	return xxh3.Hash(tail[:n])
}
