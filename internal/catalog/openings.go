package catalog

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// maxOpenings is how many are remembered.
const maxOpenings = 4096

// openings remembers the opening lines that were asked for. A revert can change
// one, and the turn after it moves the row, so each is for one time of use.
type openings struct {
	mu    sync.Mutex
	known map[position]string
}

func (o *openings) get(row *Row) (line string, known bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	line, known = o.known[row.position()]
	return line, known
}

func (o *openings) put(row *Row, line string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.known == nil || len(o.known) >= maxOpenings {
		o.known = map[position]string{}
	}
	o.known[row.position()] = line
}

// Openings gives, for each untitled row, the start of its first prompt. A
// thread that cannot be read goes without, and the error tells of one such.
func (p *Pager) Openings(ctx context.Context, rows []*Row) ([]string, error) {
	lines := make([]string, len(rows))
	var unknown []int
	for i, row := range rows {
		known := row.Name != ""
		if !known {
			lines[i], known = p.openings.get(row)
		}
		if !known {
			unknown = append(unknown, i)
		}
	}
	if len(unknown) == 0 {
		return lines, nil
	}
	lease, _, err := p.Connect(ctx)
	if err != nil {
		return lines, err
	}
	defer lease.Release()
	var reading errgroup.Group
	reading.SetLimit(readers)
	for _, i := range unknown {
		reading.Go(func() error {
			thread, err := lease.ReadThread(ctx, rows[i].ID)
			if err == nil {
				lines[i] = Opening(thread.Preview)
				p.openings.put(rows[i], lines[i])
			}
			return err
		})
	}
	return lines, reading.Wait()
}
