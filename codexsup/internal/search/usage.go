package search

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/search/index"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/nodecmd"
)

type hostUsage struct {
	host
	rows []api.UsageRow
	err  error
}

// Usage serves the Supervisor's method of that name.
func (s *Service) Usage(ctx context.Context, q api.UsageQuery) (api.UsageReport, error) {
	_, hosts, err := s.hosts(q.Agent, q.HostIDs)
	switch q.By = cmp.Or(q.By, api.ByDay); {
	case err != nil:
		return api.UsageReport{}, err
	case !slices.Contains([]api.Grouping{api.ByDay, api.ByProject, api.ByModel, api.ByThread}, q.By):
		return api.UsageReport{}, api.ErrInvalidArgument.Errorf("tokens cannot be counted by %.40q; choose day, project, model or thread", q.By)
	case len(hosts) == 0:
		return api.UsageReport{}, api.ErrNotFound.Errorf("there is no host %.300q; the catalog lists the hosts", q.HostIDs[0])
	}
	chats, err := s.chatView(ctx)
	if err != nil {
		return api.UsageReport{}, err
	}
	var sources []syncx.Source[hostUsage]
	for _, h := range hosts {
		sources = append(sources, func(ctx context.Context, emit func(hostUsage)) error {
			rows, err := s.usageOf(ctx, h, q, chats)
			if errors.Is(ctx.Err(), context.Canceled) {
				return api.AsError(ctx.Err())
			}
			emit(hostUsage{h, rows, err})
			return nil
		})
	}

	var (
		report api.UsageReport
		sums   = map[string]api.UsageRow{}
		first  error
	)
	for used, err := range syncx.Merge(ctx, sources) {
		if err != nil {
			return api.UsageReport{}, err
		}
		if used.err != nil {
			if report.Errors == nil {
				report.Errors = map[string]*api.HostError{}
			}
			if report.Errors[used.id] = used.failure(used.err); used.id == hosts[0].id {
				first = used.err
			}
			continue
		}
		for _, row := range used.rows {
			sum := sums[row.Key]
			row.Add(sum)
			row.Name = cmp.Or(sum.Name, row.Name)
			sums[row.Key] = row
		}
	}
	if len(report.Errors) == len(hosts) {
		return api.UsageReport{}, first
	}
	report.Rows = slices.AppendSeq([]api.UsageRow{}, maps.Values(sums))
	slices.SortFunc(report.Rows, func(a, b api.UsageRow) int {
		if q.By == api.ByDay {
			return strings.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.Input+b.Output, a.Input+a.Output), strings.Compare(a.Key, b.Key))
	})
	return report, nil
}

func (s *Service) usageOf(ctx context.Context, h host, q api.UsageQuery, chats *chatView) (rows []api.UsageRow, err error) {
	if h.home == nil {
		reply, err := fleet.Call(ctx, s.Nodes, h.node.ID, nodecmd.Usage, nodecmd.UsageParams{By: q.By, Since: q.Since})
		return reply.Rows, err
	}
	scope := chats.scopes[h.home.HomeID]
	if q.CatalogOnly {
		scope.Chats = nil
	}
	err = s.Indexes.use(ctx, h.home, func(ctx context.Context, ix *index.Index) (err error) {
		rows, err = ix.Usage(ctx, q, scope)
		return err
	})
	return rows, err
}
