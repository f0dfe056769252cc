package index

import (
	"iter"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/codexsup/go-sdk/codexsup/internal/search/words"
	"github.com/codexsup/go-sdk/internal/packed"
	"github.com/codexsup/go-sdk/internal/said"
)

// blockSize is where a block ends. A search unpacks a whole block for one passage.
const blockSize = 12 << 10

func appendPassage(w packed.Writer, p said.Passage) packed.Writer {
	w.Int(int64(p.Kind), p.Offset, p.At)
	w.Text(p.Turn)
	w.Text(p.Text)
	return w
}

// passage is a [said.Passage] whose texts share the memory of its block.
type passage struct {
	Kind       said.Kind
	Offset, At int64
	Turn, Text []byte
}

// passagesIn gives the passages of an unpacked block.
func passagesIn(r packed.Reader) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		for len(r) > 0 && yield(passage{said.Kind(r.Int()), r.Int(), r.Int(), r.Bytes(), r.Bytes()}) {
		}
	}
}

// block is some passages of one rollout, ready to be stored.
type block struct {
	id         int64
	compressed []byte
	// terms has those of each passage, and a newline after them.
	terms []byte
	keys  []key
	// stored is for the writer to call when it is done with the block.
	stored func()
}

// fill makes the block of these passages, and reuses its memory.
func (b *block) fill(rollout int64, first int, passages []byte) {
	b.id, b.compressed = blockID(rollout, first), s2.EncodeBetter(b.compressed[:cap(b.compressed)], passages)
	b.analyze(passages)
}

func (b *block) clone() *block {
	return &block{id: b.id, compressed: slices.Clone(b.compressed), terms: slices.Clone(b.terms), keys: slices.Clone(b.keys)}
}

// analyze works out the terms and keys. To take a passage out, FTS5 needs them
// exactly as they went in.
func (b *block) analyze(passages []byte) {
	b.terms, b.keys = b.terms[:0], b.keys[:0]
	rollout, first := b.id>>numberBits, int(b.id&(maxPassages-1))
	for p := range passagesIn(passages) {
		var length int
		b.terms, length = words.AppendTerms(b.terms, p.Text)
		b.terms, b.keys = append(b.terms, '\n'), append(b.keys, newKey(rollout, first+len(b.keys), p.Kind, length))
	}
}

func unpack(into, compressed []byte) ([]byte, error) {
	passages, err := s2.Decode(into[:cap(into)], compressed)
	if err != nil {
		return nil, errDamaged
	}
	return passages, nil
}
