package gateway

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/transfer"
	"github.com/codexsup/go-sdk/nodecmd"
)

// transferStep is one item of a transfer's stream. The last has the result.
type transferStep[R any] struct {
	nodecmd.Piece
	Result *R `json:"result,omitzero"`
}

// steps runs a transfer as a stream, so that it may take longer than a call.
func steps[R any](run func(out transfer.PieceWriter) (R, error)) iter.Seq2[transferStep[R], error] {
	return func(yield func(transferStep[R], error) bool) {
		read := true
		result, err := run(func(piece nodecmd.Piece) error {
			if read = read && yield(transferStep[R]{Piece: piece}, nil); !read {
				return context.Canceled
			}
			return nil
		})
		if read {
			yield(transferStep[R]{Result: &result}, err)
		}
	}
}

// awaitTransfer reads a transfer's stream to its result. file and progress may be nil.
func awaitTransfer[R any](ctx context.Context, stream iter.Seq2[transferStep[R], error], file io.Writer, progress func(codexsup.Progress)) (none R, _ error) {
	for step, err := range stream {
		switch {
		case err != nil:
			return none, err
		case step.Result != nil:
			return *step.Result, nil
		case step.Progress != nil && progress != nil:
			progress(*step.Progress)
		case len(step.Data) > 0 && file != nil:
			if _, err := file.Write(step.Data); err != nil {
				return none, codexsup.ErrUnavailable.Errorf("the file cannot be written; check the space where it goes").Because(err)
			}
		}
	}
	if ctx.Err() != nil {
		return none, codexsup.AsError(ctx.Err())
	}
	return none, errUnreadable(errors.New("the stream ended with no result"))
}

var exportMethod = streaming("codexsup.export", func(ctx context.Context, c *call, ref codexsup.Ref) iter.Seq2[transferStep[codexsup.Exported], error] {
	return steps(func(out transfer.PieceWriter) (codexsup.Exported, error) {
		return c.sup.Export(ctx, ref, out, codexsup.ExportOptions{Progress: out.Report})
	})
})

// Export is [codexsup.Supervisor.Export].
func (c *Client) Export(ctx context.Context, ref codexsup.Ref, file io.Writer, opts codexsup.ExportOptions) (codexsup.Exported, error) {
	return awaitTransfer(ctx, exportMethod.follow(ctx, c, ref), file, opts.Progress)
}

type copyParams struct {
	codexsup.Ref
	codexsup.CopyOptions
}

var copyMethod = streaming("codexsup.copy", func(ctx context.Context, c *call, p copyParams) iter.Seq2[transferStep[codexsup.Imported], error] {
	return steps(func(out transfer.PieceWriter) (codexsup.Imported, error) {
		p.Progress = out.Report
		return c.sup.Copy(ctx, p.Ref, p.CopyOptions)
	})
})

// Copy is [codexsup.Supervisor.Copy].
func (c *Client) Copy(ctx context.Context, ref codexsup.Ref, opts codexsup.CopyOptions) (codexsup.Imported, error) {
	return awaitTransfer(ctx, copyMethod.follow(ctx, c, copyParams{ref, opts}), nil, opts.Progress)
}

type rescueParams struct {
	codexsup.Ref
	codexsup.RescueOptions
}

var rescueMethod = streaming("codexsup.rescue", func(ctx context.Context, c *call, p rescueParams) iter.Seq2[transferStep[codexsup.Imported], error] {
	return steps(func(transfer.PieceWriter) (codexsup.Imported, error) {
		return c.sup.Rescue(ctx, p.Ref, p.RescueOptions)
	})
})

// Rescue is [codexsup.Supervisor.Rescue].
func (c *Client) Rescue(ctx context.Context, ref codexsup.Ref, opts codexsup.RescueOptions) (codexsup.Imported, error) {
	return awaitTransfer(ctx, rescueMethod.follow(ctx, c, rescueParams{ref, opts}), nil, nil)
}

type renameParams struct {
	codexsup.Ref
	Name string `json:"name"`
}

var renameMethod = writing("codexsup.rename", func(ctx context.Context, c *call, p renameParams) (done, error) {
	return finished(c.sup.Rename(ctx, p.Ref, p.Name))
})

// Rename is [codexsup.Supervisor.Rename].
func (c *Client) Rename(ctx context.Context, ref codexsup.Ref, name string) error {
	_, err := renameMethod.ask(ctx, c, renameParams{ref, name})
	return err
}

var unarchiveMethod = writing("codexsup.unarchive", func(ctx context.Context, c *call, ref codexsup.Ref) (done, error) {
	return finished(c.sup.Unarchive(ctx, ref))
})

// Unarchive is [codexsup.Supervisor.Unarchive].
func (c *Client) Unarchive(ctx context.Context, ref codexsup.Ref) error {
	_, err := unarchiveMethod.ask(ctx, c, ref)
	return err
}
