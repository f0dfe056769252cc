package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/codexsup/go-sdk/rollout"
)

const (
	// maxReaders is as many as the one writer can keep up with.
	maxReaders = 3
	// The readers get this far ahead of the writer, which keeps them busy while FTS5 writes out its terms.
	aheadJobs, aheadBlocks, aheadBytes = 256, 64, 2 << 20
	// commitEvery bounds what an interrupted update loses.
	commitEvery = 2 * time.Second
	reportEvery = 250 * time.Millisecond
)

// update makes the index agree with the tree.
func (ix *Index) update(ctx context.Context, progress Progress) error {
	var (
		news, stale = ix.compare()
		jobs        []*job
		dropped     []*file
	)
	for _, f := range stale {
		switch now := news[f.fileID]; {
		case now != nil && now.isOnlyMoved(f.sighting):
			f.see(*now)
			if err := ix.db.saveFile(f); err != nil {
				return err
			}
		case now != nil && now.hasOnlyGrown(f.sighting):
			l, err := ix.db.ledger(f.id)
			if err != nil {
				return err
			}
			j := &job{file: new(*f), ledger: l}
			j.file.see(*now)
			jobs = append(jobs, j)
		default:
			dropped = append(dropped, f)
			continue
		}
		delete(news, f.fileID)
	}
	if err := ix.drop(dropped...); err != nil {
		return err
	}
	for fresh := slices.Collect(maps.Values(news)); len(jobs)+len(fresh) > 0; {
		all, err := ix.number(jobs, fresh)
		if err != nil {
			return err
		}
		failed, err := ix.run(ctx, all, progress)
		if err != nil {
			return err
		}
		jobs, fresh = nil, nil
		for _, j := range failed {
			switch {
			case errors.Is(j.err, errRewritten):
				fresh = append(fresh, &j.file.sighting)
			case errors.Is(j.err, fs.ErrNotExist), errors.Is(j.err, rollout.ErrNotFound):
			case !ix.unreadable[j.file.name]:
				ix.unreadable[j.file.name] = true
				ix.Log.Warn("a rollout cannot be read, and is left out of search", "thread", j.file.thread, "cause", j.err)
			}
		}
	}
	ix.table.link()
	ix.behind = false
	return ix.updateTitles()
}

// compare gives, by file id, the rollouts that are not as the table has them,
// and the table's files that have changed or gone.
func (ix *Index) compare() (news map[string]*sighting, stale []*file) {
	news = map[string]*sighting{}
	unchanged := make([]bool, len(ix.table.byID))
	ix.tree.each(func(now *sighting) {
		_, id := rollout.IDsInName(now.name)
		if f := ix.table.byFileID[id]; f != nil && f.sighting == *now {
			unchanged[f.id], now.name = true, f.name // one copy for both
		} else if other := news[id]; other == nil || now.outranks(*other) {
			news[id] = now
		}
	})
	for id, now := range news {
		if f := ix.table.byFileID[id]; f != nil && unchanged[f.id] {
			if unchanged[f.id] = !now.outranks(f.sighting); unchanged[f.id] {
				delete(news, id)
			}
		}
	}
	for f := range ix.table.files() {
		if !unchanged[f.id] {
			stale = append(stale, f)
		}
	}
	return news, stale
}

// isOnlyMoved covers an archive, its undoing, and compression, which keeps the time.
func (s sighting) isOnlyMoved(was sighting) bool {
	if s.packed() && !was.packed() {
		return s.modified == was.modified
	}
	return s.name != was.name && s.inode == was.inode && s.size == was.size
}

func (s sighting) hasOnlyGrown(was sighting) bool {
	return !s.packed() && !was.packed() && s.inode == was.inode && s.size > was.size
}

// number adds the jobs for new rollouts, after those that are in the order of
// their ids already. FTS5 takes keys quickly only as long as they rise.
func (ix *Index) number(jobs []*job, fresh []*sighting) ([]*job, error) {
	last, err := ix.db.number(`SELECT coalesce(max(id), 0) FROM rollouts`)
	if err == nil && len(fresh) > 0 {
		err = ix.db.doubtTitles()
	}
	slices.SortFunc(fresh, func(a, b *sighting) int {
		return cmp.Or(cmp.Compare(a.modified, b.modified), strings.Compare(a.name, b.name))
	})
	for _, s := range fresh {
		last++
		j := &job{file: &file{id: last}}
		j.file.see(*s)
		jobs = append(jobs, j)
	}
	return jobs, err
}

// run reads rollouts side by side and stores them in order, emptying jobs as it
// goes. The rollout of a job that failed leaves the index.
func (ix *Index) run(ctx context.Context, jobs []*job, progress Progress) (failed []*job, _ error) {
	var (
		done    atomic.Int64
		total   int64
		working sync.WaitGroup
	)
	if err := ix.db.conn.Exec(writingCache); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		if total += j.file.size; j.ledger != nil {
			total -= j.ledger.Offset
		}
	}
	defer working.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	toRead, toStore := make(chan *job, aheadJobs), make(chan *job, aheadJobs)
	working.Go(func() {
		defer close(toRead)
		defer close(toStore)
		for i, j := range jobs {
			jobs[i] = nil
			j.blocks, j.ledger = make(chan *block, aheadBlocks), cmp.Or(j.ledger, new(ledger))
			select {
			case toStore <- j:
				toRead <- j
			case <-ctx.Done():
				return
			}
		}
	})
	room := semaphore.NewWeighted(aheadBytes)
	for range min(len(jobs), runtime.GOMAXPROCS(0), maxReaders) {
		working.Go(func() {
			r := reader{home: ix.Home, done: &done, room: room}
			for j := range toRead {
				r.do(ctx, j)
			}
		})
	}

	report := time.NewTicker(reportEvery)
	defer report.Stop()
	committed := time.Now()
	for j := range toStore {
		if err := ix.store(j, report.C, func() { progress(min(done.Load(), total), total) }); err != nil {
			return nil, err
		}
		if ctx.Err() != nil {
			break
		}
		if j.err != nil {
			failed = append(failed, j)
			if err := ix.drop(j.file); err != nil {
				return nil, err
			}
		}
		if time.Since(committed) > commitEvery {
			if err := ix.db.conn.Exec("COMMIT; BEGIN"); err != nil {
				return nil, err
			}
			committed = time.Now()
		}
	}
	return failed, cmp.Or(ctx.Err(), ix.db.conn.Exec(readingCache))
}

// store takes a job's blocks as they come, and calls report at each tick.
func (ix *Index) store(j *job, tick <-chan time.Time, report func()) error {
	for more := true; more; {
		var b *block
		select {
		case <-tick:
			report()
		case b, more = <-j.blocks:
		}
		if b == nil {
			continue
		}
		err := cmp.Or(ix.db.exec(`INSERT INTO blocks VALUES (?, ?)`, b.id, b.compressed), ix.db.putTerms(b, addTerms))
		if b.stored(); err != nil {
			return err
		}
	}
	if j.err != nil {
		return nil
	}
	ix.table.put(j.file)
	return cmp.Or(ix.db.saveFile(j.file), ix.db.exec(`REPLACE INTO ledgers VALUES (?, ?)`, j.file.id, j.encoded))
}

// The two ways to give FTS5 a key and its terms.
const (
	addTerms    = `INSERT INTO terms (rowid, text) VALUES (?, ?)`
	removeTerms = `INSERT INTO terms (terms, rowid, text) VALUES ('delete', ?, ?)`
)

func (db *database) putTerms(b *block, sql string) error {
	rest := b.terms
	for _, k := range b.keys {
		var terms []byte
		terms, rest, _ = bytes.Cut(rest, []byte("\n"))
		if err := db.exec(sql, int64(k), terms); err != nil {
			return err
		}
	}
	return nil
}
