package node

import (
	"context"
	"io"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/transfer"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() {
	handleStream(nodecmd.Export, (*node).export)
	handleStream(nodecmd.Import, (*node).take)
	handleStream(nodecmd.Rescue, (*node).rescue)
	handle(nodecmd.Rename, (*node).rename)
	handle(nodecmd.Unarchive, (*node).unarchive)
}

func (n *node) export(ctx context.Context, p nodecmd.ThreadParams, s stream[nodecmd.None, nodecmd.Piece]) (codexsup.Exported, error) {
	ref, err := n.listed(ctx, p.ThreadID)
	if err != nil {
		return codexsup.Exported{}, err
	}
	out := transfer.PieceWriter(s.push)
	return n.sup.Export(ctx, ref, out, codexsup.ExportOptions{Progress: out.Report})
}

func (n *node) take(ctx context.Context, p codexsup.NewThread, s stream[nodecmd.Piece, nodecmd.Piece]) (codexsup.Imported, error) {
	next, stop := iter.Pull2(s.input)
	defer stop()
	return n.sup.Import(ctx, &arriving{next: next, report: transfer.PieceWriter(s.push).Report}, codexsup.ImportOptions{NewThread: p})
}

// arriving reads a file from its pieces, and tells the Gateway how much has come.
type arriving struct {
	next   func() (nodecmd.Piece, error, bool)
	report func(codexsup.Progress)
	rest   []byte
	size   int64
}

func (a *arriving) Read(p []byte) (int, error) {
	for len(a.rest) == 0 {
		piece, err, more := a.next()
		if !more {
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
		a.rest, a.size = piece.Data, a.size+int64(len(piece.Data))
		a.report(codexsup.Progress{Stage: codexsup.StageSending, Done: a.size})
	}
	n := copy(p, a.rest)
	a.rest = a.rest[n:]
	return n, nil
}

// rescue takes any thread, since Codex may not list a damaged one.
func (n *node) rescue(ctx context.Context, p nodecmd.RescueParams, _ stream[nodecmd.None, nodecmd.None]) (codexsup.Imported, error) {
	return n.sup.Rescue(ctx, codexsup.Ref{ThreadID: p.ThreadID}, p.RescueOptions)
}

func (n *node) rename(ctx context.Context, p nodecmd.RenameParams) (nodecmd.None, error) {
	ref, err := n.listed(ctx, p.ThreadID)
	if err == nil {
		err = n.sup.Rename(ctx, ref, p.Name)
	}
	return nodecmd.None{}, err
}

func (n *node) unarchive(ctx context.Context, p nodecmd.ThreadParams) (nodecmd.None, error) {
	return nodecmd.None{}, n.sup.Unarchive(ctx, codexsup.Ref{ThreadID: p.ThreadID})
}
