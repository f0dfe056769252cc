package appserver

import (
	"cmp"
	"context"
)

// listParams selects a short list, by its thread or by its folder.
type listParams struct {
	ThreadID string `json:"threadId,omitzero"`
	Cwd      string `json:"cwd,omitzero"`
	Cursor   string `json:"cursor,omitzero"`
}

// listAll reads every page of a list. It returns all rows or an error, never a part.
func listAll[Row any](ctx context.Context, c *Conn, method string, params listParams) ([]Row, error) {
	var rows []Row
	for seen := (trail{}); ; {
		var page struct {
			Rows       []Row  `json:"data"`
			NextCursor string `json:"nextCursor"`
		}
		if err := cmp.Or(c.Call(ctx, method, params, &page), seen.visit("cursor", params.Cursor)); err != nil {
			return nil, err
		}
		rows = append(rows, page.Rows...)
		if params.Cursor = page.NextCursor; params.Cursor == "" {
			return rows, nil
		}
	}
}
