package node

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/internal/chats"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() { handle(nodecmd.Diff, (*node).diff) }

// diff takes the folder from the thread, so that the Gateway cannot choose one.
func (n *node) diff(ctx context.Context, p nodecmd.DiffParams) (reply nodecmd.DiffReply, err error) {
	ref, err := n.pinned(ctx, nodecmd.PageParams{ThreadID: p.ThreadID, SourceHomeID: p.SourceHomeID})
	if err != nil {
		return reply, err
	}
	session, err := n.parts.Browser.ListedRow(ctx, ref)
	if err == nil {
		reply.Text, err = chats.Diff(ctx, session.Cwd)
	}
	return reply, err
}
