package transfer

import (
	"io"
	"iter"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	// pieceSize keeps a piece, once encoded, under 1 MiB.
	pieceSize = 512 << 10
	pace      = 100 * time.Millisecond
)

// Pieces cuts a file up for the wire. Each piece lasts until the next.
func Pieces(file io.Reader) iter.Seq2[nodecmd.Piece, error] {
	return func(yield func(nodecmd.Piece, error) bool) {
		for block := make([]byte, pieceSize); ; {
			n, err := file.Read(block)
			if n > 0 && !yield(nodecmd.Piece{Data: block[:n]}, nil) || err == io.EOF {
				return
			}
			if err != nil {
				yield(nodecmd.Piece{}, api.ErrUnavailable.Errorf("the file cannot be read").Because(err))
				return
			}
		}
	}
}

// PieceWriter cuts up what is written to it, and is called with each piece.
type PieceWriter func(nodecmd.Piece) error

func (send PieceWriter) Write(p []byte) (n int, _ error) {
	for data := range slices.Chunk(p, pieceSize) {
		if err := send(nodecmd.Piece{Data: data}); err != nil {
			return n, err
		}
		n += len(data)
	}
	return n, nil
}

// Report sends word of progress. A failure shows again at the next write.
func (send PieceWriter) Report(p api.Progress) { _ = send(nodecmd.Piece{Progress: &p}) }

// paced passes on the start of each stage, and a few reports a second. tell may be nil.
func paced(tell func(api.Progress)) func(api.Progress) {
	var (
		stage api.Stage
		last  time.Time
	)
	return func(p api.Progress) {
		if tell != nil && (p.Stage != stage || time.Since(last) >= pace) {
			stage, last = p.Stage, time.Now()
			tell(p)
		}
	}
}
