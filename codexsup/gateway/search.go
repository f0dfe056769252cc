package gateway

import (
	"context"
	"iter"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
)

type searchResult struct {
	Hosts []codexsup.HostHits `json:"hosts"`
}

var (
	// This form answers once, when every host has.
	_ = reading("codexsup.search", func(ctx context.Context, c *call, q codexsup.SearchQuery) (result searchResult, err error) {
		q.Progress = false
		for page, err := range c.sup.Search(ctx, q) {
			if err != nil {
				return searchResult{}, err
			}
			result.Hosts = append(result.Hosts, page)
		}
		slices.SortFunc(result.Hosts, codexsup.CompareHostHits)
		return result, nil
	})
	searchMethod = streaming("codexsup.search.stream", func(ctx context.Context, c *call, q codexsup.SearchQuery) iter.Seq2[codexsup.HostHits, error] {
		return c.sup.Search(ctx, q)
	})
	usageMethod = reading("codexsup.usage", func(ctx context.Context, c *call, q codexsup.UsageQuery) (codexsup.UsageReport, error) {
		return c.sup.Usage(ctx, q)
	})
)

// Search is [codexsup.Supervisor.Search].
func (c *Client) Search(ctx context.Context, q codexsup.SearchQuery) iter.Seq2[codexsup.HostHits, error] {
	return func(yield func(codexsup.HostHits, error) bool) {
		for page, err := range searchMethod.follow(ctx, c, q) {
			if !yield(page, err) || err != nil {
				return
			}
		}
		// A stream ends quietly with its context, and a search that is cut short must not look whole.
		if err := ctx.Err(); err != nil {
			yield(codexsup.HostHits{}, codexsup.AsError(err))
		}
	}
}

// Usage is [codexsup.Supervisor.Usage].
func (c *Client) Usage(ctx context.Context, q codexsup.UsageQuery) (codexsup.UsageReport, error) {
	return usageMethod.ask(ctx, c, q)
}
