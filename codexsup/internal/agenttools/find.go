package agenttools

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/toolinput"
)

// Reader is how the reading tools see threads: as their caller would.
type Reader interface {
	List(ctx context.Context, q api.Query) iter.Seq2[api.Host, error]
	Search(ctx context.Context, q api.SearchQuery) iter.Seq2[api.HostHits, error]
	Transcript(ctx context.Context, ref api.Ref, page api.Page) (api.Transcript, error)
}

func init() {
	agentTools[api.ToolSearch] = decoding((*toolRun).search)
	agentTools[api.ToolRecent] = decoding((*toolRun).recent)
	agentTools[api.ToolTranscript] = decoding((*toolRun).transcript)
}

const (
	defaultHits, defaultRecent = 8, 15
	maxDays                    = 36_500
	// maxLabel is the bytes of a title or a folder in a list.
	maxLabel = 100
)

// listEntry is a hit, or a thread of a list.
type listEntry struct {
	ThreadID string      `json:"thread_id"`
	TurnID   string      `json:"turn_id,omitzero"`
	Title    string      `json:"title,omitzero"`
	Opening  string      `json:"opening,omitzero"`
	Cwd      string      `json:"cwd,omitzero"`
	At       string      `json:"at"`
	Kind     api.HitKind `json:"kind,omitzero"`
	Snippet  string      `json:"snippet,omitzero"`
}

// hostPage leaves the host unnamed if it is the default one.
type hostPage struct {
	Host       string      `json:"host,omitzero"`
	Label      string      `json:"label,omitzero"`
	Found      []listEntry `json:"found"`
	NextCursor string      `json:"next_cursor,omitzero"`
	Error      string      `json:"error,omitzero"`
}

type foundResult struct {
	Hosts []hostPage `json:"hosts"`
}

func newHostPage(id, label, cursor string, failure *api.HostError) hostPage {
	page := hostPage{NextCursor: cursor}
	if id != api.LocalHost {
		page.Host, page.Label = id, label
	}
	if failure != nil {
		page.Error = failure.Message
	}
	return page
}

// hostsOf gives the hosts and cursors of a query.
func hostsOf(in toolinput.Listing) (ids []string, cursors map[string]string) {
	if in.Host == "" && in.Cursor == "" {
		return nil, nil
	}
	id := cmp.Or(in.Host, api.LocalHost)
	return []string{id}, map[string]string{id: in.Cursor}
}

// fitted keeps the hosts together within limit, by asking again for less from each.
func fitted(limit int, ask func(limit int) ([]hostPage, error)) (any, error) {
	pages, err := ask(limit)
	if err == nil && len(pages) == 0 {
		return nil, api.ErrNotFound.Errorf("there is no such host; leave it out to ask them all")
	}
	total, giving := 0, 0
	for _, page := range pages {
		total, giving = total+len(page.Found), giving+min(len(page.Found), 1)
	}
	if total > limit {
		pages, err = ask(max(1, limit/giving))
	}
	pages = slices.DeleteFunc(pages, func(p hostPage) bool { return p.Host != "" && len(p.Found) == 0 && p.Error == "" && p.NextCursor == "" })
	slices.SortFunc(pages, func(a, b hostPage) int { return cmp.Compare(a.Host, b.Host) })
	return foundResult{pages}, err
}

func moment(second int64) string { return time.Unix(second, 0).UTC().Format("2006-01-02T15:04Z") }

func (r *toolRun) search(in toolinput.Search) (any, error) {
	r.raw = true
	limit, errLimit := countInput("limit", in.Limit, defaultHits, toolinput.MaxHits)
	days, errDays := countInput("days", in.Days, 0, maxDays)
	if err := cmp.Or(r.allowed(), errLimit, errDays); err != nil {
		return nil, err
	}
	q := api.SearchQuery{Text: in.Query, Cwd: in.Cwd, Exec: in.Exec, Redact: true}
	q.HostIDs, q.Cursors = hostsOf(in.Listing)
	if in.In != "" {
		q.In = []api.HitKind{api.HitKind(in.In)}
	}
	if days > 0 {
		q.Since = time.Now().AddDate(0, 0, -days).Unix()
	}
	return fitted(limit, func(limit int) (pages []hostPage, _ error) {
		q.Limit = limit
		for host, err := range r.s.Reader.Search(r.ctx, q) {
			if err != nil {
				return nil, err
			}
			page := newHostPage(host.HostID, host.Label, host.NextCursor, host.Error)
			for _, hit := range host.Hits {
				page.Found = append(page.Found, listEntry{
					ThreadID: api.ShortID(hit.ThreadID), TurnID: api.ShortTurnID(hit.TurnID), Title: r.clean(hit.Name, maxLabel), Opening: r.clean(hit.Opening, maxLabel),
					Cwd: r.clean(hit.Cwd, maxLabel), At: moment(hit.At), Kind: hit.Kind, Snippet: hit.Snippet,
				})
			}
			pages = append(pages, page)
		}
		return pages, nil
	})
}

func (r *toolRun) recent(in toolinput.Recent) (any, error) {
	limit, err := countInput("limit", in.Limit, defaultRecent, toolinput.MaxRecent)
	if err != nil {
		return nil, err
	}
	r.raw = r.settings().AllowRawTranscripts
	q := api.Query{Cwd: in.Cwd, Openings: r.raw}
	q.HostIDs, q.Cursors = hostsOf(in.Listing)
	return fitted(limit, func(limit int) (pages []hostPage, _ error) {
		q.Limit = limit
		for host, err := range r.s.Reader.List(r.ctx, q) {
			if err != nil {
				return nil, err
			}
			page := newHostPage(host.HostID, host.Label, host.NextCursor, host.Error)
			for _, row := range host.Sessions {
				page.Found = append(page.Found, listEntry{
					ThreadID: api.ShortID(row.ThreadID), Title: r.clean(row.Name, maxLabel), Opening: r.clean(row.Opening, maxLabel),
					Cwd: r.clean(row.Cwd, maxLabel), At: moment(cmp.Or(row.RecencyAt, row.UpdatedAt)),
				})
			}
			pages = append(pages, page)
		}
		return pages, nil
	})
}
