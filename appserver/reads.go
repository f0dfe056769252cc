package appserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	maxPageSize        = 100 // Codex cuts a larger limit to this
	maxDescendantPages = 100
)

// ListParams selects a page of threads, of every model provider.
type ListParams struct {
	Archived      bool   `json:"archived"`
	Cursor        string `json:"cursor,omitzero"`
	Limit         int    `json:"limit,omitzero"` // default 25, at most 100
	SortKey       string `json:"sortKey"`        // default recency_at; the others can skip rows that tie
	SortDirection string `json:"sortDirection,omitzero"`
	// StateDBOnly is much faster, but misses rollouts that Codex has not indexed.
	StateDBOnly      bool     `json:"useStateDbOnly,omitzero"`
	AncestorThreadID string   `json:"ancestorThreadId,omitzero"`
	SourceKinds      []string `json:"sourceKinds,omitempty"` // default: the interactive sources
	SearchTerm       string   `json:"searchTerm,omitzero"`   // also matches transcript text
	Cwd              string   `json:"cwd,omitzero"`
	KeepPreview      bool     `json:"-"`
}

// ThreadPage is a page of threads. NextCursor is empty on the last one.
type ThreadPage struct {
	Threads                     []Thread
	NextCursor, BackwardsCursor string
}

// TurnsParams selects a page of a thread's turns, newest first unless Ascending.
type TurnsParams struct {
	ThreadID  string `json:"threadId"`
	Cursor    string `json:"cursor,omitzero"`
	Limit     int    `json:"limit,omitzero"` // default 25, at most 100
	Ascending bool   `json:"-"`
	ItemsView string `json:"itemsView"` // full (the default), summary or notLoaded
}

// TurnPage is a page of turns. NextCursor is empty on the last one.
type TurnPage struct {
	Turns                       []Turn
	NextCursor, BackwardsCursor string
	Size                        int // bytes in the reply
}

type threadRef struct {
	ThreadID string `json:"threadId"`
}

// ListThreads returns one page of threads.
func (c *Conn) ListThreads(ctx context.Context, p ListParams) (ThreadPage, error) {
	p.SortKey = cmp.Or(p.SortKey, "recency_at")
	params := struct {
		ListParams
		ModelProviders []string `json:"modelProviders"`
	}{ListParams: p}
	page := ThreadPage{Threads: make([]Thread, 0, min(max(p.Limit, 0), maxPageSize))}
	previous := new(Thread)
	decode := pageOf(&page.NextCursor, &page.BackwardsCursor, func(s *jsonx.Scanner) {
		page.Threads = append(page.Threads, scanThread(s, previous, p.KeepPreview))
		previous = &page.Threads[len(page.Threads)-1]
	})
	if err := c.do(ctx, call{method: "thread/list", params: params, decode: decode, dropPreview: !p.KeepPreview}); err != nil {
		return ThreadPage{}, err
	}
	return page, nil
}

// ReadThread describes any thread, even an archived or held one, and loads nothing.
// It can succeed from the index alone, for a thread whose rollout is gone.
func (c *Conn) ReadThread(ctx context.Context, id string) (Thread, error) {
	var thread Thread
	err := c.do(ctx, call{method: "thread/read", params: threadRef{id}, decode: threadInto(&thread)})
	return thread, err
}

// ListTurns returns one page of turns, and loads nothing.
func (c *Conn) ListTurns(ctx context.Context, p TurnsParams) (TurnPage, error) {
	p.ItemsView = cmp.Or(p.ItemsView, "full")
	params := struct {
		TurnsParams
		SortDirection string `json:"sortDirection"`
	}{p, "desc"}
	if p.Ascending {
		params.SortDirection = "asc"
	}
	var page TurnPage
	decode := pageOf(&page.NextCursor, &page.BackwardsCursor, func(s *jsonx.Scanner) {
		page.Turns = append(page.Turns, scanTurn(s))
	})
	err := c.do(ctx, call{method: "thread/turns/list", params: params, decode: func(s *jsonx.Scanner) error {
		page.Size = len(s.Rest())
		return decode(s)
	}})
	if err != nil {
		return TurnPage{}, err
	}
	return page, nil
}

// LoadedThreads yields the id of each thread that this App Server has loaded. An error ends the sequence.
func (c *Conn) LoadedThreads(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var params struct {
			Cursor string `json:"cursor,omitzero"`
		}
		for seen := (trail{}); ; {
			var page struct {
				IDs        []string `json:"data"`
				NextCursor string   `json:"nextCursor"`
			}
			if err := cmp.Or(c.Call(ctx, "thread/loaded/list", params, &page), seen.visit("cursor", params.Cursor)); err != nil {
				yield("", err)
				return
			}
			for _, id := range page.IDs {
				if !yield(id, nil) {
					return
				}
			}
			if params.Cursor = page.NextCursor; params.Cursor == "" {
				return
			}
		}
	}
}

// Descendants returns every unarchived thread spawned under id, at any depth.
// It returns all that Codex has indexed or an error, never a part.
func (c *Conn) Descendants(ctx context.Context, id string) ([]Thread, error) {
	return c.descendants(ctx, id, false)
}

// ArchivedDescendants is [Conn.Descendants] for the archived ones.
func (c *Conn) ArchivedDescendants(ctx context.Context, id string) ([]Thread, error) {
	return c.descendants(ctx, id, true)
}

func (c *Conn) descendants(ctx context.Context, id string, archived bool) ([]Thread, error) {
	if id == "" {
		return nil, notSent(ErrInvalidID)
	}
	var threads []Thread
	params := ListParams{AncestorThreadID: id, Archived: archived, Limit: maxPageSize, StateDBOnly: true}
	cursors, ids := trail{}, trail{id: true}
	for range maxDescendantPages {
		page, err := c.ListThreads(ctx, params)
		err = cmp.Or(err, cursors.visit("cursor", page.NextCursor))
		for _, thread := range page.Threads {
			err = cmp.Or(err, ids.visit("thread", thread.ID))
			if thread.ID == "" {
				err = errors.New("the App Server gave a thread with no id")
			}
		}
		if err != nil {
			return nil, fmt.Errorf("cannot list the descendants of %s: %w", id, err)
		}
		threads = append(threads, page.Threads...)
		if params.Cursor = page.NextCursor; params.Cursor == "" {
			return threads, nil
		}
	}
	return nil, fmt.Errorf("cannot list the descendants of %s: they fill more than %d pages", id, maxDescendantPages)
}

// trail notices paging that goes round in a circle.
type trail map[string]bool

func (t trail) visit(noun, key string) error {
	if t[key] {
		return fmt.Errorf("the App Server gave %s %q twice", noun, key)
	}
	t[key] = true
	return nil
}

// pageOf decodes a page. One without a list is an error, never an empty page.
func pageOf(next, backwards *string, row func(*jsonx.Scanner)) decoder {
	return func(s *jsonx.Scanner) error {
		listed := false
		for name := range s.Members() {
			switch string(name) {
			case "data":
				listed = s.Peek() == '['
				for range s.Elements() {
					row(s)
				}
			case "nextCursor":
				*next = s.Text()
			case "backwardsCursor":
				*backwards = s.Text()
			}
		}
		if !listed {
			return errors.New("it holds no list")
		}
		return nil
	}
}

func threadInto(thread *Thread) decoder {
	return func(s *jsonx.Scanner) error {
		for name := range s.Members() {
			if string(name) == "thread" {
				*thread = scanThread(s, &Thread{}, true)
			}
		}
		if thread.ID == "" {
			return errors.New("it names no thread")
		}
		return nil
	}
}
