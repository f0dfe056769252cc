package node

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() { handle(nodecmd.ReadRows, (*node).rows) }

func (n *node) rows(ctx context.Context, p nodecmd.RowsParams) (found nodecmd.OpenedRows, err error) {
	for _, thread := range p.ThreadIDs {
		ref, err := exactly(thread)
		if err != nil {
			return found, err
		}
		switch session, err := n.parts.Browser.ListedRow(ctx, ref); {
		case errors.Is(err, codexsup.ErrNotFound), errors.Is(err, codexsup.ErrIneligible), errors.Is(err, codexsup.ErrTooLarge):
		case err != nil:
			return found, err
		default:
			found.Rows = append(found.Rows, nodecmd.OpenedRow{Row: row(*session), Opening: session.Opening})
		}
	}
	return found, nil
}
