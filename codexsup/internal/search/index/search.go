package index

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/search/words"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/redact"
	"github.com/codexsup/go-sdk/internal/said"
)

const (
	// A search ranks tierSize passages at a time, from the newest rollouts back.
	// So words that are nearly everywhere cost the same in a home of any size.
	tierSize = 10_000
	// Of those it reads and ranks anew batchSize at a time. Neither depends on
	// the page that is asked for, so pages never overlap.
	batchSize = 150
)

// Request is one page of a search. Of the query it heeds neither hosts nor cursors.
type Request struct {
	api.SearchQuery
	// Skip is how many hits the earlier pages had.
	Skip int
	Scope
	Progress Progress
}

// Search returns at most req.Limit hits, best first, and whether there are more.
func (ix *Index) Search(ctx context.Context, req Request) (hits []api.Hit, more bool, err error) {
	query := words.Parse(req.Text, req.Prefix)
	err = ix.use(ctx, req.Progress, func() error {
		s := &search{
			Request: req, ctx: ctx, home: ix.Home, db: ix.db, table: ix.table, query: query,
			ledgers: map[*file]*ledger{}, turnsSeen: map[[2]string]*file{}, threadHits: map[*file]int{},
		}
		if err := s.run(); err != nil {
			return err
		}
		page := s.found[min(req.Skip, len(s.found)):]
		more, hits = len(page) > req.Limit, make([]api.Hit, min(len(page), req.Limit))
		for i := range hits {
			if err := s.describe(page[i], &hits[i]); err != nil {
				return err
			}
		}
		return nil
	})
	return hits, more, err
}

// search is the state of one.
type search struct {
	Request
	ctx   context.Context
	home  string
	db    *database
	table *table
	query words.Query

	found []*finding
	// batch has the findings that are yet to be ranked and added to found.
	batch      []*finding
	turnsSeen  map[[2]string]*file
	threadHits map[*file]int

	ledgers map[*file]*ledger
	block   []byte
}

// finding is a passage that matches.
type finding struct {
	passage
	match words.Match
	// thread is the current file of the thread that shows it.
	thread *file
	score  float64
	// place is how many better hits its thread has.
	place int
}

type candidate struct {
	key   key
	guess float64
}

func (s *search) enough() bool { return len(s.found) > s.Skip+s.Limit }

func (s *search) run() error {
	expression := expressionOf(s.query.Needs())
	if expression == "" {
		return nil
	}
	s.findByName()
	for below := int64(math.MaxInt64); below > 0 && !s.enough(); {
		tier, last, err := s.candidates(expression, below)
		if err != nil {
			return err
		}
		below = last
		for ; len(tier) > 0 && !s.enough(); tier = tier[1:] {
			if err := cmp.Or(s.ctx.Err(), s.verify(tier[0].key)); err != nil {
				return err
			}
			if len(s.batch) >= batchSize {
				s.rankBatch()
			}
		}
		s.rankBatch()
	}
	return nil
}

// expressionOf writes needs for FTS5. A term has no quote in it to escape.
func expressionOf(needs []words.Need) string {
	all := make([]string, len(needs))
	for i, need := range needs {
		all[i] = `("` + strings.Join(need.Terms, `" OR "`) + `"`
		if need.Prefix != "" {
			all[i] += ` OR "` + need.Prefix + `"*`
		}
		all[i] += ")"
	}
	return strings.Join(all, " AND ")
}

// candidates returns the next tier, likeliest first, and its last key, or 0 if it is the last tier.
func (s *search) candidates(expression string, below int64) (tier []candidate, last int64, err error) {
	var (
		byClass [1 << numberShift]float64
		f       *file
		fresh   float64
		open    bool
	)
	for class := range byClass {
		if k := key(class); int(k.kind()) < len(kinds) {
			byClass[class] = s.prior(k.kind(), k.words())
		}
	}
	err = s.db.each(`SELECT rowid FROM terms WHERE terms MATCH ? AND rowid < ? ORDER BY rowid DESC`, func(row *sqlite3.Stmt) bool {
		k := key(row.ColumnInt64(0))
		if f == nil || f.id != k.rollout() {
			f = s.table.file(k.rollout())
			if open = f != nil && f.Used >= s.Since && s.threadShowing(f, 0) != nil; open {
				fresh = s.freshness(f.Used)
			}
		}
		if open && s.wantsKind(k.kind()) {
			tier = append(tier, candidate{k, byClass[k.class()] + fresh})
		}
		if len(tier) == tierSize {
			last = int64(k)
		}
		return last == 0
	}, expression, below)
	slices.SortFunc(tier, func(a, b candidate) int {
		if a.guess != b.guess {
			return cmp.Compare(b.guess, a.guess)
		}
		return cmp.Compare(a.key, b.key)
	})
	return tier, last, err
}

func (s *search) wantsKind(k said.Kind) bool {
	return len(s.In) == 0 || slices.Contains(s.In, kinds[k])
}

// admits reports whether the thread is among those that are searched.
func (s *search) admits(thread *file) bool {
	return s.shows(thread, s.Exec) && catalog.Within(thread.Cwd, s.Cwd)
}

// threadShowing picks the one thread that a passage counts for: the one that
// said it, or else the oldest that inherits it.
func (s *search) threadShowing(f *file, offset int64) (thread *file) {
	if s.table.isCurrent(f) && s.admits(f) {
		return f
	}
	for _, share := range s.table.heirs[f] {
		if offset < share.end && (thread == nil || share.by.thread == f.thread) && s.admits(share.by) {
			thread = share.by
		}
	}
	return thread
}

// findByName finds a thread by its id, and Chats by their titles, which Codex does not know.
func (s *search) findByName() {
	const shortestID = 8
	if id := strings.ToLower(strings.TrimSpace(s.Text)); len(id) >= shortestID && strings.Trim(id, "0123456789abcdef-") == "" {
		for f := range s.table.files() {
			if strings.HasSuffix(f.thread, id) && s.table.isCurrent(f) {
				s.matchTitle(f, id)
			}
		}
	}
	for id, title := range s.Chats {
		if title != "" {
			s.matchTitle(s.table.current(id), title)
		}
	}
}

func (s *search) matchTitle(thread *file, title string) {
	if s.wantsKind(said.Title) && s.admits(thread) {
		s.consider(thread, passage{Kind: said.Title, At: thread.Used, Text: []byte(title)})
	}
}

// verify reads a candidate, and adds it to the batch if it does match.
func (s *search) verify(k key) error {
	f := s.table.file(k.rollout())
	if k.kind() == said.Title {
		s.matchTitle(f, f.title)
		return nil
	}
	var number int
	err := s.db.first(`SELECT id, passages FROM blocks WHERE id <= ? ORDER BY id DESC LIMIT 1`, func(row *sqlite3.Stmt) (err error) {
		number = int(row.ColumnInt64(0) - blockID(f.id, 0))
		s.block, err = unpack(s.block, row.ColumnRawBlob(1))
		return err
	}, blockID(f.id, k.number()))
	if err != nil {
		return err
	}
	for p := range passagesIn(s.block) {
		if number++; number <= k.number() {
			continue
		}
		if thread := s.threadShowing(f, p.Offset); thread != nil && !f.IsUndone(p.Offset) {
			s.consider(thread, p)
		}
		return nil
	}
	return errDamaged
}

func (s *search) consider(thread *file, p passage) {
	if p.At < s.Since {
		return
	}
	if s.Redact {
		p.Text = []byte(redact.Text(string(p.Text), s.home))
	}
	if match, ok := s.query.Match(p.Text); ok {
		p.Turn, p.Text = slices.Clone(p.Turn), nil
		s.batch = append(s.batch, &finding{passage: p, match: match, thread: thread, score: match.Fit + s.prior(p.Kind, float64(match.Words)) + s.freshness(p.At)})
	}
}

// describe fills in a hit.
func (s *search) describe(f *finding, hit *api.Hit) error {
	thread, err := s.origin(f)
	if err != nil {
		return err
	}
	*hit = api.Hit{
		ThreadID: thread.thread, TurnID: string(f.Turn), Name: cmp.Or(s.Chats[thread.thread], thread.title),
		Cwd: thread.Cwd, At: f.At, Kind: kinds[f.Kind], Snippet: f.match.Snippet, Marks: make([]api.Mark, len(f.match.Marks)),
	}
	for i, mark := range f.match.Marks {
		hit.Marks[i] = api.Mark(mark)
	}
	if hit.Name != "" && f.Kind != said.Title {
		return nil
	}
	firstTurn, opening, err := s.table.beginning(thread, s.ledger)
	if hit.TurnID = cmp.Or(hit.TurnID, firstTurn); hit.Name == "" {
		hit.Opening = opening
	}
	return err
}

// origin follows a turn that a legacy fork has copied back to the oldest thread that still shows it.
func (s *search) origin(f *finding) (*file, error) {
	origin := f.thread
	for at, step := origin, 0; at != nil && at.Base == "" && len(f.Turn) > 0 && !said.IsNumbered(f.Turn) && step < maxLineage; step++ {
		if at = s.table.current(at.Parent); !s.admits(at) {
			continue
		}
		l, err := s.ledger(at)
		if err != nil {
			return nil, err
		}
		for t := range l.Turns() {
			if t.ID == string(f.Turn) && !at.IsUndone(t.Start) {
				origin = at
			}
		}
	}
	return origin, nil
}

func (s *search) ledger(f *file) (l *ledger, err error) {
	if s.ledgers[f] == nil {
		s.ledgers[f], err = s.db.ledger(f.id)
	}
	return s.ledgers[f], err
}
