package catalog

import (
	"context"
	"errors"
	"iter"
	"math"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

const (
	// nativePage is the most rows that Codex gives at once.
	nativePage = 100
	// lanes is how many stretches Codex is asked for at once.
	lanes = 4
	// stretchPages is the length that a stretch is meant to have. Each one ends
	// with a page of which only a part is of use.
	stretchPages = 6
)

var errCircle = errors.New("the list of threads goes round in a circle")

// stream is the pages of one list from Codex's database, in order.
//
// A page takes Codex one core, and its cursor is known only from the page
// before. But a bare time is a cursor too, so a reader who keeps asking gets
// pages that were read ahead, in stretches of time that are listed side by side.
type stream struct {
	conn *appserver.Conn
	// params ask for the next page.
	params  appserver.ListParams
	cursors trail

	// taken counts the pages given, and oldest is the second that they reach down to.
	taken  int
	oldest int64
	// spans are how many seconds each of the last two pages covered, uncut.
	spans [2]int64

	ahead   []*stretch
	reading sync.WaitGroup
}

// stretch is the rows from a cursor down to and including the second bottom.
type stretch struct {
	bottom  int64
	replies chan reply
	stop    context.CancelFunc
	taken   int
}

type reply struct {
	page appserver.ThreadPage
	err  error
	// oldest is the second of the last row, before any were cut off.
	oldest int64
	// cut says that the page ran into the next stretch.
	cut bool
}

func newStream(conn *appserver.Conn, params appserver.ListParams) *stream {
	params.Limit, params.StateDBOnly = nativePage, true
	return &stream{conn: conn, params: params, cursors: trail{}, oldest: min(time.Now().Unix(), nativeSecond(params.Cursor))}
}

// next gives a page, which may be short or empty and yet have a cursor. It
// must not be called after an error or the last page.
func (s *stream) next(ctx context.Context) (appserver.ThreadPage, error) {
	var r reply
	if s.taken < len(s.spans) || s.params.SortKey != "" {
		r = s.cursors.read(ctx, s.conn, s.params, math.MinInt64)
	} else {
		r = s.nextAhead(ctx)
	}
	if len(r.page.Threads) > 0 || r.cut {
		s.spans, s.oldest = [2]int64{s.spans[1], s.oldest - r.oldest}, r.oldest
	}
	if s.taken++; r.cut {
		s.oldest, s.ahead = s.ahead[0].bottom, s.ahead[1:]
	}
	s.params.Cursor, s.params.Limit = r.page.NextCursor, nativePage
	return r.page, r.err
}

func (s *stream) nextAhead(ctx context.Context) reply {
	if len(s.ahead) > 0 && s.ahead[0].taken > 2*stretchPages {
		s.close() // the rows lie closer than was thought, so the stretches are laid anew
	}
	for len(s.ahead) < min(s.taken, lanes) {
		params, top := s.params, s.oldest
		if len(s.ahead) > 0 {
			if top = s.ahead[len(s.ahead)-1].bottom; top == math.MinInt64 {
				break
			}
			params.Cursor = nativeBelow(top)
		}
		// The shorter span, since the other page may hold a long pause.
		span := max(1, min(s.spans[0], s.spans[1], lastSecond))
		s.begin(params, min(top, lastSecond)-stretchPages*span)
	}
	select {
	case r := <-s.ahead[0].replies:
		s.ahead[0].taken++
		// A stretch knows only its own cursors, and a circle may be longer than that.
		if s.cursors[s.params.Cursor] = true; !r.cut && r.page.NextCursor != "" && s.cursors[r.page.NextCursor] {
			return reply{err: errCircle}
		}
		return r
	case <-ctx.Done():
		return reply{err: ctx.Err()}
	}
}

func (s *stream) begin(params appserver.ListParams, bottom int64) {
	if bottom <= 0 {
		bottom = math.MinInt64
	}
	ctx, stop := context.WithCancel(context.Background())
	replies := make(chan reply, 2*stretchPages)
	s.ahead = append(s.ahead, &stretch{bottom: bottom, replies: replies, stop: stop})
	s.reading.Go(func() {
		defer stop()
		for cursors, more := (trail{}), true; more; {
			r := cursors.read(ctx, s.conn, params, bottom)
			select {
			case replies <- r:
			case <-ctx.Done():
				return
			}
			params.Cursor, more = r.page.NextCursor, r.page.NextCursor != "" && !r.cut
		}
	})
}

// close drops what was read ahead.
func (s *stream) close() {
	for _, st := range s.ahead {
		st.stop()
	}
	s.reading.Wait()
	s.ahead = nil
}

// trail is the cursors that were used, to notice a list that never ends.
type trail map[string]bool

// read gives a page without its rows below the second bottom.
func (t trail) read(ctx context.Context, conn *appserver.Conn, params appserver.ListParams, bottom int64) (r reply) {
	t[params.Cursor] = true
	r.page, r.err = conn.ListThreads(ctx, params)
	if r.page.NextCursor != "" && t[r.page.NextCursor] {
		return reply{err: errCircle}
	}
	kept := len(r.page.Threads)
	if kept > 0 {
		r.oldest = r.page.Threads[kept-1].RecencyAt
	}
	for kept > 0 && r.page.Threads[kept-1].RecencyAt < bottom {
		kept--
	}
	if r.cut = kept < len(r.page.Threads); r.cut {
		r.page.Threads, r.page.NextCursor = r.page.Threads[:kept], nativeBelow(bottom)
	}
	return r
}

// Threads gives every thread in Codex's database that params select, from
// their cursor on. An error ends the sequence.
func Threads(ctx context.Context, conn *appserver.Conn, params appserver.ListParams) iter.Seq2[appserver.Thread, error] {
	return func(yield func(appserver.Thread, error) bool) {
		pages := newStream(conn, params)
		defer pages.close()
		for {
			page, err := pages.next(ctx)
			if err != nil {
				yield(appserver.Thread{}, err)
				return
			}
			for _, thread := range page.Threads {
				if !yield(thread, nil) {
					return
				}
			}
			if page.NextCursor == "" {
				return
			}
		}
	}
}
