package codexsup

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/search"
)

// Searcher is the part of a [Service] that searches what was said, and counts the tokens used.
type Searcher interface {
	Search(ctx context.Context, q SearchQuery) iter.Seq2[HostHits, error]
	Usage(ctx context.Context, q UsageQuery) (UsageReport, error)
}

// Search gives one page of hits from each host, as each host settles;
// [CompareHostHits] puts them in order. A host's failure is that host's Error.
// The sequence's own error is about the call, and ends it.
//
// It finds titles, messages, plans, commands and changed paths, in catalog
// threads and in Chats, up to what was written a moment ago. It leaves out tool
// output, reasoning, reverted turns and archived threads, and a turn that forks
// share is one hit. It is a transcript read, and needs [ScopeWrite].
//
// It starts no Codex. The first search of a home reads all of it into an index
// in the state folder; if ctx ends first, the next search goes on from there.
func (s *Supervisor) Search(ctx context.Context, q SearchQuery) iter.Seq2[HostHits, error] {
	return s.searcher().Search(ctx, q)
}

// Usage sums the tokens that Codex recorded, in every thread that still has its
// files: archived ones, children and reverted turns too. What a fork inherited
// is counted once. It uses the index of [Supervisor.Search], with the same
// scope, and fails only if no host can be counted.
func (s *Supervisor) Usage(ctx context.Context, q UsageQuery) (UsageReport, error) {
	return s.searcher().Usage(ctx, q)
}

// The bounds of a search.
const (
	MaxSearchText = api.MaxSearchText
	MaxPageHits   = api.MaxPageHits
)

// The names of the read-only tools that an MCP client has beside the agent tools.
const (
	ToolSearch     = api.ToolSearch
	ToolRecent     = api.ToolRecent
	ToolTranscript = api.ToolTranscript
)

// ShortTurnID is the form of a turn's id that is shown, and that [Page.Turn] takes.
func ShortTurnID(id string) string { return api.ShortTurnID(id) }

// SearchQuery asks where something was said.
type SearchQuery = api.SearchQuery

// HostHits is one page of one host's hits.
type HostHits = api.HostHits

// CompareHostHits orders pages as [CompareHosts] does.
func CompareHostHits(a, b HostHits) int {
	return CompareHosts(Host{HostID: a.HostID, Label: a.Label}, Host{HostID: b.HostID, Label: b.Label})
}

// Indexing is how far a host is with reading its threads for a search.
type Indexing = api.Indexing

// Hit is the best match in one turn, or a thread's title.
type Hit = api.Hit

// Mark is a matched word in a hit's snippet.
type Mark = api.Mark

// HitKind says what part of a thread matched.
type HitKind = api.HitKind

// The values of [Hit.Kind].
const (
	HitTitle     = api.HitTitle
	HitUser      = api.HitUser
	HitAssistant = api.HitAssistant
	HitCommand   = api.HitCommand
	HitFile      = api.HitFile
)

// UsageQuery asks how many tokens were used.
type UsageQuery = api.UsageQuery

// UsageReport is the tokens that all hosts used together.
type UsageReport = api.UsageReport

// UsageRow is a sum of tokens.
type UsageRow = api.UsageRow

// Grouping is what the rows of a [UsageReport] stand for.
type Grouping = api.Grouping

// The values of [UsageQuery.By].
const (
	ByDay     = api.ByDay
	ByProject = api.ByProject
	ByModel   = api.ByModel
	ByThread  = api.ByThread
)

// searchState is what every view of one Supervisor shares for search.
type searchState struct{ indexes search.Indexes }

func (s *searchState) open(p *parts) {
	s.indexes.Life, s.indexes.StateDir, s.indexes.Resident = p.life, p.opts.StateDir, p.opts.Resident
}

func (s *searchState) close() { s.indexes.Close() }

func (s *Supervisor) searcher() *search.Service {
	return &search.Service{Store: s.store, Nodes: s.nodes, Targets: s.targets(), Indexes: &s.search.indexes}
}
