package node

import (
	"cmp"
	"context"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() {
	handleStream(nodecmd.Search, (*node).search)
	handle(nodecmd.Usage, (*node).usage)
}

// search keeps to the catalog, since no other thread of a node can be read from outside.
func (n *node) search(ctx context.Context, p nodecmd.SearchParams, s stream[nodecmd.None, codexsup.Indexing]) (found nodecmd.Hits, err error) {
	for page, err := range n.sup.Search(ctx, codexsup.SearchQuery{
		Text: p.Text, Prefix: p.Prefix, Redact: p.Redact, Cwd: p.Cwd, Since: p.Since, In: p.In, Limit: p.Limit, CatalogOnly: true, Progress: true,
		HostIDs: userHome().HostIDs, Cursors: map[string]string{codexsup.LocalHost: p.Cursor},
	}) {
		if err == nil && page.Indexing != nil {
			err = s.push(*page.Indexing)
		}
		if err := cmp.Or(err, page.Error.Err()); err != nil {
			return found, err
		}
		found = nodecmd.Hits{Hits: page.Hits, NextCursor: page.NextCursor}
	}
	return found, nil
}

func (n *node) usage(ctx context.Context, p nodecmd.UsageParams) (nodecmd.UsageRows, error) {
	report, err := n.sup.Usage(ctx, codexsup.UsageQuery{By: p.By, Since: p.Since, CatalogOnly: true, HostIDs: userHome().HostIDs})
	rows := report.Rows
	// The smallest go into one row, so that the sum stays true.
	if last := nodecmd.MaxUsageRows - 1; len(rows) > last+1 {
		rest := codexsup.UsageRow{Key: "others"}
		for _, row := range rows[last:] {
			rest.Add(row)
		}
		rows = append(rows[:last], rest)
	}
	return nodecmd.UsageRows{Rows: rows}, err
}
