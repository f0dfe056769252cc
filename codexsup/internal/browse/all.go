package browse

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// listings lets each host read ahead for one call of All. It travels in the
// context, since All sees only the Service.
type listings map[string]*catalog.Listing

type listingsKey struct{}

// listingOf is nil outside a call of All. It is not safe for concurrent use.
func listingOf(ctx context.Context, hostID string) *catalog.Listing {
	ahead, _ := ctx.Value(listingsKey{}).(listings)
	if ahead != nil && ahead[hostID] == nil {
		ahead[hostID] = new(catalog.Listing)
	}
	return ahead[hostID]
}

// All follows every host's cursors to their end.
func All(ctx context.Context, list func(context.Context, api.Query) iter.Seq2[api.Host, error], q api.Query) iter.Seq2[api.Host, error] {
	return func(yield func(api.Host, error) bool) {
		q := q
		var ahead listings
		if q.Limit == 0 {
			q.Limit, ahead = api.MaxPageRows, listings{}
		}
		defer func() {
			for _, listing := range ahead {
				listing.Close()
			}
		}()
		for seen := map[[2]string]bool{}; ; {
			next := q
			next.HostIDs, next.Cursors = nil, map[string]string{}
			for host, err := range list(context.WithValue(ctx, listingsKey{}, ahead), q) {
				if step := [2]string{host.HostID, host.NextCursor}; seen[step] {
					failed := api.ErrUnavailable.Errorf("the host's pages go round in a circle; restart Codex there")
					host.Sessions, host.NextCursor = []api.Session{}, ""
					host.Error = &api.HostError{Code: "NODE_INVOKE_FAILED", Message: failed.Message, Reason: failed.Code}
				} else if host.NextCursor != "" {
					seen[step] = true
					next.HostIDs, next.Cursors[host.HostID] = append(next.HostIDs, host.HostID), host.NextCursor
				}
				if !yield(host, err) || err != nil {
					return
				}
			}
			if q = next; len(q.HostIDs) == 0 {
				return
			}
		}
	}
}
