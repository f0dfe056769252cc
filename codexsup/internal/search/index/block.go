package index

import (
	"encoding/binary"
	"iter"

	"github.com/klauspost/compress/s2"

	"github.com/codexsup/go-sdk/codexsup/internal/search/words"
)

// blockSize is where a block ends. A search unpacks a whole block for one passage.
const blockSize = 12 << 10

// passage is one thing that was said or done.
type passage struct {
	kind kind
	// offset is where its record starts in the rollout, and at is its Unix second.
	offset, at int64
	turn, text []byte
}

func (p passage) appendTo(block []byte) []byte {
	for _, n := range []int64{int64(p.kind), p.offset, p.at, int64(len(p.turn)), int64(len(p.text))} {
		block = binary.AppendVarint(block, n)
	}
	return append(append(block, p.turn...), p.text...)
}

// passagesIn gives the passages of an unpacked block, which share its memory.
func passagesIn(block []byte) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		number := func() int64 {
			n, size := binary.Varint(block)
			block = block[max(size, 0):]
			return n
		}
		for len(block) > 0 {
			p := passage{kind: kind(number()), offset: number(), at: number()}
			turn, text := number(), number()
			if turn < 0 || text <= 0 || turn+text > int64(len(block)) {
				return
			}
			p.turn, p.text, block = block[:turn], block[turn:turn+text], block[turn+text:]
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
		b.terms, length = words.AppendTerms(b.terms, p.text)
		b.terms, b.keys = append(b.terms, '\n'), append(b.keys, newKey(rollout, first+len(b.keys), p.kind, length))
	}
}

func unpack(into, packed []byte) ([]byte, error) {
	passages, err := s2.Decode(into[:cap(into)], packed)
	if err != nil {
		return nil, errDamaged
	}
	return passages, nil
}
