package index

import (
	"encoding/binary"
	"iter"

	"github.com/klauspost/compress/s2"

	"github.com/codexsup/go-sdk/codexsup/internal/search/words"
	"github.com/codexsup/go-sdk/internal/said"
)

// blockSize is where a block ends. A search unpacks a whole block for one passage.
const blockSize = 12 << 10

func appendPassage(block []byte, p said.Passage) []byte {
	for _, n := range []int64{int64(p.Kind), p.Offset, p.At, int64(len(p.Turn)), int64(len(p.Text))} {
		block = binary.AppendVarint(block, n)
	}
	return append(append(block, p.Turn...), p.Text...)
}

// passagesIn gives the passages of an unpacked block, which share its memory.
func passagesIn(block []byte) iter.Seq[said.Passage] {
	return func(yield func(said.Passage) bool) {
		number := func() int64 {
			n, size := binary.Varint(block)
			block = block[max(size, 0):]
			return n
		}
		for len(block) > 0 {
			p := said.Passage{Kind: said.Kind(number()), Offset: number(), At: number()}
			turn, text := number(), number()
			if turn < 0 || text <= 0 || turn+text > int64(len(block)) {
				return
			}
			p.Turn, p.Text, block = block[:turn], block[turn:turn+text], block[turn+text:]
			if !yield(p) {
				return
			}
		}
	}
}

// block is some passages of one rollout, ready to be stored.
type block struct {
	id     int64
	packed []byte
	// terms has those of each passage, and a newline after them.
	terms []byte
	keys  []key
}

// fill makes the block of these passages, and reuses its memory.
func (b *block) fill(rollout int64, first int, passages []byte) {
	b.id, b.packed = blockID(rollout, first), s2.EncodeBetter(b.packed[:cap(b.packed)], passages)
	b.analyze(passages)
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

func unpack(into, packed []byte) ([]byte, error) {
	passages, err := s2.Decode(into[:cap(into)], packed)
	if err != nil {
		return nil, errDamaged
	}
	return passages, nil
}
