package nodecmd

import (
	"encoding/base64"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	turnsPerRead = 10
	maxReads     = 20
	// itemRoom leaves space in a reply for the cursor and the members around the items.
	itemRoom = MaxReply - 64<<10
)

// place is where an item page begins. New turns and items do not move it.
type place struct {
	// Cursor leads to the turn, or to newer ones before it.
	Cursor string `json:"c,omitzero"`
	Turn   string `json:"t,omitzero"`
	// Left is how many of the turn's items are still to come.
	Left int `json:"n,omitzero"`
}

func (p place) String() string {
	data, _ := jsonx.Marshal(p) // strings and a number always encode
	return base64.RawURLEncoding.EncodeToString(data)
}

func parsePlace(cursor string) (p place, err error) {
	if cursor == "" {
		return p, nil
	}
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || jsonx.UnmarshalClosed(data, &p) != nil || p.Left < 0 {
		return p, invalid("the cursor is not one that a transcript page gave")
	}
	return p, nil
}

// ReadItems cuts a page of items out of a thread's turns. read gives up to
// limit turns from a cursor, newest first, and its error is returned as it is.
// A page that would be over [MaxReply] has fewer items.
func ReadItems(p PageParams, read func(cursor string, limit int) (TurnPage, error)) (ItemPage, error) {
	if err := p.check(); err != nil {
		return ItemPage{}, err
	}
	at, err := parsePlace(p.Cursor)
	if err != nil {
		return ItemPage{}, err
	}
	c := itemCutter{at: at, limit: p.Limit, room: itemRoom}
	for range maxReads {
		turns, err := read(c.at.Cursor, min(p.Limit, turnsPerRead))
		if err != nil {
			return ItemPage{}, err
		}
		if !c.take(turns.Turns) {
			break
		}
		if c.at.Cursor = turns.NextCursor; c.at.Cursor == "" {
			if c.at.Turn != "" {
				return ItemPage{}, invalid("the cursor's turn is gone; read from the newest page again")
			}
			return ItemPage{Items: c.items}, nil
		}
		if len(c.items) == c.limit {
			break
		}
	}
	return ItemPage{Items: c.items, NextCursor: c.at.String()}, nil
}

type itemCutter struct {
	at          place
	items       []Item
	limit, room int
}

// take adds the items of turns from c.at on, and reports whether all of them fit.
func (c *itemCutter) take(turns []appserver.Turn) bool {
	for _, turn := range turns {
		items := turn.Items
		if c.at.Turn != "" {
			if turn.ID != c.at.Turn {
				continue
			}
			items = items[:min(c.at.Left, len(items))]
			c.at.Turn, c.at.Left = "", 0
		}
		for i, native := range slices.Backward(items) {
			if !c.add(native) {
				c.at.Turn, c.at.Left = turn.ID, i+1
				return false
			}
		}
	}
	return true
}

func (c *itemCutter) add(native appserver.Item) bool {
	if len(c.items) == c.limit {
		return false
	}
	item := project(native)
	size := item.size()
	if size > itemRoom {
		item.Raw, item.Truncated = nil, true
		size = item.size()
	}
	if size > c.room {
		return false
	}
	c.items, c.room = append(c.items, item), c.room-size
	return true
}

// size is the item's share of a reply.
func (i Item) size() int {
	raw := i.Raw
	i.Raw = nil
	rest, _ := jsonx.Marshal(i) // strings and a flag always encode
	return quotedSize(rest) + quotedSize(raw) + len(`,\"raw\":`)
}
