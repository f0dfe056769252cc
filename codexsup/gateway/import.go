package gateway

import (
	"context"
	"io"
	"iter"
	"sync"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/transfer"
)

// uploads has the *io.PipeWriter that feeds each import, by its *stream, for as long as that lives.
var uploads sync.Map

// importMethod opens a stream whose one item comes once the file has been put.
var importMethod = reading("codexsup.import", func(_ context.Context, c *call, opts codexsup.ImportOptions) (streamRef, error) {
	file, upload := io.Pipe()
	ref := openStream(c, func(ctx context.Context) iter.Seq2[transferStep[codexsup.Imported], error] {
		context.AfterFunc(ctx, func() { upload.CloseWithError(ctx.Err()) })
		return steps(func(transfer.PieceWriter) (codexsup.Imported, error) {
			defer file.Close()
			return c.sup.Import(ctx, file, opts)
		})
	})
	s, err := c.server.streams.find(c.token, ref.StreamID)
	if err == nil {
		uploads.Store(s, upload)
		context.AfterFunc(s.life, func() { uploads.Delete(s) })
	}
	return ref, err
}, codexsup.ScopeWrite)

type putParams struct {
	streamRef
	Data []byte `json:"data,omitzero"`
	// End means that the file has no more.
	End bool `json:"end,omitzero"`
}

type putResult struct {
	// More is false once the import reads no further. Its stream says why.
	More bool `json:"more"`
}

var putMethod = reading("codexsup.import.put", func(_ context.Context, c *call, p putParams) (putResult, error) {
	s, err := c.server.streams.find(c.token, p.StreamID)
	found, open := uploads.Load(s)
	if err != nil || !open {
		return putResult{}, errNoStream()
	}
	if s.idle != nil {
		s.idle.Reset(maxWait + c.server.timing.stream)
	}
	upload := found.(*io.PipeWriter)
	if len(p.Data) > 0 {
		_, err = upload.Write(p.Data)
	}
	if p.End {
		upload.Close()
	}
	return putResult{err == nil && !p.End}, nil
}, codexsup.ScopeWrite)

// Import is [codexsup.Supervisor.Import].
func (c *Client) Import(ctx context.Context, file io.Reader, opts codexsup.ImportOptions) (codexsup.Imported, error) {
	ref, err := importMethod.ask(ctx, c, opts)
	if err != nil {
		return codexsup.Imported{}, err
	}
	defer c.closeStream(ref)
	if err := c.put(ctx, ref, file); err != nil {
		return codexsup.Imported{}, err
	}
	for at := (&cursor{streamRef: ref}); ; {
		items, ended, err := poll[transferStep[codexsup.Imported]](ctx, c, at)
		switch {
		case len(items) > 0 && items[0].Result != nil:
			return *items[0].Result, nil
		case err != nil:
			return codexsup.Imported{}, err
		case ended:
			return codexsup.Imported{}, errStreamLost
		}
	}
}

func (c *Client) put(ctx context.Context, ref streamRef, file io.Reader) error {
	for piece, err := range transfer.Pieces(file) {
		if err != nil {
			return err
		}
		if put, err := putMethod.ask(ctx, c, putParams{streamRef: ref, Data: piece.Data}); err != nil || !put.More {
			return err
		}
	}
	_, err := putMethod.ask(ctx, c, putParams{streamRef: ref, End: true})
	return err
}
