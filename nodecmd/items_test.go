package nodecmd_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// thread is oldest first. Like Codex's, its cursors stay good when it grows.
type thread []appserver.Turn

func (th *thread) read(cursor string, limit int) (page nodecmd.TurnPage, err error) {
	end := len(*th)
	if cursor != "" {
		end, _ = strconv.Atoi(cursor)
	}
	start := max(0, end-limit)
	page.Turns = slices.Clone((*th)[start:end])
	slices.Reverse(page.Turns)
	if start > 0 {
		page.NextCursor = strconv.Itoa(start)
	}
	return page, nil
}

func (th *thread) add(t *testing.T, items ...string) {
	t.Helper()
	var turn appserver.Turn
	if err := jsonx.Unmarshal(fmt.Appendf(nil, `{"id":"u%d","items":[%s]}`, len(*th), strings.Join(items, ",")), &turn); err != nil {
		t.Fatal(err)
	}
	*th = append(*th, turn)
}

// walk reads every page, each of which must be fit to send.
func (th *thread) walk(t *testing.T, limit int, between func()) (items []nodecmd.Item, pages int) {
	t.Helper()
	for params := (nodecmd.PageParams{ThreadID: "t", Limit: limit}); ; between() {
		page, err := nodecmd.ReadItems(params, th.read)
		if err == nil {
			_, err = nodecmd.Encode(page)
		}
		if err != nil || len(page.Items) > limit {
			t.Fatalf("a page has %d items: %v", len(page.Items), err)
		}
		items, pages = append(items, page.Items...), pages+1
		if params.Cursor = page.NextCursor; params.Cursor == "" {
			return items, pages
		}
	}
}

func TestItemPagesGiveEachItemOnceWhileTheThreadGrows(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var th thread
		var want, got []string
		for range random.IntN(40) {
			items := make([]string, random.IntN(1+random.IntN(30)))
			for i := range items {
				want = append(want, strconv.Itoa(len(want)))
				items[i] = fmt.Sprintf(`{"type":"agentMessage","id":"same","text":"%d"}`, len(want)-1)
			}
			th.add(t, items...)
		}
		items, _ := th.walk(t, 1+random.IntN(nodecmd.MaxPage), func() { th.add(t, `{"type":"agentMessage","text":"late"}`) })
		for _, item := range slices.Backward(items) {
			got = append(got, item.Text)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

func TestItemsAreProjectedAsOpenClawShowsThem(t *testing.T) {
	for _, c := range []struct{ native, kind, text string }{
		{`{"type":"userMessage","content":[{"type":"text","text":"look"},{"type":"localImage","path":"/p"}]}`, "userMessage", "look\n[Image attachment]"},
		{`{"type":"reasoning","summary":["hm"]}`, "reasoning", "hm"},
		{`{"type":"commandExecution","command":"ls","aggregatedOutput":""}`, "toolCall", "ls"},
		{`{"type":"commandExecution","command":"ls","aggregatedOutput":"a b"}`, "toolResult", "a b"},
		{`{"type":"mcpToolCall","tool":"find","result":{"n":1}}`, "toolResult", "{\n  \"n\": 1\n}"},
		{`{"type":"fileChange","changes":[{"path":"a","kind":{"type":"add"}},{"path":"b","kind":{"type":"delete"}}]}`, "toolCall", "add: a\ndelete: b"},
		{`{"type":"novel","text":"new"}`, "other", "new"},
	} {
		var th thread
		th.add(t, c.native)
		items, _ := th.walk(t, 1, func() {})
		if got := items[0]; got.Type != c.kind || got.Text != c.text || string(got.Raw) != c.native {
			t.Errorf("%s became %s %q", c.native, got.Type, got.Text)
		}
	}
}

func TestLargeItemsShortenTheirPageAndAreNotSkipped(t *testing.T) {
	output := func(bytes int) string {
		return `{"type":"commandExecution","aggregatedOutput":` + quoted("x", bytes) + `}`
	}
	var th thread
	th.add(t, output(nodecmd.MaxReply), output(12<<20), output(12<<20))
	items, pages := th.walk(t, 10, func() {})
	if len(items) != 3 || pages != 2 || items[0].Raw == nil || items[2].Raw != nil {
		t.Fatalf("got %d items on %d pages", len(items), pages)
	}
	for _, item := range items {
		if !item.Truncated || len(item.Text) != 512<<10 || !strings.HasSuffix(item.Text, "…") {
			t.Errorf("an item has %d bytes of text, truncated: %v", len(item.Text), item.Truncated)
		}
	}
}

func TestABadItemCursorIsRefused(t *testing.T) {
	var th thread
	th.add(t, `{"type":"plan"}`, `{"type":"plan"}`)
	page, err := nodecmd.ReadItems(nodecmd.PageParams{ThreadID: "t", Limit: 1}, th.read)
	if err != nil {
		t.Fatal(err)
	}
	th[0].ID = "reverted"
	for _, cursor := range []string{"junk", page.NextCursor} {
		if _, err := nodecmd.ReadItems(nodecmd.PageParams{ThreadID: "t", Cursor: cursor}, th.read); !errors.Is(err, nodecmd.ErrInvalid) {
			t.Errorf("the cursor %q gave %v", cursor, err)
		}
	}
}
