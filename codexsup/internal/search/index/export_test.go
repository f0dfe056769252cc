package index

import "context"

const RewriteShare, BatchSize, ManyChanges = rewriteShare, batchSize, manyChanges

var Kinds = kinds

func (ix *Index) Exec(sql string) error { return ix.db.conn.Exec(sql) }

func (ix *Index) Lock(ctx context.Context) (release func(), err error) {
	return ix.acquire(ctx, func(int64, int64) {})
}
