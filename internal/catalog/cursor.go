package catalog

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
)

const (
	maxCursor = 4096
	// lastSecond is the end of the year 9999, past which Codex has no cursor.
	lastSecond = 253402300798
)

// position is a place in the order of rows: by second, newest first, and then by id.
type position struct {
	second int64
	id     string
}

func (p position) compare(other position) int {
	if p.second != other.second {
		return cmp.Compare(other.second, p.second)
	}
	return strings.Compare(other.id, p.id)
}

// Cursor is a place between rows, which holds whatever becomes of those rows.
// The zero value is the start.
//
// Codex orders the rows of one second by milliseconds that it does not show,
// so a page from Codex ends at a native cursor, and only Codex can go on from
// there. A page from the index ends at a position, from which either can.
type Cursor struct {
	position
	native string
	// began is when the index gave the listing's first page, in Unix nanoseconds.
	began int64
}

// String gives the cursor as opaque text, which is empty for the zero value.
func (c Cursor) String() string {
	if c == (Cursor{}) {
		return ""
	}
	body := fmt.Sprintf("%x %x %s %s", c.began, c.second, c.id, c.native)
	// The sum makes a cut or mistyped cursor an error and not another place.
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%08x %s", uint32(xxh3.HashString(body)), body))
}

// ParseCursor is the reverse of [Cursor.String]. Its error is [appserver.ErrInvalidCursor].
func ParseCursor(text string) (Cursor, error) {
	if text == "" {
		return Cursor{}, nil
	}
	plain, _ := base64.RawURLEncoding.DecodeString(text[:min(len(text), maxCursor)])
	var c Cursor
	if parts := strings.SplitN(string(plain), " ", 5); len(parts) == 5 {
		c.began, _ = strconv.ParseInt(parts[1], 16, 64)
		c.second, _ = strconv.ParseInt(parts[2], 16, 64)
		c.id, c.native = parts[3], parts[4]
	}
	if c.String() != text {
		return Cursor{}, appserver.ErrInvalidCursor
	}
	return c, nil
}

// nativeBelow is Codex's cursor for the rows of every second before this one.
func nativeBelow(second int64) string {
	return time.Unix(min(max(second, 0), lastSecond), 0).UTC().Format(time.RFC3339)
}

// nativeSecond is the second that a cursor of Codex's lies in. For the start it is the end of time.
func nativeSecond(cursor string) int64 {
	stamp, _, _ := strings.Cut(cursor, "|")
	at, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		return lastSecond
	}
	return at.Unix()
}
