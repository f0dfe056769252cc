package controlui

import (
	"context"
	"html/template"
	"reflect"
	"slices"
	"time"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	// batchBytes keeps each message a short task for the browser.
	batchBytes = 48 << 10
	// While a reply streams a frame is followed by a rest, which grows with the
	// reply, since all of it is rendered each time.
	streamRest  = 40 * time.Millisecond
	restPerByte = 2 * time.Microsecond
	writeLimit  = time.Minute
)

// frame is a page as it should be. Nothing in it changes once it is drawn.
type frame struct {
	beat    int
	title   string
	regions []region
	// log is the conversation, oldest first. It counts only if hasLog is set.
	log    []block
	hasLog bool
	// absence takes the place of a page whose subject is no more.
	absence *absence
	// cwd is the folder from which the log's paths are given.
	cwd string
}

type absence struct {
	Title string
	trouble
}

// region is the element with this id, filled by the template of the same name.
type region struct {
	id   string
	data any
	// read is false while there is only a loading state to show. A tab that
	// reconnects keeps what it has until then.
	read bool
}

func (r region) render() template.HTML { return rerender(r.id, "", r.data) }

func (f *frame) gone(title string, why trouble) {
	f.title, f.log, f.hasLog = title, nil, true
	f.absence = &absence{title, why}
}

func (f *frame) set(id string, data any, read bool) {
	f.regions = append(f.regions, region{id, data, read})
}

// patch is one change to a page. The script has the same type.
type patch struct {
	// Op is "title", "fill" for a region, "put" for a block, "keep" for the
	// blocks that remain, or "beat" for a sign of life.
	Op   string        `json:"op"`
	ID   string        `json:"id"`
	HTML template.HTML `json:"html"`
	// Before is the block that follows a new one, or empty at the end.
	Before string   `json:"before"`
	IDs    []string `json:"ids"`
}

// screen knows what a tab shows, and sends it only the difference.
type screen struct {
	socket  *websocket.Conn
	beat    int
	title   string
	regions map[string]rendered
	// blocks is nil until a log has been sent.
	blocks map[string]block
	order  []string

	batch   []patch
	batched int
}

func newScreen(socket *websocket.Conn) *screen {
	return &screen{socket: socket, regions: map[string]rendered{}}
}

func (s *screen) show(ctx context.Context, f *frame) error {
	if f.hasLog {
		if err := s.showLog(ctx, f.log); err != nil {
			return err
		}
	}
	if f.beat != s.beat {
		s.beat = f.beat
		s.add(patch{Op: "beat"})
	}
	if f.title != s.title && f.title != "" {
		s.title = f.title
		s.add(patch{Op: "title", ID: f.title})
	}
	for _, region := range f.regions {
		shown, known := s.regions[region.id]
		if !region.read || known && reflect.DeepEqual(shown.data, region.data) {
			continue
		}
		html := region.render()
		if s.regions[region.id] = (rendered{region.data, html}); !known || html != shown.html {
			s.add(patch{Op: "fill", ID: region.id, HTML: html})
		}
	}
	return s.flush(ctx)
}

func (f *frame) rest() (rest time.Duration) {
	for _, b := range f.log {
		if b.Streaming {
			rest += streamRest + time.Duration(len(b.Text))*restPerByte
		}
	}
	return rest
}

// showLog goes from the newest block back, since that is where a reader starts.
func (s *screen) showLog(ctx context.Context, log []block) error {
	next, ids, places := make(map[string]block, len(log)), make([]string, len(log)), make(map[string]int, len(log))
	for i, b := range log {
		next[b.ID], ids[i], places[b.ID] = b, b.ID, i
	}
	// A block that is out of its order is taken away, and put again.
	kept, last := []string{}, -1
	for _, id := range s.order {
		if place, stays := places[id]; stays && place > last {
			kept, last = append(kept, id), place
		} else {
			delete(s.blocks, id)
		}
	}
	if s.blocks == nil {
		s.add(patch{Op: "keep", IDs: ids})
	} else if len(kept) < len(s.order) {
		s.add(patch{Op: "keep", IDs: kept})
	}
	before := ""
	for _, b := range slices.Backward(log) {
		if s.blocks[b.ID] != b {
			s.add(patch{Op: "put", ID: b.ID, Before: before, HTML: render("block", b)})
		}
		if before = b.ID; s.batched >= batchBytes {
			if err := s.flush(ctx); err != nil {
				return err
			}
		}
	}
	s.blocks, s.order = next, ids
	return nil
}

func (s *screen) add(p patch) {
	s.batch = append(s.batch, p)
	s.batched += len(p.HTML)
}

func (s *screen) flush(ctx context.Context) error {
	if len(s.batch) == 0 {
		return nil
	}
	data, err := jsonx.Marshal(s.batch)
	if err != nil {
		return err
	}
	s.batch, s.batched = nil, 0
	ctx, cancel := context.WithTimeout(ctx, writeLimit)
	defer cancel()
	return s.socket.Write(ctx, websocket.MessageText, data)
}
