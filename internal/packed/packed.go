// Package packed writes and reads numbers and texts in a row, with no names
// between them. It is for caches that are read far more quickly than JSON can be.
package packed

import "encoding/binary"

// Writer is the bytes written so far.
type Writer []byte

// Int appends numbers.
func (w *Writer) Int(numbers ...int64) {
	for _, n := range numbers {
		*w = binary.AppendVarint(*w, n)
	}
}

// Text appends a text.
func (w *Writer) Text(text string) {
	w.Int(int64(len(text)))
	*w = append(*w, text...)
}

// Reader is the bytes that are left. Past their end it gives zeros, so the
// caller must guard against damage with a checksum.
type Reader []byte

// Int reads a number.
func (r *Reader) Int() int64 {
	n, size := binary.Varint(*r)
	if size <= 0 {
		*r = nil
		return 0
	}
	*r = (*r)[size:]
	return n
}

// Count reads how many things follow, each of a byte or more.
func (r *Reader) Count() int {
	n := uint64(r.Int())
	return int(min(n, uint64(len(*r))))
}

// Bytes reads a text, which shares the Reader's memory.
func (r *Reader) Bytes() []byte {
	size := r.Count()
	text := (*r)[:size]
	*r = (*r)[size:]
	return text
}
